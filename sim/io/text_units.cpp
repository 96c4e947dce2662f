#include "sim/io/text_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/io/text_numbers.hpp"

namespace virial {
namespace {

class TableUnits {
 public:
  TableUnits(const Header& header, Numbers numbers, BodyFile& file) : header_(header), numbers_(numbers), file_(file) {}

  /// The unit of the first of these columns that has one, to which the others are brought.
  std::optional<Measure> unify(std::initializer_list<Role> roles) {
    std::optional<Measure> first;
    for (const Role role : roles) {
      const Heading* heading = find_role(header_, role);
      if (heading == nullptr || heading->unit.empty()) continue;
      const std::optional<Measure> own = parse_unit(heading->unit, heading->dimension());
      if (!own || (first && first->hubble != own->hubble)) {
        note_lack(fmt::format("'{:.40}' in column {} is not a known unit of {}", heading->unit, name_of(role),
                              describe_units(heading->dimension())));
        return std::nullopt;
      }
      if (!first) first = own;
      if (own->si != first->si && numbers_ == Numbers::in_units) scale(role, own->si / first->si);
    }
    if (!first) note_lack(fmt::format("column {} has no unit, though others have", name_of(*roles.begin())));
    return first;
  }

  /// One without a unit is in the positions'.
  void convert_softenings(const Measure& length) {
    const Heading* heading = find_role(header_, Role::softening);
    if (heading == nullptr || heading->unit.empty() || numbers_ == Numbers::as_they_stand) return;
    const std::optional<Measure> own = parse_unit(heading->unit, kOfLength);
    const double factor = own && own->hubble == length.hubble ? own->si / length.si : NAN;
    for (double& softening : file_.bodies.softening) softening *= softening > 0 ? factor : 1;
  }

  /// Likewise.
  void convert_radii(const std::optional<Measure>& length) {
    const Heading* heading = find_role(header_, Role::radius);
    if (heading == nullptr || heading->unit.empty() || numbers_ == Numbers::as_they_stand) return;
    const std::optional<Measure> own = parse_unit(heading->unit, kOfLength);
    if (own && length && own->hubble == length->hubble) {
      for (auto& [body, globe] : file_.bodies.globes) globe.radius *= own->si / length->si;
      return;
    }
    file_.bodies.globes.clear();
    file_.notes.push_back(fmt::format("radius in '{:.40}' is not used, as {}", heading->unit,
                                      own ? "the positions have no such unit" : "that is no known unit of length"));
  }

  /// One without a unit is in the square of the velocities'.
  void convert_energies(const std::optional<Measure>& speed) {
    const Heading* heading = find_role(header_, Role::energy);
    if (heading == nullptr || heading->unit.empty() || numbers_ == Numbers::as_they_stand) return;
    const std::optional<Measure> own = parse_unit(heading->unit, kOfSquaredSpeed);
    scale_energies(file_.bodies, own && speed ? own->si / (speed->si * speed->si) : NAN);
    if (own && speed) return;
    file_.notes.push_back(
        fmt::format("internal_energy in '{:.40}' is not used, as {}", heading->unit,
                    own ? "the velocities have no known unit" : "that is no known unit, such as erg/g or km^2/s^2"));
  }

  void convert_births(double seconds) {
    const Heading* heading = find_role(header_, Role::birth);
    const std::optional<Measure> own = heading != nullptr ? parse_unit(heading->unit, kOfTime) : std::nullopt;
    if (own && numbers_ == Numbers::in_units && !file_.bodies.gas.empty()) scale(Role::birth, own->si / seconds);
  }

  void note_lack(const std::string& cause) {
    if (std::exchange(has_noted_, true) || numbers_ == Numbers::as_they_stand) return;
    file_.notes.push_back(cause + "; so G is 1, unless --gravity sets it");
  }

 private:
  void scale(Role role, double factor) {
    for (std::size_t body = 0; body < file_.bodies.size(); ++body) value_of(file_.bodies, body, role) *= factor;
  }

  const Header& header_;
  Numbers numbers_;
  BodyFile& file_;
  bool has_noted_ = false;
};

/// For bodies at rest.
std::optional<Measure> usual_speed(const Measure& length) {
  constexpr double kLeastOfStars = 1e15;  // metres
  constexpr double kLeastOfPlanets = 1e10;
  if (length.si > kLeastOfStars) return parse_unit("km/s");
  return length.times(parse_unit(length.si > kLeastOfPlanets ? "yr" : "s").value_or(Measure()), -1);
}

}  // namespace

void apply_table_units(const Header& header, bool timed, Numbers numbers, BodyFile& file) {
  using enum Role;
  TableUnits table(header, numbers, file);
  if (std::ranges::none_of(header,
                           [](const Heading& heading) { return heading.role <= vz && !heading.unit.empty(); })) {
    table.convert_radii(std::nullopt);
    return table.convert_energies(std::nullopt);
  }
  const Heading& weight = *find_role(header, mass);
  const std::optional<Measure> length = table.unify({x, y, z});
  if (length) table.convert_softenings(*length);
  table.convert_radii(length);
  const std::optional<Measure> speed = find_role(header, vx) != nullptr ? table.unify({vx, vy, vz})
                                       : length                         ? usual_speed(*length)
                                                                        : std::nullopt;
  table.convert_energies(speed);
  std::optional<Measure> load = table.unify({mass});
  if (load && weight.is_gm()) load = load->times({kGravityInSi, kOfGravity}, -1);
  if (!length || !speed) {
    file.units = {length ? name_unit(*length) : "", "", load ? name_unit(*load) : ""};
    return;
  }
  file.units = Units::of(*length, *speed, load);
  const Heading* clock = find_role(header, time);
  if (const auto own = timed ? parse_unit(clock->unit, kOfTime) : std::nullopt; own && numbers == Numbers::in_units)
    file.bodies.time *= own->si * speed->si / length->si;
  table.convert_births(length->si / speed->si);
  if (!load) return;
  const Measure gravity = Measure{kGravityInSi}.times(*load).times(*length, -1).times(*speed, -2);
  if (gravity.hubble != 0 || !std::isnormal(gravity.si)) return table.note_lack("G does not follow from these units");
  file.gravity = gravity.si;
}

}  // namespace virial
