#include "sim/scene/description.hpp"

#include <algorithm>

namespace virial {

void Description::choose(const PhysicsChoices& choices) {
  physics = choices.over(physics);
  if (choices[setting::kSoftening]) softening_bodies.reset();
}

Physics Description::physics_after(const Event& event, const Physics& before) const {
  Physics after = event.physics.over(before);
  if (!after.follows_close_orbits() && chosen()[setting::kRelativity] != true &&
      event.physics[setting::kRelativity] != true)
    after.relativity = false;
  return after;
}

double Description::length() const {
  constexpr double kUsualSeconds = 20;
  double seconds = std::max(kUsualSeconds, path.empty() ? 0 : path.back().seconds);
  for (const Caption& caption : captions) seconds = std::max(seconds, caption.to);
  return film.seconds.value_or(seconds);
}

bool Description::has_model() const {
  return std::ranges::any_of(components,
                             [](auto& part) { return part.model != Model::body && part.model != Model::file; });
}

}  // namespace virial
