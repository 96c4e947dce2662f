#include "sim/core/bodies.hpp"

#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "common/os/maths.hpp"
#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"

namespace virial {
namespace {

/// The same for any number of threads.
template <class Sum, class Term>
Sum sum_over(std::size_t count, const Term& term) {
  os::widen_long_double();  // others join parts only after they have summed one
  const auto add_range = [&](const tbb::blocked_range<std::size_t>& range, Sum sum) {
    os::widen_long_double();
    for (std::size_t i = range.begin(); i < range.end(); ++i) sum += term(i);
    return sum;
  };
  return tbb::parallel_deterministic_reduce(tbb::blocked_range<std::size_t>(0, count, kLightWork), Sum(), add_range,
                                            std::plus<>());
}

Vec3 mass_weighted_mean(const Bodies& bodies, const std::vector<Vec3>& values) {
  const double total = global_mass(bodies);
  const double equal_share = 1 / static_cast<double>(bodies.whole_size());
  return bodies.ranks().all_reduce(sum_over<Vec3>(
      bodies.size(), [&](std::size_t i) { return (total > 0 ? bodies.mass[i] / total : equal_share) * values[i]; }));
}

/// Each is empty, or has a value for each body.
constexpr std::tuple kArrays{&Bodies::id,       &Bodies::type,    &Bodies::mass,      &Bodies::position,
                             &Bodies::velocity, &Bodies::lineage, &Bodies::softening, &Bodies::gas};

template <class T>
std::vector<T> picked(const std::vector<T>& values, std::span<const std::size_t> chosen) {
  std::vector<T> some;
  resize_large(some, values.empty() ? 0 : chosen.size());
  parallel_for(some.size(), kLightWork, [&](std::size_t i) { some[i] = values[chosen[i]]; });
  return some;
}

/// An array at a time, so that the two may be the same bodies and need little more memory.
void pick_rows(const Bodies& from, std::span<const std::size_t> chosen, Bodies& to) {
  std::apply([&](auto... array) { ((to.*array = picked(from.*array, chosen)), ...); }, kArrays);
  to.columns = select(from.columns, chosen);
}

}  // namespace

void Bodies::resize(std::size_t count) {
  const std::size_t before = size();
  const auto resize_rest = [&] {
    resize_large(id, count);
    for (std::size_t i = before; i < count; ++i) id[i] = i;
    type.resize(count, BodyType::star);
    resize_large(mass, count);
    if (!lineage.empty()) lineage.resize(count);
    if (!softening.empty()) softening.resize(count, kNoSoftening);
    if (!gas.empty()) gas.resize(count);
    for (HostColumn& column : columns) column.resize(count);
  };
  tbb::parallel_invoke([&] { resize_large(position, count); }, [&] { resize_large(velocity, count); }, resize_rest);
}

void Bodies::add(double body_mass, const Vec3& body_position, const Vec3& body_velocity) {
  id.push_back(size());
  type.push_back(BodyType::star);
  mass.push_back(body_mass);
  position.push_back(body_position);
  velocity.push_back(body_velocity);
  if (!lineage.empty()) lineage.emplace_back();
  if (!softening.empty()) softening.push_back(kNoSoftening);
  if (!gas.empty()) gas.emplace_back();
  for (HostColumn& column : columns) column.resize(size());
}

std::string shorten_name(std::string_view name) {
  std::size_t end = std::min({name.size(), name.find_first_of(std::string_view("\n\r\0", 3)), std::size_t{64}});
  while (end > 0 && end < name.size() && (static_cast<unsigned char>(name[end]) & 0xc0U) == 0x80) --end;
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string kept(name.substr(0, end));
  for (std::size_t at = kept.find(kNoBreakSpace); at != std::string::npos; at = kept.find(kNoBreakSpace, at))
    kept.replace(at, kNoBreakSpace.size(), 1, ' ');
  return kept;
}

bool is_finite(const Bodies& bodies) {
  const auto finite = [](const Vec3& vector) { return is_finite(vector); };
  return !bodies.ranks().all_reduce_or(!std::ranges::all_of(bodies.position, finite) ||
                                       !std::ranges::all_of(bodies.velocity, finite));
}

double global_mass(const Bodies& bodies) {
  return static_cast<double>(
      bodies.ranks().all_reduce(sum_over<long double>(bodies.size(), [&](std::size_t i) { return bodies.mass[i]; })));
}

std::size_t global_count_massive(const Bodies& bodies) {
  return bodies.ranks().all_reduce(bodies.size() - std::ranges::count(bodies.mass, 0.0));
}

std::size_t global_count_of(const Bodies& bodies, BodyType type) {
  return bodies.ranks().all_reduce(std::ranges::count(bodies.type, type));
}

int global_last_origin(const Bodies& bodies) {
  return bodies.ranks().all_reduce_max(
      bodies.lineage.empty() ? 0 : std::ranges::max(bodies.lineage, {}, &Lineage::origin).origin);
}

std::size_t heaviest_of(const Bodies& bodies) { return std::ranges::max_element(bodies.mass) - bodies.mass.begin(); }

Vec3 global_centre_of_mass(const Bodies& bodies) { return mass_weighted_mean(bodies, bodies.position); }

Vec3 global_centre_of_mass_velocity(const Bodies& bodies) { return mass_weighted_mean(bodies, bodies.velocity); }

void move_to_rest_frame(Bodies& bodies) {
  const Vec3 centre = global_centre_of_mass(bodies);
  const Vec3 drift = global_centre_of_mass_velocity(bodies);
  for (Vec3& position : bodies.position) position -= centre;
  for (Vec3& velocity : bodies.velocity) velocity -= drift;
}

void complete_softenings(Bodies& bodies, double softening) {
  std::ranges::replace(bodies.softening, kNoSoftening, softening);
}

void scale_own_lengths(Bodies& bodies, double factor) {
  for (double& own : bodies.softening) own *= own > 0 ? factor : 1;
  for (auto& [body, globe] : bodies.globes) globe.radius *= factor;
}

void forget_densities(Bodies& bodies) {
  for (GasState& gas : bodies.gas) gas = {.energy = gas.energy, .birth = gas.birth};
}

void scale_energies(Bodies& bodies, double factor) {
  for (GasState& gas : bodies.gas) gas.energy *= gas.energy < 0 ? 1 : factor;
  forget_densities(bodies);
}

Bodies constants_of(const Bodies& bodies) {
  return {.id = bodies.id,
          .type = bodies.type,
          .mass = bodies.mass,
          .lineage = bodies.lineage,
          .softening = bodies.softening,
          .gas = bodies.gas,
          .columns = bodies.columns,
          .names = bodies.names,
          .globes = bodies.globes,
          .domain = bodies.domain};
}

Bodies with_state(Bodies constants, Bodies state) {
  constants.time = state.time;
  constants.position = std::move(state.position);
  constants.velocity = std::move(state.velocity);
  if (!state.gas.empty()) constants.gas = std::move(state.gas);
  for (std::size_t i = 0; i < constants.gas.size(); ++i) {
    if (constants.gas[i].is_new_star()) constants.type[i] = BodyType::star;
  }
  update_columns(constants.columns, std::move(state.columns));
  return constants;
}

void append(Bodies& bodies, const Bodies& part, std::uint8_t origin) {
  const std::size_t first = bodies.size();
  const std::size_t first_place = bodies.whole_size();
  const std::uint64_t last_id = part.ranks().all_reduce_max(first > 0 ? std::ranges::max(bodies.id) : 0);
  const std::uint64_t unused = first_place > 0 ? last_id + 1 : 0;
  const auto extend = [](auto& values, const auto& more) { values.insert(values.end(), more.begin(), more.end()); };
  extend(bodies.type, part.type);
  extend(bodies.mass, part.mass);
  extend(bodies.position, part.position);
  extend(bodies.velocity, part.velocity);
  if (bodies.has_softenings() || part.has_softenings()) {
    bodies.softening.resize(first, kNoSoftening);
    extend(bodies.softening, part.softening);
    bodies.softening.resize(bodies.size(), kNoSoftening);
  }
  if (!bodies.gas.empty() || !part.gas.empty()) {
    bodies.gas.resize(first);
    extend(bodies.gas, part.gas);
    bodies.gas.resize(bodies.size());
  }
  append(bodies.columns, first, part.columns, part.size());
  if (part.is_domain()) {
    for (const std::uint32_t place : part.domain.place) bodies.domain.place.push_back(first_place + place);
    bodies.domain = {part.ranks(), first_place + part.whole_size(), std::move(bodies.domain.place),
                     bodies.has_softenings() || part.has_softenings()};
  }
  bodies.id.resize(bodies.size());
  const bool ids_run_out = first_place > 0 && (unused == 0 || unused + part.whole_size() < unused);
  for (std::size_t i = ids_run_out ? 0 : first; i < bodies.size(); ++i)
    bodies.id[i] = bodies.place_of(i) + (ids_run_out ? 0 : unused - first_place);
  bodies.lineage.resize(bodies.size());
  for (std::size_t i = 0; i < part.size(); ++i) bodies.lineage[first + i] = {origin, part.lineage_of(i).age};
  for (const auto& [body, name] : part.names)
    bodies.names.insert_or_assign(bodies.names.end(), first_place + body, name);
  for (const auto& [body, globe] : part.globes) bodies.globes[first_place + body] = globe;
}

void keep_rows(Bodies& bodies, std::span<const std::size_t> chosen) {
  pick_rows(bodies, chosen, bodies);
  bodies.domain.place = picked(bodies.domain.place, chosen);
}

Bodies select(const Bodies& bodies, std::span<const std::size_t> chosen) {
  Bodies some{bodies.time};
  pick_rows(bodies, chosen, some);
  some.globes.reserve(std::min(chosen.size(), bodies.globes.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::size_t place = bodies.place_of(chosen[i]);
    if (bodies.names.contains(place)) some.names[i] = bodies.names.at(place);
    if (const Globe* globe = bodies.globes.find(place)) some.globes[i] = *globe;
  }
  return some;
}

Bodies subsample(const Bodies& bodies, std::size_t count, std::uint64_t seed) {
  if (count >= bodies.size()) return bodies;
  const double total = global_mass(bodies);
  const bool thins_tracers = global_count_massive(bodies) <= std::min(count, 2 * kFewBodies);
  const auto is_heavy = [share = thins_tracers ? 0 : total / static_cast<double>(count)](double mass) {
    return mass > share;
  };
  const auto heavy = static_cast<std::size_t>(std::ranges::count_if(bodies.mass, is_heavy));

  std::vector<std::size_t> chosen;
  Random random(seed);
  std::size_t wanted = count - heavy;
  std::size_t candidates = bodies.size() - heavy;
  double light_mass = 0;
  double sampled_mass = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (!is_heavy(bodies.mass[i])) {
      light_mass += bodies.mass[i];
      // Knuth's selection sampling takes exactly `wanted` in one pass.
      if (random.bits() % candidates-- >= wanted) continue;
      --wanted;
      sampled_mass += bodies.mass[i];
    }
    chosen.push_back(i);
  }
  Bodies sample = select(bodies, chosen);
  forget_densities(sample);
  for (double& mass : sample.mass) {
    if (is_heavy(mass)) continue;
    mass = light_mass * (sampled_mass > 0 ? mass / sampled_mass : 1 / static_cast<double>(count - heavy));
  }
  return sample;
}

}  // namespace virial
