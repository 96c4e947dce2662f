#include <regex>
#include <utility>

#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/table.hpp"
#include "sim/io/text_preamble.hpp"

namespace virial::catalogues {
namespace {

bool stands_for_nothing(std::string_view field) {
  constexpr std::array<std::string_view, 9> kWords{"", "null", "none", "na", "n/a", "n.a.", "_", "__", "?"};
  return is_spreadsheet_error(field) || std::ranges::count(kWords, plain_spelling(field.substr(0, 5))) > 0;
}

class TextTable final : public Table {
 public:
  TextTable(Lines& lines, const TextLayout& layout) : lines_(lines), separator_(layout.separator) {
    header = layout.header;
    format = "CSV";
    while (const std::optional<std::string_view> line = lines.next()) {
      if (lines.number() == layout.header_line) {
        header_line_ = *line;
        break;
      }
      if (line->find("%ECSV") != std::string_view::npos) format = "ECSV";
      if (format == "ECSV") take_unit(*line);
    }
    is_waiting_ = read_line() && !take_as_units();
  }

  bool next() override { return std::exchange(is_waiting_, false) || read_line(); }
  [[nodiscard]] std::string place() const override { return fmt::format("line {}", lines_.number()); }
  [[nodiscard]] const std::string& name() const override { return lines_.name(); }

 private:
  bool read_line() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (comment_in(*line) || *line == header_line_) continue;
      split_fields(*line, separator_, fields_, header.size());
      if (fields_.empty() || is_totals_label(fields_[0])) continue;
      // Only blanks leave no gap for a missing value.
      fits_ = separator_ == ' ' && !line->ends_with('"') ? fields_.size() == header.size()
                                                         : fields_.size() <= header.size();
      fields_.resize(header.size());
      return true;
    }
    return false;
  }

  /// ECSV describes each column in YAML.
  void take_unit(std::string_view comment) {
    static const std::regex kKey(R"(\b(name|unit): '?([^,'}]*))");
    const std::string text(comment.substr(0, 200));
    for (std::sregex_iterator key(text.begin(), text.end(), kKey), end; key != end; ++key) {
      if ((*key)[1] == "name") described_ = (*key)[2];
      const auto heading = std::ranges::find(header, described_, &Heading::name);
      if ((*key)[1] == "unit" && heading != header.end()) heading->unit = trim((*key)[2].str());
    }
  }

  bool take_as_units() {
    if (std::ranges::any_of(fields_, [](std::string_view field) { return parse_number(field).has_value(); }))
      return false;
    for (std::size_t i = 0; i < header.size() && fits_; ++i) {
      std::string unit(fields_[i]);
      std::erase_if(unit, [](char c) { return std::string_view("[]()").find(c) != std::string_view::npos; });
      if (header[i].unit.empty() && !stands_for_nothing(unit)) header[i].unit = unit;
    }
    return fits_;
  }

  [[nodiscard]] std::optional<double> number_at(std::size_t column) const override {
    if (!fits_) throw BadRow{"the values do not fit the columns"};
    if (const std::optional<Number> number = parse_number(fields_[column])) return number->value;
    return stands_for_nothing(fields_[column]) ? std::optional<double>(NAN) : std::nullopt;
  }

  [[nodiscard]] std::string text_at(std::size_t column) const override { return std::string(fields_[column]); }

  Lines& lines_;
  char separator_;
  std::string header_line_;
  std::string described_;
  Fields fields_;
  bool fits_ = true;
  bool is_waiting_ = false;
};

}  // namespace

std::unique_ptr<Table> open_text_table(Lines& lines, const TextLayout& layout) {
  return std::make_unique<TextTable>(lines, layout);
}

}  // namespace virial::catalogues
