// Tables of orbital elements, such as JPL's small-body database gives out.

#include "sim/core/calendar.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/orbiters.hpp"
#include "sim/io/catalogues/readers.hpp"

namespace virial::catalogues {
namespace {

constexpr std::string_view kEccentricity = "e ec ecc eccentricity";
constexpr std::string_view kAxis = "a sma semimajoraxis semimajor semiaxis";
constexpr std::string_view kPericentre = "qr pericentre pericenter perihelion periheliondistance periheliondist q";
constexpr std::string_view kPeriod = "per period orbitalperiod p";
constexpr std::string_view kInclination = "i in inc incl inclination";
constexpr std::string_view kAnomaly = "ma meananomaly meananom anomaly";
constexpr std::string_view kNode =
    "om node ascendingnode longnode lan raan longitudeofascendingnode longitudeoftheascendingnode Ω";
constexpr std::string_view kPeriapsis =
    "w peri periapsis argp argperi aop argumentofperihelion argumentofperiapsis argumentofpericentre ω";

/// The letter's case tells two quantities apart, where a header has both.
std::optional<std::size_t> find_spelt(const Header& header, std::string_view name) {
  const auto found = std::ranges::find(header, name, &Heading::name);
  return found != header.end() ? std::optional<std::size_t>(found - header.begin()) : std::nullopt;
}

/// A Julian date, a modified one, a year or a calendar's digits, by its size. Unset for a time that is no date.
std::optional<double> as_date(double number) {
  if (number > 1e7 && number < 1e8)
    return julian_date(static_cast<int>(number / 1e4), static_cast<int>(number / 100) % 100, std::fmod(number, 100));
  if (number > 1e6 && number < 3e6) return number;
  if (number > 1e4 && number < 2e5) return number + kModifiedJulianZero;
  return number >= 1800 && number <= 2200 ? std::optional(kJ2000 + 365.25 * (number - 2000)) : std::nullopt;
}

class ElementReader {
 public:
  explicit ElementReader(Table& table) : table_(table), rows_(table.name(), "orbital elements in " + table.format) {
    settle_omegas();
    settle_mass();
    if (find_spelt(table.header, "q") && !find_heading(table.header, "qr"))
      pericentre_ = table.column_at(find_spelt(table.header, "q"), "AU");
  }

  BodyFile read(const Selection& selection) && {
    rows_.tally.read_rows(table_, [&] { read_row(); });
    rows_.drop_other_epochs(selection);
    if (!star_ && rows_.date_for(selection)) return std::move(rows_).among_planets(selection);
    BodyFile file = std::move(rows_).about_star(star_, selection);
    if (!star_ && !selection.has_sun)
      file.notes.emplace_back("these elements have no epoch and no star, so they go round the Sun alone");
    return file;
  }

 private:
  /// Omega is the node, and omega the periapsis. Without that difference, another column must tell.
  void settle_omegas() {
    const std::optional<std::size_t> any = find_heading(table_.header, "omega");
    if (!any || (node_ && periapsis_)) return;
    if (node_ || periapsis_) {
      (node_ ? periapsis_ : node_) = table_.column_at(any, "deg");
      return;
    }
    node_ = table_.column_at(find_spelt(table_.header, "Omega"), "deg");
    periapsis_ = table_.column_at(find_spelt(table_.header, "omega"), "deg");
    const auto is_omega = [](const Heading& heading) { return plain_spelling(heading.name).starts_with("omega"); };
    if (std::ranges::count_if(table_.header, is_omega) != (node_ ? 1 : 0) + (periapsis_ ? 1 : 0))
      table_.fail("omega may be the node or the periapsis; name the columns node and periapsis");
  }

  void settle_mass() {
    for (std::size_t i = 0; i < table_.header.size(); ++i) {
      if (plain_spelling(table_.header[i].name) != "m") continue;
      const bool is_angle = is_mean_anomaly(table_.header, i);
      if (is_angle) anomaly_ = table_.column_at(i, "deg");
      if (!is_angle && !mass_) mass_ = table_.column_at(i, "Msun");
    }
  }

  [[nodiscard]] std::optional<double> date_in(const Column& column) const {
    const std::string text = table_.text(column);
    if (text.empty()) return std::nullopt;
    if (const std::optional<Number> number = parse_number(text)) {
      const bool is_modified =
          plain_spelling(table_.header[column.index.value_or(0)].name).find("mjd") != std::string::npos;
      const bool has_thousands =
          number->mark == DecimalMark::comma_or_thousands || number->mark == DecimalMark::point_or_thousands;
      const double days = has_thousands ? std::round(1000 * number->value) : number->value;
      if (!is_finite(days)) throw BadRow{"a date is not finite"};
      return is_modified ? days + kModifiedJulianZero : as_date(days);
    }
    const std::optional<double> date = parse_date(text);
    if (!date) throw BadRow{"a date is not spelt like 2029-04-13 or 2462240.4"};
    return date;
  }

  void read_size(Orbiter& row, Elements& orbit) const {
    const std::optional<double> axis = table_.number(axis_);
    const std::optional<double> pericentre = table_.number(pericentre_);
    if (pericentre && (!axis || orbit.eccentricity > kLeastCometary)) {
      orbit.pericentre = pericentre;
    } else if (axis) {
      orbit.semi_major_axis = orbit.eccentricity > 1 ? -std::abs(*axis) : *axis;
    } else if (const std::optional<double> period = table_.number(period_); period > 0) {
      row.period = *period;
    } else {
      throw BadRow{"there is no semi-major axis, pericentre or period"};
    }
  }

  void read_phase(Orbiter& row, Elements& orbit) {
    row.epoch = date_in(epoch_);
    // Beside no epoch, a small time of pericentre is on the run's clock.
    const double days = parse_number(table_.text(passage_)).value_or(Number{HUGE_VAL}).value;
    std::optional<double> passage = row.epoch || days > 3e4 ? date_in(passage_) : std::nullopt;
    if (!row.epoch && passage) {
      row.epoch = passage;
      row.is_epoch_stated = false;
    }
    if (!row.epoch && epoch_ && table_.text(epoch_).empty()) throw BadRow{"there is no epoch"};
    if (!row.epoch && passage_) passage = table_.number(passage_);
    std::optional<double> anomaly = table_.number(anomaly_);
    if (const std::optional<double> longitude = table_.number(longitude_); longitude && !anomaly)
      anomaly = *longitude - orbit.node - orbit.periapsis;
    if (passage && (!anomaly || !row.is_epoch_stated || orbit.eccentricity > kLeastCometary)) {
      orbit.pericentre_time = passage;
    } else if (anomaly) {
      orbit.mean_anomaly = *anomaly;
    } else if (orbit.eccentricity < 1) {
      orbit.mean_anomaly = spread_angle(rows_.size());
      rows_.tally.assume("have no phase, and are spread round their orbits");
    }
  }

  void read_row() {
    constexpr double kSolarGm = 1.3271244e11;  // km^3/s^2
    constexpr double kSolarKilograms = 1e9 * kSolarGm / kGravityInSi;
    Orbiter row{.name = table_.text(name_),
                .mass = table_.number(mass_).value_or(table_.number(gm_).value_or(0) / kSolarGm)};
    if (row.mass > 1e10 && mass_.factor == 1) row.mass /= kSolarKilograms;
    row.radius = kKilometre * table_.number(radius_).value_or(table_.number(diameter_).value_or(0) / 2);
    row.kind = row.mass > 0.013 ? BodyKind::star : row.mass > 1e-8 ? BodyKind::planet : BodyKind::asteroid;
    const auto is_zero = [&](const Column& column) { return table_.number(column).value_or(0) == 0; };
    if (row.mass > 0 && is_zero(axis_) && is_zero(pericentre_) && is_zero(period_) && !star_) {
      star_ = row;
      return;
    }
    const std::optional<double> eccentricity = table_.number(eccentricity_);
    Elements orbit{.eccentricity = eccentricity.value_or(0),
                   .inclination = table_.number(inclination_).value_or(0),
                   .node = table_.number(node_).value_or(0)};
    orbit.periapsis =
        table_.number(periapsis_).value_or(table_.number(perihelion_longitude_).value_or(orbit.node) - orbit.node);
    read_size(row, orbit);
    read_phase(row, orbit);
    if (rows_.size() > 0 && row.epoch.has_value() != has_epochs_)
      throw BadRow{"some rows have a date and some have none"};
    has_epochs_ = row.epoch.has_value();
    row.orbit = orbit;
    rows_.add(std::move(row));
    if (!eccentricity) rows_.tally.assume("have no eccentricity, and go on circles");
  }

  static constexpr double kLeastCometary = 0.9;  // from here, q and the time keep more digits than a and the anomaly

  Table& table_;
  Orbiters rows_;
  std::optional<Orbiter> star_;
  bool has_epochs_ = false;
  Column name_ = table_.column("fullname targetname name object body planet label designation pdes");
  Column mass_ = table_.column("mass", "Msun");
  Column gm_ = table_.column("gm", "km^3/s^2");
  Column radius_ = table_.column("radius", "km");
  Column diameter_ = table_.column("diameter", "km");
  Column eccentricity_ = table_.column(kEccentricity);
  Column axis_ = table_.column(kAxis, "AU");
  Column pericentre_ = table_.column(kPericentre, "AU");
  Column period_ = table_.column(kPeriod, "days");
  Column inclination_ = table_.column(kInclination, "deg");
  Column node_ = table_.column(kNode, "deg");
  Column periapsis_ = table_.column(kPeriapsis, "deg");
  Column perihelion_longitude_ = table_.column("varpi pomega longperi longitudeofperihelion ϖ", "deg");
  Column anomaly_ = table_.column(kAnomaly, "deg");
  Column longitude_ = table_.column("meanlongitude lambda l", "deg");
  Column epoch_ = table_.column("epoch epochjd epochmjd epochcal jdtdb mjdtdb jd mjd datetimejd date");
  Column passage_ = table_.column("tp tpjd tpmjd tpcal pericentretime pericentertime periheliontime tperi");
};

}  // namespace

bool has_elements(const Header& header) {
  const auto has = [&](std::string_view names) { return find_heading(header, names).has_value(); };
  return has(kEccentricity) && (has(kAxis) || has(kPericentre) || has(kPeriod));
}

// M is, unless it has a unit of mass or another column is that. So is an m that completes the six elements.
bool is_mean_anomaly(const Header& header, std::size_t column) {
  const Heading& heading = header[column];
  if (plain_spelling(heading.name) != "m" || !has_elements(header) || find_heading(header, kAnomaly) ||
      parse_unit(heading.unit, kOfMass))
    return false;
  if (heading.name == "M" || unit_factor(heading.unit, "deg") || find_heading(header, "mass")) return true;
  const std::optional<std::size_t> periapsis = find_heading(header, std::string(kPeriapsis) + " omega");
  return !find_spelt(header, "M") && periapsis && *periapsis < column;
}

BodyFile read_elements(Table& table, const Selection& selection) { return ElementReader(table).read(selection); }

}  // namespace virial::catalogues
