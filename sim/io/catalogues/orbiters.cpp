#include "sim/io/catalogues/orbiters.hpp"

#include <numbers>
#include <unordered_map>
#include <utility>

#include "sim/core/calendar.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/primaries.hpp"
#include "sim/core/spelling.hpp"
#include "sim/sky/carrier.hpp"

namespace virial::catalogues {
namespace {

void add_body(Bodies& bodies, const Orbiter& row, const State& state) {
  if (!row.name.empty()) bodies.names.emplace_hint(bodies.names.end(), bodies.size(), shorten_name(row.name));
  if (row.radius > 0 || row.mass > 0) bodies.globes[bodies.size()] = {row.radius, row.kind};
  bodies.add(row.mass, state.position, state.velocity);
}

State state_of(const Bodies& system, std::size_t centre) {
  if (centre == kSolarBarycentre) return {};
  PointMass point = point_mass_of(system, centre == kEarthMoonBarycentre ? kEarth : centre);
  if (centre == kEarthMoonBarycentre) point.join(point_mass_of(system, kMoon));
  return {point.position, point.velocity};
}

State operator+(const State& a, const State& b) { return {a.position + b.position, a.velocity + b.velocity}; }
State operator-(const State& a, const State& b) { return {a.position - b.position, a.velocity - b.velocity}; }

/// About the Sun, at its epoch. Unset if its centre is not known then.
std::optional<State> heliocentric(const Orbiter& row, const Ephemeris& ephemeris) {
  const State own = row.state(kSolarGravity * (1 + row.mass));
  if (row.centre == kSun) return own;
  const double epoch = row.epoch.value_or(kJ2000);
  if (epoch < kFirstDate || epoch > kLastDate) return std::nullopt;
  const Bodies then = ephemeris.at(epoch);
  return own + state_of(then, row.centre) - state_of(then, kSun);
}

/// A row of the date moves its body of the ephemeris, and the Moon goes with the Earth. But the centre of a giant or
/// of Pluto, which Horizons numbers like 599, wobbles about the barycentre that stands for it here.
void take_known(Bodies& system, std::size_t body, const Orbiter& row, const State& about_sun) {
  constexpr std::size_t kJupiter = 5;
  if (body >= kJupiter && row.name.ends_with("99)")) return;
  const State shift = about_sun + state_of(system, kSun) - state_of(system, body);
  for (std::size_t i = 1; i < system.size(); ++i) {
    if (i != body && !(body == kEarth && i == kMoon)) continue;
    system.position[i] += shift.position;
    system.velocity[i] += shift.velocity;
  }
}

void add_known(Bodies& bodies, const Bodies& system, std::size_t body, const State& origin) {
  const State state = state_of(system, body) - origin;
  bodies.names[bodies.size()] = system.names.at(body);
  bodies.globes[bodies.size()] = system.globes.at(body);
  bodies.add(system.mass[body], state.position, state.velocity);
}

}  // namespace

State Orbiter::state(double gm, std::optional<double> date) const {
  if (const auto* given = std::get_if<State>(&orbit)) return *given;
  Elements elements = std::get<Elements>(orbit);
  if (period > 0) elements.semi_major_axis = std::cbrt(gm * std::pow(period / (2 * std::numbers::pi), 2));
  const double time = epoch ? date.value_or(*epoch) : 0;
  if (epoch && time != *epoch) elements.mean_anomaly += mean_motion(elements.axis(), gm) * (time - *epoch);
  const auto [position, velocity] = state_from(elements, gm, time);
  return {position, velocity};
}

bool is_comet_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash != std::string_view::npos && slash > 0 &&
         std::string_view("CPDX").find(name[slash - 1]) != std::string_view::npos;
}

std::optional<std::size_t> known_body(std::string_view name) {
  if (name.starts_with("134340 ") || name.starts_with("(134340)")) return kPluto;
  const std::size_t end = std::min(name.find_first_of(" ("), name.size());
  const std::optional<std::size_t> body = find_in_ephemeris(name.substr(0, end));
  if (!body) return std::nullopt;
  const std::string_view rest = trim(name.substr(end));
  // Spacecraft have names like "Mars Express", and numbers like (-41).
  return rest.empty() || (rest.starts_with('(') && !rest.starts_with("(-")) ||
                 plain_spelling(rest).starts_with("barycent")
             ? body
             : std::nullopt;
}

void Orbiters::add(Orbiter row) {
  if (const auto* elements = std::get_if<Elements>(&row.orbit); elements != nullptr && elements->fault() != nullptr)
    throw BadRow{elements->fault()};
  if (row.mass < 0) throw BadRow{"the mass is negative"};
  if (rows_.size() == most_rows_)
    throw Error(fmt::format("{}: more than the {} orbits that can be read here", name_, most_rows_));
  if (row.kind == BodyKind::asteroid && is_comet_name(row.name)) row.kind = BodyKind::comet;
  rows_.push_back(std::move(row));
}

std::optional<double> Orbiters::date_for(const Selection& selection) const {
  if (rows_.empty()) return std::nullopt;
  const Orbiter& latest = *std::ranges::max_element(
      rows_, {}, [](const Orbiter& row) { return std::pair(row.epoch && row.is_epoch_stated, row.epoch); });
  return latest.epoch && selection.date ? selection.date : latest.epoch;
}

void Orbiters::drop_other_epochs(const Selection& selection) {
  const std::optional<double> date = date_for(selection);
  if (!date || std::ranges::all_of(rows_, [&](const Orbiter& row) { return row.epoch == rows_[0].epoch; })) return;
  const auto distance = [&](const Orbiter& row) { return std::abs(row.epoch.value_or(*date) - *date); };
  std::unordered_map<std::string, std::size_t> place_of;
  std::size_t kept = 0;
  for (Orbiter& row : rows_) {
    const auto [entry, is_new] = place_of.try_emplace(row.name, kept);
    if (is_new || row.name.empty()) {
      std::swap(rows_[kept++], row);
    } else if (distance(row) < distance(rows_[entry->second])) {
      std::swap(rows_[entry->second], row);
    }
  }
  if (kept < rows_.size())
    notes_.push_back(fmt::format("of each body's epochs, the {} is read", selection.date ? "nearest" : "latest"));
  rows_.resize(kept);
}

BodyFile Orbiters::among_planets(const Selection& selection) && {
  const double date = selection.date.value_or(std::clamp(date_for(selection).value_or(kJ2000), kFirstDate, kLastDate));
  require_in_ephemeris(date);
  double first = date;
  double last = date;
  for (const Orbiter& row : rows_) {
    first = std::min(first, row.epoch.value_or(date));
    last = std::max(last, row.epoch.value_or(date));
  }
  const Carrier carrier(first, last);
  std::vector<std::optional<State>> states(rows_.size());
  std::vector<std::optional<std::size_t>> known(rows_.size());
  parallel_for(rows_.size(), 256, [&](std::size_t i) {
    std::optional<State>& state = states[i] = heliocentric(rows_[i], carrier.ephemeris());
    known[i] = known_body(rows_[i].name);
    if (state && !known[i] && !carrier.carry(state->position, state->velocity, rows_[i].epoch.value_or(date), date))
      state.reset();
  });

  Bodies system = carrier.ephemeris().at(date);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::optional<std::size_t>& body = known[i];
    if (const std::optional<State>& state = states[i]; body && state && rows_[i].epoch == date)
      take_known(system, *body, rows_[i], *state);
  }
  const State sun = state_of(system, kSun);
  const State origin = selection.has_sun ? sun : State();
  std::array<bool, kEphemerisNames.size()> is_added{};
  Bodies bodies;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (const std::optional<std::size_t>& body = known[i]) {
      if (!std::exchange(is_added.at(*body), true)) add_known(bodies, system, *body, origin);
    } else if (const std::optional<State>& state = states[i]; state && is_finite(state->position + state->velocity)) {
      add_body(bodies, rows_[i], *state + sun - origin);
      if (rows_[i].epoch < kFirstDate || rows_[i].epoch > kLastDate)
        tally.assume("have epochs outside 1800 to 2200, and feel no planets until they are inside");
    } else {
      tally.skip("its orbit cannot be followed to the date", fmt::format("'{:.40}'", rows_[i].name));
    }
  }
  const std::size_t kept = bodies.size();
  const bool needs_pluto = std::ranges::count(rows_, kPluto, &Orbiter::centre) > 0;
  for (std::size_t body = 0; body < system.size() && !selection.has_sun; ++body) {
    if (!is_added.at(body) && (body != kPluto || needs_pluto)) add_known(bodies, system, body, origin);
  }
  BodyFile file = finish(std::move(bodies), date, kept);
  file.catalogue.is_solar = true;
  file.catalogue.is_about_sun = selection.has_sun;
  return file;
}

BodyFile Orbiters::about_star(const std::optional<Orbiter>& star, const Selection& selection) && {
  const std::optional<double> date = date_for(selection);
  const double gravity = selection.gravity.value_or(kSolarGravity);
  const Orbiter centre =
      star.value_or(Orbiter{.name = "Sun", .mass = 1, .radius = 695700 * kKilometre, .kind = BodyKind::star});
  Bodies bodies;
  if (star) add_body(bodies, centre, {});
  std::vector<PointMass> stars{{centre.mass}};
  for (const Orbiter& row : rows_) {
    const auto* elements = std::get_if<Elements>(&row.orbit);
    const double size = elements == nullptr ? 0
                        : row.period > 0    ? norm(row.state(gravity * (centre.mass + row.mass)).position)
                                            : elements->size();
    const Barycentre primary = with_companions(stars, 0, size);
    const State state =
        row.state(gravity * (primary.mass + row.mass), date) + State{primary.position, primary.velocity};
    if (!is_finite(state.position + state.velocity)) {
      tally.skip("its values are too extreme", fmt::format("'{:.40}'", row.name));
      continue;
    }
    add_body(bodies, row, state);
    if (row.mass >= kLeastCompanion * centre.mass && stars.size() < kFewBodies)
      stars.push_back({row.mass, state.position, state.velocity});
  }
  const std::size_t kept = bodies.size() - (star ? 1 : 0);
  const bool is_about_sun = !star && selection.has_sun;
  if (!star && !is_about_sun) add_body(bodies, centre, {});
  if (!is_about_sun) move_to_rest_frame(bodies);
  BodyFile file = finish(std::move(bodies), date, kept);
  file.gravity = gravity;
  file.catalogue.is_about_sun = is_about_sun;
  return file;
}

BodyFile Orbiters::finish(Bodies bodies, std::optional<double> date, std::size_t kept) const {
  BodyFile file{.bodies = std::move(bodies),
                .format = format_,
                .gravity = kSolarGravity,
                .units = solar_units(date),
                .catalogue = {.follows_date = date.has_value()},
                .notes = tally.notes(name_, kept)};
  file.notes.insert(file.notes.end(), notes_.begin(), notes_.end());
  return file;
}

}  // namespace virial::catalogues
