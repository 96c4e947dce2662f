#include "sim/modules/relativity/relativity.hpp"

#include "common/errors.hpp"
#include "sim/modules/relativity/settings.hpp"

namespace virial {
namespace {

class RelativityModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return physics.relativity; }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override { return {&setting::kRelativity}; }
  [[nodiscard]] bool works_on_host() const override { return true; }
  void check(const Physics& physics) const override {
    if (physics.gravity.physical_units.light_speed == 0)
      throw Error(
          "relativity needs known units of length and time, for the speed of light; name them in a scene's [units]");
  }
};

}  // namespace

std::shared_ptr<const Module> relativity_module() { return std::make_shared<RelativityModule>(); }

// Einstein's precession, and Peters's (1964) rates. The true anomaly stays.
bool PostNewtonian::average_over(double dt, Vec3& offset, Vec3& velocity) const {
  constexpr double kMostChange = 1e-3;
  const double distance = std::sqrt(dot(offset, offset));
  const Vec3 direction = offset / distance;
  const Vec3 spin = cross(offset, velocity);
  const double length = gm * per_c * per_c;
  double latus = dot(spin, spin) / gm;
  if (latus < last_stable_orbit()) return false;
  const Vec3 ahead = cross(spin, direction) / std::sqrt(gm * latus);
  double cosine = latus / distance - 1;  // both times the eccentricity
  double sine = dot(direction, velocity) * std::sqrt(latus / gm);
  double narrowness = latus * (2 / distance - dot(velocity, velocity) / gm);  // 1 - e^2, with its digits
  double turn = 0;
  for (double left = dt; left != 0;) {
    if (latus < last_stable_orbit()) return false;
    const double e2 = cosine * cosine + sine * sine;
    const double axis = latus / narrowness;
    const double decay =
        ratio * std::pow(length / axis, 3) / (axis * per_c * narrowness * narrowness * std::sqrt(narrowness));
    const double of_latus = 64.0 / 5 * decay * (1 + 7.0 / 8 * e2);
    const double of_eccentricity = 304.0 / 15 * decay * (1 + 121.0 / 304 * e2);
    const double most = kMostChange * narrowness / of_eccentricity;
    const double step = std::clamp(left, -most, most);
    turn += 3 * length / latus * std::sqrt(gm / axis) / axis * step;
    const double loss = of_eccentricity * step;
    latus *= 1 - of_latus * step;
    narrowness += e2 * loss * (2 - loss);
    cosine *= 1 - loss;
    sine *= 1 - loss;
    left -= step;
    if (narrowness <= 0) break;  // backward in time
  }
  const Vec3 outward = std::cos(turn) * direction + std::sin(turn) * ahead;
  const Vec3 onward = std::cos(turn) * ahead - std::sin(turn) * direction;
  offset = latus / (1 + cosine) * outward;
  velocity = std::sqrt(gm / latus) * (sine * outward + (1 + cosine) * onward);
  return true;
}

}  // namespace virial
