#include "app/view/appearance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "app/start/tell_user.hpp"
#include "app/view/styles.hpp"
#include "sim/core/numbers.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/simulation.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial::app {
namespace {

constexpr std::size_t kMostMarkers = 256;

/// Up to some thousands of the shown bodies, or of all if none is shown.
Bodies sample_shown(const Bodies& bodies, const Look& look) {
  constexpr std::size_t kWanted = 16'000;
  Bodies sample = gather_some(bodies, kWanted, [&](std::size_t i) { return look.shows(bodies.type[i]); }).bodies;
  return sample.size() > 0 ? sample : gather_some(bodies, kWanted, [](std::size_t) { return true; }).bodies;
}

bool has_dusty_gas(const Bodies& bodies, bool live_gas) {
  const std::size_t luminous = bodies.whole_size() - global_count_of(bodies, BodyType::halo);
  return (live_gas && global_count_of(bodies, BodyType::disc) > 0) ||
         2 * global_count_of(bodies, BodyType::gas) < luminous;
}

/// Makes a share's styles part of one picture.
render::BodyStyles pooled(render::BodyStyles styles, const Domain& domain) {
  if (!domain.ranks.are_several()) return styles;
  for (render::GroupTotals& group : styles.totals)
    group = domain.ranks.all_reduce(
        group, [](render::GroupTotals sum, const render::GroupTotals& more) { return sum += more; });
  styles.pool = {domain.whole,
                 [ranks = domain.ranks](std::span<std::uint64_t> words) { ranks.all_reduce_words(words); }};
  styles.places = domain.place;
  return styles;
}

}  // namespace

PartLook look_of(std::span<const PartLook> parts, int origin, BodyType type) {
  PartLook all{{origin, type}};
  for (const PartLook& part : parts) {
    if (!part.tagged && part.of.holds(origin, type))
      all = {all.of, part.colour ? part.colour : all.colour, all.brightness + part.brightness, all.hide || part.hide};
  }
  return all;
}

PartLook Marker::look_in(const Look& look) const {
  PartLook all = look_of(look.parts, origin, type);
  for (const PartLook& part : look.parts) {
    if (part.tagged && part.tagged->holds(id))
      all = {all.of, part.colour ? part.colour : all.colour, all.brightness, all.hide || part.hide};
  }
  return all;
}

std::vector<Marker> choose_markers(const Bodies& bodies) {
  const bool few_holes = global_count_of(bodies, BodyType::black_hole) <= kMostMarkers;
  const bool few_names = bodies.names.size() <= kMostMarkers;
  const bool few_globes = bodies.globes.size() <= kMostMarkers;
  const double small = small_body_limit(bodies);
  const bool all = bodies.whole_size() <= (small > 0 ? kFewBodies : kMostMarkers);
  const bool few_large = small > 0 || global_count_massive(bodies) <= kFewBodies;
  const auto [marked, places] = gather_where(bodies, [&](std::size_t i) {
    return all || (few_names && bodies.names.contains(bodies.place_of(i))) ||
           (few_globes && bodies.globes.contains(bodies.place_of(i))) || (few_large && bodies.mass[i] > small) ||
           (few_holes && bodies.type[i] == BodyType::black_hole);
  });
  std::vector<Marker> markers;
  markers.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    markers.push_back({places[i], marked.type[i], marked.mass[i], marked.names.contains(i) ? marked.names.at(i) : "",
                       marked.globes.contains(i) ? marked.globes.at(i) : Globe(), marked.id[i],
                       marked.lineage_of(i).origin});
  }
  return markers;
}

Scales fit_scales(const Bodies& bodies, const SceneInfo& info) {
  std::map<int, std::vector<Vec3>> parts;
  const Bodies sample = sample_shown(bodies, info.description.look);
  for (std::size_t i = 0; i < sample.size(); ++i) parts[sample.lineage_of(i).origin].push_back(sample.position[i]);
  const std::vector<Vec3>& velocities = sample.velocity;
  std::vector<double> masses = sample.mass;
  std::erase(masses, 0.0);
  double radius = 0;
  for (const auto& [origin, part] : parts) {
    if (part.size() > kFewBodies) radius = std::hypot(radius, 3.5 * Extent(part).radius(0.5));
  }
  const double box = info.physics.gravity.box;
  if (box > 0) radius = box * std::numbers::inv_sqrtpi;  // so that the unit disc has its face's area
  if (radius == 0) radius = Extent(sample.position).radius(0.9);

  // A cold start says nothing of the speeds to come, so those of a fall stand in.
  const double fall = std::sqrt(info.physics.gravity.constant * virial::global_mass(bodies) / radius);
  const bool at_rest = std::ranges::count(velocities, velocities[0]) == std::ssize(velocities);
  const double moving = at_rest ? 0 : 1.3 * Extent(velocities).radius(0.9);
  const double speed = moving > 0.4 * fall ? moving : 3 * fall;
  const double shown_unit = info.units.km_per_second().value_or(1);
  std::ranges::sort(masses);
  constexpr double kDustyInSi = 0.033;  // 16 solar masses on a square parsec
  const double mean_column = virial::global_mass(bodies) / (radius * radius);
  const bool are_real = info.physics.integrator == Integrator::hybrid && !masses.empty() &&
                        !info.physics.gravity.method.own_softening && info.physics.gravity.softening == 0;
  const bool have_sun = are_real && std::ranges::max(bodies.mass) > 0.5 * virial::global_mass(bodies);
  constexpr double kGranite = 2680;
  constexpr double kUsualStar = 0.25;  // in solar masses
  const double solar_mass = !are_real || have_sun || masses.back() < 2 * masses.front() ? 0
                            : info.units.are_known() ? info.units.physical().solar_mass
                                                     : masses[masses.size() / 2] / kUsualStar;
  const auto& fields = info.physics.gravity.fields;
  const auto milky_way = std::ranges::find(fields, FieldModel::milky_way, &FixedField::model);
  return {radius,
          std::isnormal(speed) ? round_to_two_digits(speed * shown_unit) / shown_unit : 1,
          masses.empty() ? 1 : masses[masses.size() / 2],
          box,
          info.units.are_known() ? physical_units_of(info.units, info.physics.gravity).megayear : 1,
          info.units.are_known() ? kDustyInSi / info.units.size_of({-2, 0, 1}).value_or(1) : 0.01 * mean_column,
          thermometer_of(info.physics.gravity),
          info.physics.gravity.cosmos,
          solar_mass,
          have_sun,
          info.units,
          info.physics.gravity.softening > 0 || info.physics.gravity.method.own_softening,
          milky_way != fields.end() ? std::optional(*milky_way) : std::nullopt,
          masses.empty() || !info.units.are_known()
              ? 0
              : std::cbrt(masses[masses.size() / 2] / (kGranite * info.units.physical().density))};
}

Appearance::Appearance(const Bodies& bodies, const Scales& fitted, bool live_gas)
    : scales(fitted),
      total_mass(virial::global_mass(bodies)),
      is_rock(live_gas && fitted.rock_spacing > 0 && Materials(bodies).has_any()),
      gas_is_dusty(has_dusty_gas(bodies, live_gas)),
      markers(choose_markers(bodies)),
      domain(bodies.domain),
      styles(pooled(render::BodyStyles(choose_styles(bodies, *this, live_gas), live_gas), domain)) {
  std::uint64_t index = 0;
  if (std::ranges::any_of(bodies.id, [&](std::uint64_t id) { return id != index++; })) ids = bodies.id;
  std::array<std::uint64_t, std::size_t{256} * kBodyTypes> present{};
  for (std::size_t i = 0; i < bodies.size(); ++i)
    present.at(bodies.lineage_of(i).origin * kBodyTypes + static_cast<int>(bodies.type[i])) = 1;
  domain.ranks.all_reduce_words(present);
  for (int i = 0; i < 256 * kBodyTypes; ++i) {
    if (present.at(i) > 0) parts.push_back({i / kBodyTypes, static_cast<BodyType>(i % kBodyTypes)});
  }
  if (parts.empty() || parts.back().origin == 0) return;
  origins.resize(bodies.size());
  std::ranges::transform(bodies.lineage, origins.begin(), &Lineage::origin);
}

render::BodyStyles Appearance::styles_with(std::span<const PartLook> looks) const {
  std::vector<PartLook> table(std::size_t{256} * render::kGroups);
  for (const auto& [origin, type] : parts)
    table[origin.value_or(0) * render::kGroups + static_cast<int>(type.value_or(BodyType()))] =
        look_of(looks, origin.value_or(0), type.value_or(BodyType()));
  std::vector<render::BodyStyle> each = styles.each;
  parallel_for(each.size(), kLightWork, [&](std::size_t i) {
    restyle(each[i], table[(origins.empty() ? 0 : origins[i]) * render::kGroups + each[i].group]);
    for (const PartLook& look : looks) {
      if (look.tagged && look.tagged->holds(ids.empty() ? i : ids[i])) restyle(each[i], look);
    }
  });
  return pooled(render::BodyStyles(std::move(each), styles.has_traits), domain);
}

const ColumnDescription* Appearance::measure_for(Colouring colour) const {
  return is_rock && column_of(colour) == nullptr ? &rock_temperature_column() : column_of(colour);
}

double Appearance::gravitational_radius(const Marker& marker) const {
  if (marker.type != BodyType::black_hole || !scales.units.are_known()) return 0;
  return scales.units.gravity().value_or(0) * marker.mass / std::pow(scales.units.physical().light_speed, 2);
}

bool Appearance::is_relativistic() const {
  return !all_marked() && std::ranges::any_of(markers, [&](const Marker& marker) {
    return 1e4 * gravitational_radius(marker) > scales.radius;
  });
}

bool Appearance::suits(const Simulation& simulation) const {
  return count() == simulation.size() && has_live_gas() == simulation.physics().gravity.has_gas();
}

std::shared_ptr<const Appearance> appearance_of(Simulation& simulation, const Scales& scales) {
  return std::make_shared<Appearance>(*simulation.present_constants(), scales, simulation.physics().gravity.has_gas());
}

bool Appearance::has(BodyType type) const {
  return styles.totals.at(static_cast<std::size_t>(type)).count > 0 ||
         std::ranges::count(markers, type, &Marker::type) > 0;
}

unsigned shown_groups(const Look& look) {
  unsigned groups = 0;
  for (unsigned type = 0; type < kBodyTypes; ++type) groups |= look.hidden.at(type) ? 0 : 1U << type;
  return groups;
}

Pose frame_bodies(const Bodies& bodies, const Look& look, Pose from) {
  const std::vector<Vec3> shown = sample_shown(bodies, look).position;
  const Extent extent(shown);
  from.target = extent.centre();
  from.radius = 1.15 * extent.radius(shown.size() <= kFewBodies ? 1 : 0.9);
  return from;
}

DrawingMemory drawing_memory(glm::ivec2 samples, std::size_t host_bytes) {
  constexpr std::size_t kPerBody = 2 * 2 * sizeof(glm::vec3) + 2 * sizeof(render::BodyStyle);
  constexpr std::size_t kPerSample = 110;        // the two pyramids and the picture
  constexpr std::size_t kShaders = 160'000'000;  // mostly what compiling them takes
  return {kPerBody, kPerSample * samples.x * samples.y, kShaders + host_bytes};
}

render::VertexWriter writer_for(const Device& device, bool allow_interop) {
  return {device.kind == DeviceKind::cuda ? std::optional(device.index) : std::nullopt, allow_interop};
}

void warn_of_host_path(const render::BodyBuffers& buffers) {
  if (buffers.path() != render::VertexPath::pinned_host) return;
  tell_user(fmt::format("note: positions go through {}: {}", buffers.path_name(), buffers.path_reason()));
}

}  // namespace virial::app
