#pragma once

#include <imgui.h>

#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <string>

#include "sim/core/units.hpp"

namespace virial::app {

inline float em(float count) { return count * ImGui::GetFontSize(); }

/// Wrapped, and never taken for a format.
void coloured_text(const ImVec4& colour, const std::string& text);
void aside(const std::string& text);
void caption(const char* label, const std::string& unit = {});
void read_out(const char* label, const std::string& value);
/// For the item before.
void tooltip(const std::string& text);
/// Of each of `count` items that fill a row.
float width_in_row(int count);

/// A window without a title that stays where it is put. `pivot` is the place in it that goes to `position`.
void begin_card(const char* name, ImVec2 position, ImVec2 pivot, float width, ImGuiWindowFlags flags = 0,
                float most_height = FLT_MAX);

/// Controls that remember where they were drawn, so that scripts can drive the window.
class Widgets {
 public:
  struct Span {
    double low;
    double high;
    bool logarithmic = false;
    const Units* units = nullptr;  ///< with these, a typed number may have a unit
    Dimension dimension;
  };

  void begin_frame() { places_.clear(); }
  [[nodiscard]] const std::map<std::string, glm::vec2>& places() const { return places_; }
  /// For the item before.
  void remember(const std::string& label);

  /// A width of 0 fits the label. A lit button shows a state that is on.
  bool button(const std::string& label, const std::string& tip, float width = 0, bool lit = false, bool enabled = true);
  bool checkbox(const char* label, bool& value, const std::string& tip = {});

  /// A slider, with the inscription on it, beside a field to type in. Returns the text that was entered.
  std::optional<std::string> slider_and_field(const char* label, const std::string& shown, double& value,
                                              const Span& span, const std::string& tip,
                                              const std::string& inscription = {});
  /// The same for a real number, which changes while it is dragged. A typed one may lie outside the span.
  std::optional<double> number(const char* label, double value, const Span& span, const std::string& tip,
                               const std::string& inscription = {});
  /// With a caption, and kept within the span.
  bool bounded(const char* label, const std::string& unit, double& value, const Span& span, const std::string& tip);
  /// Returns the text when it has been entered.
  std::optional<std::string> field(const std::string& label, const std::string& shown, float width);
  /// The text changes with each key. Returns whether Enter was pressed.
  bool line(const char* label, std::string& text);
  /// Returns whether the text has changed, as it does with each key.
  bool search_field(const char* hint, std::string& text);
  std::optional<double> number_field(const std::string& label, double value, float width, const Span& span);

  bool begin_list(const char* label, const std::string& shown, const std::string& tip);
  bool list_entry(const std::string& label, const std::string& shown, bool selected, bool enabled = true);

  template <class Choice>
  std::optional<Choice> choice(const char* label, Choice now, const std::string& tip, const std::string& shown = {}) {
    const std::optional<std::size_t> chosen =
        one_of(label, names_of(Choice{}), static_cast<std::size_t>(now), tip, shown);
    return chosen ? std::optional(static_cast<Choice>(*chosen)) : std::nullopt;
  }
  std::optional<std::size_t> one_of(const char* label, std::span<const char* const> names, std::size_t now,
                                    const std::string& tip, const std::string& shown = {});

  bool slider_held = false;  ///< the one drawn last
  bool slider_released = false;
  std::string typing_error;

 private:
  std::optional<double> parse(const std::string& label, const std::optional<std::string>& typed, const Span& span);

  std::map<std::string, std::string> typed_;  // of the field that has the keyboard
  std::map<std::string, glm::vec2> places_;
};

}  // namespace virial::app
