#include "app/view/styles.hpp"

#include <algorithm>

#include "app/view/colours.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/core/shares.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial::app {
namespace {

/// Styles follow from ids, so a body looks the same in every snapshot of a run.
class Stylist {
 public:
  Stylist(const Bodies& bodies, const Appearance& appearance, bool live_gas)
      : usual_mass_(appearance.scales.mass),
        solar_mass_(appearance.scales.solar_mass),
        are_planetesimals_(appearance.scales.are_planetesimals),
        small_(small_body_limit(bodies)),
        gas_is_dusty_(appearance.gas_is_dusty),
        is_rock_(appearance.is_rock),
        live_gas_(live_gas),
        is_between_galaxies_(live_gas && appearance.scales.cosmos.hubble > 0) {
    grains_ = static_cast<double>(global_count_where(bodies, [&](std::size_t i) { return bodies.mass[i] <= small_; }));
    luminous_ = std::max(1.0, static_cast<double>(bodies.whole_size() - global_count_of(bodies, BodyType::halo)));
    is_cluster_ = static_cast<double>(global_count_of(bodies, BodyType::star)) > 0.9 * luminous_;
    has_origins_ = global_last_origin(bodies) > 0;
    if (solar_mass_ == 0 && !are_planetesimals_) return;
    const double sun = are_planetesimals_ ? std::ranges::max(bodies.mass) : HUGE_VAL;
    for (const double mass : bodies.mass) all_light_ += mass < sun ? light_of(mass) : 0;
  }

  [[nodiscard]] render::BodyStyle style_of(const Bodies& bodies, std::size_t body) const {
    const BodyType type = bodies.type[body];
    Random random(bodies.id[body]);
    render::BodyStyle style;
    style.group = static_cast<int>(type);
    style.origin = (has_origins_ ? bodies.lineage[body].origin : static_cast<int>(type) + 4) % render::kOrigins;
    if (all_light_ > 0 && bodies.mass[body] > 0 && type == BodyType::star) return by_mass(style, bodies.mass[body]);
    if (is_rock_ && type == BodyType::gas) return as_rock(style, bodies, body);
    if (bodies.mass[body] <= small_) return as_grain(style, random);
    style.set_weight(bodies.mass[body] / usual_mass_);
    double prominence = 1;
    if (type == BodyType::halo) {
      style.tint = kDarkTint;
      return style;
    }
    if (type == BodyType::disc) {
      prominence = style_disc(style, bodies.lineage_of(body).age, random);
    } else if (type == BodyType::gas && is_between_galaxies_) {
      style.tint = kDarkTint;  // a haze, in which only the stars that it makes shine
      return style;
    } else if (type == BodyType::gas) {
      style.tint = random.uniform() < 0.04 ? kNebulaTint : kGasTint;
      style.dust = style.young = gas_is_dusty_ && !live_gas_ ? 1 : 0;
    } else if (type == BodyType::bulge) {
      style.tint = tint_between(kBulgeTints, kPaintTints, random.uniform());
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

  /// A star's luminosity goes as about the power 3.5 of its mass, which a picture must stretch to show them all.
  [[nodiscard]] double light_of(double mass) const {
    return std::pow(mass / usual_mass_, are_planetesimals_ ? 1 : 1.3);
  }

  /// Stars take the colours of the main sequence, and planetesimals glow hotter as they grow.
  [[nodiscard]] render::BodyStyle by_mass(render::BodyStyle style, double mass) const {
    const double coolness =
        are_planetesimals_ ? 0.8 - 0.12 * std::log(mass / usual_mass_) : 0.48 - 0.22 * std::log(mass / solar_mass_);
    style.tint = tint_between(kStarTints, kBulgeTints, std::clamp(coolness, 0.0, 0.999));
    style.make_grain();
    style.set_sparkle(std::min(0.02, (are_planetesimals_ ? 0.03 : 0.14) * light_of(mass) / all_light_));
    return style;
  }

  /// The tint is as shaders/rock.glsl reads it.
  [[nodiscard]] render::BodyStyle as_rock(render::BodyStyle style, const Bodies& bodies, std::size_t body) const {
    const Materials materials(bodies);
    const int terrain = bodies.lineage_of(body).age > 0 ? bodies.lineage_of(body).age / 4 : 32;
    style.tint = materials.is(body, Material::ideal_gas) ? 192
                                                         : terrain + (materials.is(body, Material::iron)  ? 0
                                                                      : materials.is(body, Material::ice) ? 128
                                                                                                          : 64);
    style.set_weight(bodies.mass[body] / usual_mass_);
    return style;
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
      age = age > kYoung  ? kYoung + 1 + (age - kYoung) * (age - kYoung) * 6 / (7 * (255 - kYoung))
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

  double usual_mass_;
  double solar_mass_;
  bool are_planetesimals_;
  double small_;
  double grains_;
  double luminous_;
  double all_light_ = 0;  // of stars or planetesimals that shine by their mass
  bool gas_is_dusty_;
  bool is_rock_;
  bool live_gas_;  // takes the place of painted dust and nebulae
  bool is_between_galaxies_;
  bool is_cluster_;
  bool has_origins_;
};

}  // namespace

std::vector<render::BodyStyle> choose_styles(const Bodies& bodies, Appearance& appearance, bool live_gas) {
  const Stylist stylist(bodies, appearance, live_gas);
  std::vector<render::BodyStyle> styles(bodies.size());
  std::vector<std::uint32_t> places(appearance.markers.size());
  std::ranges::transform(appearance.markers, places.begin(), &Marker::body);
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    styles[i] = stylist.style_of(bodies, i);
    if (std::ranges::binary_search(places, bodies.place_of(i))) styles[i].group = kUnseenGroup;
  });
  const Bodies marked = gather_places(bodies, places);
  for (std::size_t i = 0; i < places.size(); ++i) appearance.markers[i].tint = stylist.style_of(marked, i).tint;
  return styles;
}

void restyle(render::BodyStyle& style, const PartLook& look) {
  if (look.hide) style.group = kUnseenGroup;
  if (look.colour) {
    style.origin = static_cast<std::uint8_t>(*look.colour);
    style.tint = kPaintTints + style.origin;
    style.dust = style.young = 0;
  }
  style.brighten(look.brightness);
}

}  // namespace virial::app
