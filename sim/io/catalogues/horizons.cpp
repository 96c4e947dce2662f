// JPL Horizons's tables of vectors and of elements, in text or CSV. A file may hold several, one after another.

#include <regex>
#include <utility>

#include "sim/core/calendar.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/orbiters.hpp"
#include "sim/io/catalogues/readers.hpp"

namespace virial::catalogues {
namespace {

bool holds(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

/// A spreadsheet leaves quotes, and separators at the end.
std::string_view bare(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\""), line.size()));
  return line.substr(0, line.find_last_not_of(" \t\",;") + 1);
}

/// Zero if the line has none.
double number_after(const std::string& line, const std::regex& key) {
  std::smatch parts;
  return std::regex_search(line, parts, key) ? parse_number(parts[1].str()).value_or(Number()).value : 0;
}

class HorizonsReader {
 public:
  explicit HorizonsReader(Lines& lines) : lines_(lines), rows_(lines.name(), "JPL Horizons") {}

  BodyFile read(const Selection& selection) && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!starts_horizons_rows(*line)) {
        take_heading(bare(line->substr(0, 1000)));
        continue;
      }
      settle();
      read_rows();
      table_ = {};
    }
    rows_.drop_other_epochs(selection);
    return std::move(rows_).among_planets(selection);
  }

 private:
  struct Description {
    std::map<std::string, std::string> stated;  // by plain_spelling()
    std::vector<std::string> labels;
    char separator = ' ';
    Orbiter target;
    double length = 1;  // of its units
    double time = 1;
    double gm = 0;  // that its elements are for
    bool is_equatorial = false;
  };

  void take_heading(std::string_view line) {
    static const std::regex kMass(R"(^GM= *([0-9.][^ ]*))", std::regex::icase);
    static const std::regex kRadius(R"(^GM=.* RAD= *([0-9.][^ ]*))", std::regex::icase);
    const std::string plain = plain_spelling(line);
    if (const std::size_t colon = line.find(':'); colon < 20)
      table_.stated[plain_spelling(trim(line.substr(0, colon)))] =
          trim(line.substr(colon + 1, line.find('{') - colon - 1));
    if (plain.starts_with("gm=")) {
      table_.target.mass =
          number_after(std::string(line), kMass) * std::pow(kKilometre, 3) * kDaySeconds * kDaySeconds / kSolarGravity;
      table_.target.radius = number_after(std::string(line), kRadius) * kKilometre;
    }
    if (plain.starts_with("jd")) {
      table_.labels.clear();  // the legend of an earlier table starts so too
      const std::size_t mark = line.find_first_of(",;\t");
      table_.separator = mark != std::string_view::npos ? line[mark] : ' ';
    } else if (table_.labels.empty() || line.starts_with('*')) {
      return;
    }
    split_fields(line, table_.separator, fields_);
    for (const std::string_view label : fields_) table_.labels.push_back(plain_spelling(label));
  }

  [[nodiscard]] const std::string& stated(const char* key, const char* shown) const {
    const auto found = table_.stated.find(key);
    if (found == table_.stated.end())
      lines_.fail(fmt::format("the line '{}' is missing above $$SOE; save all that Horizons gives", shown));
    return found->second;
  }

  [[nodiscard]] std::size_t find_centre() {
    const std::string& name = stated("center_body_name", "Center body name");
    const std::string plain = plain_spelling(name);
    const std::string site = plain_spelling(table_.stated["center_site_name"]);
    if (!site.empty() && !holds(site, "body_center") && !holds(site, "geocentric"))
      lines_.fail("its centre is a site on a surface; choose a body's centre, such as 500@10");
    if (plain.starts_with("solar_system_bary")) return kSolarBarycentre;
    if (plain.starts_with("earth_moon_bary")) return kEarthMoonBarycentre;
    if (const std::optional<std::size_t> body = known_body(name)) return *body;
    lines_.fail(
        fmt::format("its centre, {:.60}, is not known here; choose the Sun, a planet, the Moon or a barycentre", name));
  }

  void settle() {
    const std::vector<std::string>& labels = table_.labels;
    if (std::ranges::count(labels, "vx") + std::ranges::count(labels, "ec") == 0)
      lines_.fail(
          "this is an observer table of Horizons, or another without velocities; ask for state vectors or elements");
    Orbiter& target = table_.target;
    target.name = stated("target_body_name", "Target body name");
    target.centre = find_centre();
    if (const std::string name = plain_spelling(target.name);
        name.starts_with("solar_system_bary") || name.starts_with("earth_moon_bary"))
      lines_.fail("its target is a barycentre where no body is; the scene solar-system has the Earth and the Moon");

    const std::string units = plain_spelling(stated("output_units", "Output units"));
    table_.length = units.starts_with("km") ? kKilometre : 1;
    table_.time = units.starts_with("km_s") ? 1 / kDaySeconds : 1;
    const std::string frame =
        plain_spelling(stated("reference_frame", "Reference frame") + table_.stated["coordinate_systm"]);
    if (holds(frame, "1950") || holds(frame, "of_date") || holds(frame, "body") ||
        !(holds(frame, "icrf") || holds(frame, "j2000")))
      lines_.fail("its frame is neither the ICRF nor the ecliptic of J2000; choose one of those");
    table_.is_equatorial = !holds(frame, "ecliptic");

    const std::string gm = table_.stated["keplerian_gm"] + table_.stated["system_gm"];
    const std::optional<Amount> amount = parse_amount(gm);
    const double factor = holds(plain_spelling(gm), "km") ? std::pow(kKilometre, 3) * kDaySeconds * kDaySeconds : 1;
    table_.gm = amount ? factor * amount->number : target.centre == kSun ? kSolarGravity : 0;
  }

  /// In text, a row's first line has its date, and the others have numbers, each perhaps after a label and '='.
  void read_rows() {
    std::vector<double> values;
    const auto add_number = [&](std::string_view field) {
      values.push_back(parse_number(field).value_or(Number{NAN}).value);
    };
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (plain_spelling(bare(*line)).starts_with("$$eoe")) return add_row(values);
      const bool is_first = table_.separator != ' ' || line->find(':') != std::string_view::npos;
      if (is_first) add_row(std::exchange(values, {}));
      std::string text(*line);
      if (table_.separator == ' ') std::ranges::replace(text, '=', ' ');
      split_fields(text, table_.separator, fields_);
      if (table_.separator == ' ') {
        std::erase_if(fields_, [](std::string_view field) { return !parse_number(field); });
        if (is_first) fields_.resize(1);
      }
      std::ranges::for_each(fields_, add_number);
    }
    lines_.fail("the table stops before $$EOE; the file was cut short");
  }

  void add_row(const std::vector<double>& values) {
    if (values.empty()) return;
    const auto value = [&](const char* label) {
      const auto at = static_cast<std::size_t>(std::ranges::find(table_.labels, label) - table_.labels.begin());
      return at < values.size() && values.size() <= table_.labels.size() ? values[at] : NAN;
    };
    State state{table_.length * Vec3{value("x"), value("y"), value("z")},
                table_.length / table_.time * Vec3{value("vx"), value("vy"), value("vz")}};
    if (is_finite(value("ec")) && table_.gm > 0) {
      Elements orbit{0, value("ec"), value("in"), value("om"), value("w"), value("ma"), table_.length * value("qr")};
      if (std::abs(orbit.eccentricity - 1) < 1e-6) orbit.pericentre_time = value("tp");
      if (orbit.fault() == nullptr) std::tie(state.position, state.velocity) = state_from(orbit, table_.gm, values[0]);
    }
    if (!is_finite(state.position + state.velocity) || !is_finite(values[0]))
      return rows_.tally.skip("a value is missing", fmt::format("above line {}", lines_.number()));
    Orbiter row = table_.target;
    row.orbit = table_.is_equatorial ? State{to_ecliptic(state.position), to_ecliptic(state.velocity)} : state;
    row.epoch = values[0] + (table_.labels[0].starts_with("jdut") ? kAheadOfUtc : 0);
    rows_.add(std::move(row));
  }

  Lines& lines_;
  Orbiters rows_;
  Description table_;
  Fields fields_;
};

}  // namespace

bool starts_horizons_rows(std::string_view line) { return plain_spelling(bare(line).substr(0, 5)) == "$$soe"; }

BodyFile read_horizons(Lines& lines, const Selection& selection) { return HorizonsReader(lines).read(selection); }

}  // namespace virial::catalogues
