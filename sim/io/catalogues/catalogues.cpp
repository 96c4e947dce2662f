#include "sim/io/catalogues/catalogues.hpp"

#include <sstream>

#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/readers.hpp"
#include "sim/io/text_preamble.hpp"

namespace virial::catalogues {
namespace {

using Reader = BodyFile (*)(Table&, const Selection&);

/// The Exoplanet Archive's tables have places on the sky too.
Reader reader_for(const Header& header) {
  return has_exoplanets(header)   ? read_exoplanets
         : has_elements(header)   ? read_elements
         : has_astrometry(header) ? read_astrometry
                                  : nullptr;
}

/// Masses and coordinates count before whatever else a table has.
bool is_of_bodies(const Header& header) {
  const auto is_mass = [&](const Heading& heading) {
    return heading.role == Role::mass && !heading.is_gm() && !is_mean_anomaly(header, &heading - header.data());
  };
  return find_role(header, Role::x) != nullptr && find_role(header, Role::y) != nullptr &&
         (std::ranges::any_of(header, is_mass) || reader_for(header) == nullptr);
}

void refuse_unread_formats(Lines& lines) {
  std::string start = plain_spelling(lines.ahead().substr(0, 2000));
  start.erase(0, start.find_first_not_of("\xef\xbb\xbf_\t\r\n"));
  constexpr const char* kConvert = "download it as CSV, or convert it with astropy: Table.read(...).write('table.csv')";
  if (start.starts_with('<') && start.find("<votable") != std::string::npos)
    lines.fail(fmt::format("this is a VOTable, which is not read; {}", kConvert));
  if (start.starts_with("<!doctype_html") || start.starts_with("<html"))
    lines.fail("this is an HTML page; download the table itself, as CSV or text");
  if ((start.starts_with('{') || start.starts_with('[')) && start.find("\":") != std::string::npos)
    lines.fail("this is JSON, which is not read; download it as CSV or text (for Horizons's API, format=text)");
  if (start.starts_with('\\') && lines.ahead().find("\n|") != std::string_view::npos)
    lines.fail(fmt::format("this is an IPAC table, which is not read; {}", kConvert));
}

bool is_row_of_numbers(std::string_view line) {
  Fields fields;
  return std::ranges::any_of(kCatalogueSeparators, [&](char separator) {
    split_fields(line, separator, fields);
    const auto numbers =
        std::ranges::count_if(fields, [](std::string_view field) { return parse_number(field).has_value(); });
    return numbers >= 2 && 2 * numbers > std::ssize(fields);
  });
}

/// The last header above the rows.
std::optional<TextLayout> find_layout(Lines& lines) {
  std::optional<TextLayout> found;
  Fields fields;
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::optional<std::string_view> comment = comment_in(*line);
    if (!comment && is_row_of_numbers(*line)) break;
    for (const char separator : kCatalogueSeparators) {
      split_fields(comment.value_or(*line), separator, fields, line->size());
      Header header = parse_header(fields, separator == ' ');
      if (is_of_bodies(header)) {
        found.reset();
        if (!comment) return found;
        break;
      }
      if (reader_for(header) == nullptr) continue;
      found = {std::move(header), separator, lines.number()};
      if (!comment) return found;
      break;
    }
  }
  return found;
}

}  // namespace
}  // namespace virial::catalogues

namespace virial {

std::optional<BodyFile> read_text_catalogue(Lines& lines, const Selection& selection) {
  using namespace catalogues;
  constexpr std::size_t kLongestPreamble = 400;
  refuse_unread_formats(lines);
  std::istringstream ahead{std::string(lines.ahead())};
  Lines start(ahead, lines.name());
  while (const std::optional<std::string_view> line = start.next()) {
    if (starts_horizons_rows(*line)) return read_horizons(lines, selection);
    if (is_mpc_row(*line)) return read_mpc(lines, selection);
    if (starts_mercury(*line)) return read_mercury(lines, selection);
    if (start.number() > kLongestPreamble) break;
  }
  ahead.seekg(0);
  Lines again(ahead, lines.name());
  const std::optional<TextLayout> layout = find_layout(again);
  if (!layout) return std::nullopt;
  return reader_for(layout->header)(*open_text_table(lines, *layout), selection);
}

BodyFile read_fits_catalogue(const std::filesystem::path& path, const Selection& selection) {
  using namespace catalogues;
  const std::unique_ptr<Table> table = open_fits_table(path);
  const Reader read = reader_for(table->header);
  if (read == nullptr)
    table->fail("its table has neither ra, dec and parallax, nor orbital elements; save other tables as CSV");
  return read(*table, selection);
}

}  // namespace virial
