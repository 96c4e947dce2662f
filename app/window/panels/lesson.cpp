#include <fmt/format.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "sim/core/spelling.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {

void LessonSliders::draw(UiState& ui, Widgets& widgets) {
  const Description& scene = ui.status.info->description;
  if (read_from_ != ui.status.info || read_with_ != ui.look) {
    read_from_ = ui.status.info;
    Description shown = scene;
    shown.look = read_with_ = ui.look;
    values_.clear();
    for (const Slider& slider : scene.sliders) values_.push_back(number_in(shown, slider.key).value_or(slider.low));
  }
  for (std::size_t i = 0; i < scene.sliders.size(); ++i) {
    const Slider& slider = scene.sliders[i];
    const bool is_live = plain_spelling(slider.key).starts_with("look.");
    const bool changed =
        widgets.bounded(slider.label.c_str(), "", values_[i], {slider.low, slider.high, slider.logarithmic},
                        is_live ? "" : "The scene starts again with it");
    // What starts the run again waits until the slider is let go.
    if (widgets.slider_released || (changed && (is_live || !widgets.slider_held)))
      ui.attempt([&] { ui.set_key({slider.key, fmt::format("{}", values_[i])}); });
  }
}

}  // namespace virial::app
