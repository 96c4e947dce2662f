#include "app/view/appearance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "app/tell_user.hpp"
#include "app/view/colours.hpp"
#include "sim/core/extent.hpp"
#include "sim/core/numbers.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/integrate/simulation.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial::app {
namespace {

constexpr std::size_t kMostMarkers = 256;
constexpr int kMarkedGroup = render::kGroups - 1;

/// Up to some thousands of the shown bodies, or of all if none is shown.
std::vector<std::size_t> sample_shown(const Bodies& bodies, const Look& look) {
  const auto shown = [&](BodyType type) { return look.shows(type); };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(bodies.type, shown));
  const std::size_t stride = ((count > 0 ? count : bodies.size()) / 16'000) | 1U;
  std::vector<std::size_t> sample;
  for (std::size_t i = 0, seen = 0; i < bodies.size(); ++i) {
    if ((count == 0 || shown(bodies.type[i])) && seen++ % stride == 0) sample.push_back(i);
  }
  return sample;
}

bool has_dusty_gas(const Bodies& bodies, bool live_gas) {
  const auto count_of = [&](BodyType type) { return static_cast<std::size_t>(std::ranges::count(bodies.type, type)); };
  return (live_gas && count_of(BodyType::disc) > 0) ||
         2 * count_of(BodyType::gas) < bodies.size() - count_of(BodyType::halo);
}

/// Styles follow from ids, so a body looks the same in every snapshot of a run.
class Stylist {
 public:
  Stylist(const Bodies& bodies, const Appearance& appearance, bool live_gas)
      : bodies_(bodies),
        usual_mass_(appearance.scales.mass),
        small_(small_body_limit(bodies)),
        gas_is_dusty_(appearance.gas_is_dusty),
        live_gas_(live_gas) {
    grains_ = static_cast<double>(std::ranges::count_if(bodies.mass, [&](double mass) { return mass <= small_; }));
    const auto count_of = [&](BodyType type) { return static_cast<double>(std::ranges::count(bodies.type, type)); };
    const double dark = count_of(BodyType::halo);
    luminous_ = std::max(1.0, static_cast<double>(bodies.size()) - dark);
    is_cluster_ = count_of(BodyType::star) > 0.9 * luminous_;
    has_origins_ = bodies.lineage_of(bodies.size() - 1).origin > 0;
  }

  [[nodiscard]] render::BodyStyle style_of(std::size_t body) const {
    const BodyType type = bodies_.type[body];
    Random random(bodies_.id[body]);
    render::BodyStyle style;
    style.group = static_cast<int>(type);
    style.origin = (has_origins_ ? bodies_.lineage[body].origin : static_cast<int>(type) + 4) % render::kOrigins;
    if (bodies_.mass[body] <= small_) return as_grain(style, random);
    style.set_weight(bodies_.mass[body] / usual_mass_);
    double prominence = 1;
    if (type == BodyType::halo) {
      style.tint = kDarkTint;
      return style;
    }
    if (type == BodyType::disc) {
      prominence = style_disc(style, bodies_.lineage_of(body).age, random);
    } else if (type == BodyType::gas) {
      style.tint = random.uniform() < 0.04 ? kNebulaTint : kGasTint;
      style.dust = style.young = gas_is_dusty_ && !live_gas_ ? 1 : 0;
    } else if (type == BodyType::bulge) {
      style.tint = tint_between(kBulgeTints, kGasTint, random.uniform());
      prominence = 0.1;
    } else {
      style.tint = tint_between(kStarTints, kBulgeTints, random.uniform());
      prominence = is_cluster_ ? 12 : 1;
    }
    // The nth brightest star has the same light at any count, so more bodies only add fainter ones.
    constexpr double kMostStars = 150'000;
    const double rank = luminous_ * random.uniform();
    if (rank < kMostStars) style.set_sparkle(prominence * 1e-3 * std::pow(rank + 12, -0.75));
    return style;
  }

 private:
  static std::uint8_t tint_between(Tint first, Tint end, double share) {
    return static_cast<std::uint8_t>(static_cast<int>(first) + static_cast<int>(share * (end - first)));
  }

  /// A few are as bright as faint stars, and many share a fixed amount of light.
  render::BodyStyle as_grain(render::BodyStyle style, Random& random) const {
    style.tint = tint_between(kStarTints, kBulgeTints, random.uniform(0.55, 0.72));
    style.make_grain();
    style.set_sparkle(0.04 / (grains_ + 6000) * std::pow(random.uniform(0.01, 1), -0.4));
    return style;
  }

  double style_disc(render::BodyStyle& style, int age, Random& random) const {
    constexpr int kYoung = Lineage::kOldestYoung;
    const bool is_modelled = age > 0;
    if (!is_modelled) age = 1 + static_cast<int>(255 * random.uniform());
    // Real dust reddens a disc by itself, and no young stars need be painted on.
    if (live_gas_)
      age = age > kYoung  ? kYoung + 1 + (age - kYoung) * 2 / 3
            : is_modelled ? std::max(age, 3 * kYoung / 4)
                          : kYoung + 1;
    if (age > kYoung) {
      style.tint = tint_between(kDiscTints, kStarTints, (age - kYoung - 1.0) / (255 - kYoung));
      return 0.25;
    }
    const double youth = 1 - (age - 1.0) / kYoung;
    const bool is_nebula = youth > 0.55 && youth < 0.8 && random.uniform() < 0.09;
    style.tint = is_nebula ? static_cast<std::uint8_t>(kNebulaTint) : tint_between(kYoungTints, kDiscTints, 1 - youth);
    style.dust = youth > 0.7 ? 1 : 0;
    style.young = style.dust == 0 ? 1 : 0;
    if (!is_modelled) style.set_weight(0.15 * style.weight());  // as a model's young bodies are lighter
    return is_nebula ? 9 : youth > 0.35 ? 4 : 0.7;
  }

  const Bodies& bodies_;
  double usual_mass_;
  double small_;
  double grains_;
  double luminous_;
  bool gas_is_dusty_;
  bool live_gas_;  // takes the place of painted dust and nebulae
  bool is_cluster_;
  bool has_origins_;
};

std::vector<render::BodyStyle> choose_styles(const Bodies& bodies, const Appearance& appearance, bool live_gas) {
  const Stylist stylist(bodies, appearance, live_gas);
  std::vector<render::BodyStyle> styles(bodies.size());
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) { styles[i] = stylist.style_of(i); });
  for (const Marker& marker : appearance.markers) styles[marker.body].group = kMarkedGroup;
  return styles;
}

}  // namespace

std::vector<Marker> choose_markers(const Bodies& bodies) {
  const bool few_holes = std::cmp_less_equal(std::ranges::count(bodies.type, BodyType::black_hole), kMostMarkers);
  const double small = small_body_limit(bodies);
  const bool all = bodies.size() <= (small > 0 ? kFewBodies : kMostMarkers);
  const bool few_large = small > 0 || count_massive(bodies) <= kFewBodies;
  std::vector<Marker> markers;
  auto name = bodies.names.begin();
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    const bool named = name != bodies.names.end() && name->first == i;
    if (named || all || bodies.globes.contains(i) || (few_large && bodies.mass[i] > small) ||
        (few_holes && bodies.type[i] == BodyType::black_hole)) {
      markers.push_back({i, bodies.type[i], bodies.mass[i], named ? name++->second : ""});
    }
  }
  for (Marker& marker : markers)
    marker.globe = bodies.globes.contains(marker.body) ? bodies.globes.at(marker.body) : Globe();
  return markers;
}

Scales fit_scales(const Bodies& bodies, const SceneInfo& info) {
  std::map<int, std::vector<Vec3>> parts;
  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<double> masses;
  for (const std::size_t i : sample_shown(bodies, info.description.look)) {
    parts[bodies.lineage_of(i).origin].push_back(bodies.position[i]);
    positions.push_back(bodies.position[i]);
    velocities.push_back(bodies.velocity[i]);
    if (bodies.mass[i] > 0) masses.push_back(bodies.mass[i]);
  }
  double radius = 0;
  for (const auto& [origin, part] : parts) {
    if (part.size() > kFewBodies) radius = std::hypot(radius, 3.5 * Extent(part).radius(0.5));
  }
  const double box = info.physics.gravity.box;
  if (box > 0) radius = box * std::numbers::inv_sqrtpi;  // so that the unit disc has its face's area
  if (radius == 0) radius = Extent(positions).radius(0.9);

  // A cold start says nothing of the speeds to come, so those of a fall stand in.
  const double fall = std::sqrt(info.physics.gravity.constant * virial::total_mass(bodies) / radius);
  const bool at_rest = std::ranges::count(velocities, velocities[0]) == std::ssize(velocities);
  const double moving = at_rest ? 0 : 1.3 * Extent(velocities).radius(0.9);
  const double speed = moving > 0.4 * fall ? moving : 3 * fall;
  const double shown_unit = info.units.km_per_second().value_or(1);
  std::ranges::sort(masses);
  constexpr double kDustyInSi = 0.033;  // 16 solar masses on a square parsec
  const double mean_column = virial::total_mass(bodies) / (radius * radius);
  return {radius,
          std::isnormal(speed) ? round_to_two_digits(speed * shown_unit) / shown_unit : 1,
          masses.empty() ? 1 : masses[masses.size() / 2],
          box,
          info.units.are_known() ? info.units.for_gas().megayear : 1,
          info.units.are_known() ? kDustyInSi / info.units.size_of({-2, 0, 1}).value_or(1) : 0.01 * mean_column};
}

Appearance::Appearance(const Bodies& bodies, const Scales& fitted, bool live_gas)
    : scales(fitted),
      total_mass(virial::total_mass(bodies)),
      gas_is_dusty(has_dusty_gas(bodies, live_gas)),
      markers(choose_markers(bodies)),
      styles(choose_styles(bodies, *this, live_gas), live_gas) {}

bool Appearance::suits(const Simulation& simulation) const {
  return count() == simulation.size() && has_live_gas() == simulation.physics().gravity.has_gas();
}

std::shared_ptr<const Appearance> appearance_of(const Simulation& simulation, const Scales& scales) {
  return std::make_shared<Appearance>(*simulation.constants(), scales, simulation.physics().gravity.has_gas());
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
  std::vector<Vec3> shown;
  for (const std::size_t i : sample_shown(bodies, look)) shown.push_back(bodies.position[i]);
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
