#include "sim/scene/check_events.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/integrate/suitability.hpp"
#include "sim/scene/components.hpp"

namespace virial {
namespace {

class EventCheck {
 public:
  explicit EventCheck(const Scene& scene) : scene_(scene), physics_(scene.info.physics) {
    for (const auto& [body, name] : scene.bodies.names) names_.push_back(name);
  }

  void take(const Event& event) {
    physics_ = event.physics.over(physics_);
    validate_for(physics_, Device(), 1);
    if (event.edit) take(*event.edit);
    has_new_ids_ = has_new_ids_ || event.add || event.resample;
    if (!event.add) return;
    const Component& part = *event.add;
    if (!part.around.empty()) require_named(part.around);
    if (part.model == Model::body) names_.push_back(shorten_name(part.name));
    if (part.model != Model::file) return;
    const BodyFile file = read_component(part, &scene_.info.units, scene_.info.description);
    for (const auto& [body, name] : file.bodies.names) names_.push_back(name);
  }

 private:
  void take(const BodyEdit& edit) {
    if (edit.body.starts_with("id ") && (has_new_ids_ || find_body(scene_.bodies, edit.body))) return;
    const auto named = require_named(edit.body);
    if (edit.remove) names_.erase(named);
  }

  std::vector<std::string>::iterator require_named(const std::string& text) {
    const auto named = std::ranges::find_if(names_, [&](const std::string& name) { return calls(text, name, ~0ULL); });
    if (named == names_.end()) throw Error(fmt::format("no body is called '{:.64}'", text));
    return named;
  }

  const Scene& scene_;
  Physics physics_;
  std::vector<std::string> names_;
  bool has_new_ids_ = false;
};

}  // namespace

void check_events(Scene& scene) {
  EventCheck check(scene);
  for (const Event& event : scene.info.description.events) {
    try {
      if (scene.info.obstacle.empty()) check.take(event);
    } catch (const Error& fault) {
      scene.info.obstacle = fmt::format("the event at step {} cannot happen: {}", event.step, fault.what());
    }
  }
}

}  // namespace virial
