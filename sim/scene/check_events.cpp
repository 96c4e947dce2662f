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
    if (scene.info.description.events.empty()) return;
    for (const auto& [body, name] : scene.bodies.names) names_.push_back(name);
  }

  /// After all events.
  void check_names() const {
    const Description& scene = scene_.info.description;
    for (const Part& part : scene_.info.physics.gravity.weightless) require_part(part);
    if (const std::optional<Part> part = parse_part(scene.follow)) {
      require_part(*part);
    } else if (scene.follow != "centre" && scene.follow != "core") {
      require_ever(scene.follow);
    }
    check_look(scene.look);
    for (const Cue& cue : scene.cues) check_look(cue.look);
    for (const Event& event : scene.events) {
      if (event.look) check_look(*event.look);
      for (const Part& part : event.physics[setting::kWeightless].value_or(std::vector<Part>())) require_part(part);
    }
  }

  void take(const Event& event) {
    physics_ = scene_.info.description.physics_after(event, physics_);
    validate_for(physics_, Device(), 1);
    if (event.edit) take(*event.edit);
    has_new_ids_ = has_new_ids_ || event.add || event.resample;
    if (!event.add) return;
    ++components_;
    const Component& part = *event.add;
    for (const std::string& name : part.around) require_named(name);
    if (part.model == Model::body) ever_named_.push_back(names_.emplace_back(shorten_name(part.name)));
    if (part.model != Model::file) return;
    const BodyFile file = read_component(part, &scene_.info.units, scene_.info.description, {});
    for (const auto& [body, name] : file.bodies.names) ever_named_.push_back(names_.emplace_back(name));
  }

 private:
  void check_look(const Look& look) const {
    require_ever(look.centre_on);
    require_ever(look.turn_with);
    for (const PartLook& part : look.parts) require_part(part.of);
  }

  void require_part(const Part& part) const {
    if (part.origin >= components_)
      throw Error(fmt::format("there is no part '{}': the last component is {}", part.text(), components_));
  }

  void require_ever(const std::string& text) const {
    const auto is_called = [&](const std::string& name) { return calls(text, name, ~0ULL); };
    if (text.empty() || std::ranges::any_of(ever_named_, is_called) || (has_new_ids_ && text.starts_with("id ")) ||
        find_body(scene_.bodies, text))
      return;
    throw Error(fmt::format("the camera cannot go with '{:.64}': no body is called that", text));
  }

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
  std::vector<std::string> ever_named_;  // besides the bodies at the start
  int components_ =
      std::max(global_last_origin(scene_.bodies) + 1, static_cast<int>(scene_.info.description.components.size()));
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
  try {
    if (scene.info.obstacle.empty()) check.check_names();
  } catch (const Error& fault) {
    // A run may since have lost the body.
    (scene.info.is_resumed ? scene.info.notes.emplace_back() : scene.info.obstacle) = fault.what();
  }
}

}  // namespace virial
