// Bodies that the user draws a line round, and gives a colour.
#include <fmt/format.h>

#include <algorithm>

#include "app/window/ui_state.hpp"
#include "common/errors.hpp"
#include "sim/core/periodic.hpp"

namespace virial::app {
namespace {

bool encloses(std::span<const glm::vec2> polygon, glm::vec2 point) {
  bool is_inside = false;
  glm::vec2 from = polygon.back();
  for (const glm::vec2 to : polygon) {
    if ((from.y > point.y) != (to.y > point.y) &&
        point.x < std::lerp(from.x, to.x, (point.y - from.y) / (to.y - from.y)))
      is_inside = !is_inside;
    from = to;
  }
  return is_inside;
}

std::vector<std::uint64_t> ids_within(const Bodies& bodies, const Lens& lens, const Look& look, double box,
                                      std::span<const glm::vec2> polygon) {
  glm::vec2 low = polygon.front();
  glm::vec2 high = low;
  for (const glm::vec2 corner : polygon) {
    low = glm::min(low, corner);
    high = glm::max(high, corner);
  }
  const Vec3 middle = look.endless ? lens.target() : Vec3{box, box, box} / 2;
  std::vector<std::uint64_t> ids;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 place = box > 0 ? middle + nearest_image(bodies.position[i] - middle, box) : bodies.position[i];
    if (!look.shows(bodies.type[i]) || (box > 0 && std::abs(place.z - middle.z) > look.slab * box / 2)) continue;
    const glm::vec2 seen = lens.project(place).value_or(glm::vec3(low - 1.0F, 0));
    if (seen == glm::clamp(seen, low, high) && encloses(polygon, seen)) ids.push_back(bodies.id[i]);
  }
  if (ids.empty()) throw Error("there are no bodies within that line");
  if (ids.size() > kMostTagged)
    throw Error(fmt::format("that is {} bodies, and a tag holds {} at most", ids.size(), kMostTagged));
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

void UiState::tag(const Lens& lens, const std::vector<glm::vec2>& polygon) {
  auto task = std::make_shared<std::packaged_task<std::vector<std::uint64_t>(Simulation&)>>(
      [lens, polygon, shown = look](Simulation& run) {
        return ids_within(run.bodies(), lens, shown, run.physics().gravity.box, polygon);
      });
  tagging_ = task->get_future();
  simulation.post([task](LiveRun& run) {
    (*task)(run.simulation());
    return std::filesystem::path();
  });
}

// A tag is for all times, so that its bodies can be followed back.
void UiState::collect_tags() {
  if (!tagging_.valid() || tagging_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  attempt([&] {
    constexpr std::array kPaints{Paint::green, Paint::pink, Paint::cyan, Paint::red, Paint::yellow, Paint::violet};
    const auto earlier = static_cast<std::size_t>(
        std::ranges::count_if(look.parts, [](const PartLook& part) { return part.tagged.has_value(); }));
    const PartLook tagged{.colour = kPaints.at(earlier % kPaints.size()),
                          .brightness = 1,
                          .tagged = IdSet{std::make_shared<std::vector<std::uint64_t>>(tagging_.get())}};
    const auto add = [&](Look& some) {
      some.parts.push_back(tagged);
      if (some.colour > Colouring::origin) some.colour = Colouring::population;
    };
    add(staging.look);
    for (Cue& cue : staging.cues) add(cue.look);
    follow_cues();
  });
}

}  // namespace virial::app
