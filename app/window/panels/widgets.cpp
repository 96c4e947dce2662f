#include "app/window/panels/widgets.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "common/errors.hpp"
#include "sim/core/numbers.hpp"
#include "sim/core/vec3.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {

void coloured_text(const ImVec4& colour, const std::string& text) {
  if (text.empty()) return;
  ImGuiLayer::need_letters(text);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

void aside(const std::string& text) { coloured_text(ImGui::GetStyle().Colors[ImGuiCol_TextDisabled], text); }

void caption(const char* label, const std::string& unit) {
  aside(unit.empty() ? label : fmt::format("{} ({})", label, unit));
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
}

void read_out(const char* label, const std::string& value) {
  const float left = ImGui::GetCursorPosX();
  ImGui::TextDisabled("%s", label);
  ImGui::SameLine();
  ImGui::SetCursorPosX(left + em(6));
  ImGuiLayer::need_letters(value);
  ImGui::TextUnformatted(value.c_str());
}

void tooltip(const std::string& text) {
  if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(em(19));
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

float width_in_row(int count) {
  const auto items = static_cast<float>(count);
  return (ImGui::GetContentRegionAvail().x - (items - 1) * ImGui::GetStyle().ItemSpacing.x) / items;
}

void begin_card(const char* name, ImVec2 position, ImVec2 pivot, float width, ImGuiWindowFlags flags,
                float most_height) {
  ImGui::SetNextWindowPos(position, ImGuiCond_Always, pivot);
  ImGui::SetNextWindowSizeConstraints(
      {width, 0},
      {width > 0 ? width : FLT_MAX, std::max(em(4), std::min(most_height, ImGui::GetIO().DisplaySize.y - em(1.5F)))});
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
}

void Widgets::remember(const std::string& label) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  if (ImGui::IsItemVisible()) places_[label] = glm::vec2(low.x + high.x, low.y + high.y) / 2.0F;
}

bool Widgets::button(const std::string& label, const std::string& tip, float width, bool lit, bool enabled) {
  ImGuiLayer::need_letters(label);
  ImGui::BeginDisabled(!enabled);
  ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetStyle().Colors[lit ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
  const bool pressed = ImGui::Button(label.c_str(), {width, 0});
  ImGui::PopStyleColor();
  ImGui::EndDisabled();
  remember(label);
  tooltip(tip);
  return pressed;
}

bool Widgets::checkbox(const char* label, bool& value, const std::string& tip) {
  const bool changed = ImGui::Checkbox(label, &value);
  remember(label);
  tooltip(tip);
  return changed;
}

std::optional<std::string> Widgets::field(const std::string& label, const std::string& shown, float width) {
  ImGui::SetNextItemWidth(width);
  const auto unfinished = typed_.extract(label);
  std::string text = unfinished ? unfinished.mapped() : shown;
  ImGui::InputText(fmt::format("##{} field", label).c_str(), &text, ImGuiInputTextFlags_AutoSelectAll);
  auto entered = ImGui::IsItemDeactivatedAfterEdit() && text != shown ? std::optional(text) : std::nullopt;
  if (ImGui::IsItemActive()) typed_[label] = text;
  ImGuiLayer::need_letters(text);
  remember(label);
  return entered;
}

std::optional<double> Widgets::parse(const std::string& label, const std::optional<std::string>& typed,
                                     const Span& span) {
  if (!typed) return std::nullopt;
  const std::optional<Number> number = parse_number(trim(*typed));
  if (number && is_finite(number->value)) return number->value;
  try {
    const std::optional<Amount> amount = span.units != nullptr ? parse_amount(*typed) : std::nullopt;
    if (amount && parse_unit(amount->unit)) return span.units->convert(*amount, span.dimension);
    typing_error = fmt::format("{}: '{}' is not a number", label, *typed);
  } catch (const UsageError& error) {
    typing_error = fmt::format("{}: {}", label, error.what());
  }
  return std::nullopt;
}

bool Widgets::line(const char* label, std::string& text) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool is_entered = ImGui::InputText(fmt::format("##{}", label).c_str(), &text,
                                           ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_EnterReturnsTrue);
  ImGuiLayer::need_letters(text);
  remember(label);
  return is_entered;
}

bool Widgets::search_field(const char* hint, std::string& text) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool has_changed = ImGui::InputTextWithHint(fmt::format("##{}", hint).c_str(), hint, &text);
  remember(hint);
  return has_changed;
}

std::optional<double> Widgets::number_field(const std::string& label, double value, float width, const Span& span) {
  return parse(label, field(label, fmt::format("{:g}", value), width), span);
}

std::optional<std::string> Widgets::slider_and_field(const char* label, const std::string& shown, double& value,
                                                     const Span& span, const std::string& tip,
                                                     const std::string& inscription) {
  // ImGui's own logarithmic scale cannot reach the small values that physical units need.
  const auto place_of = [&](double x) {
    const double place = span.logarithmic ? std::log(std::abs(x) / span.low) / std::log(span.high / span.low)
                                          : (x - span.low) / (span.high - span.low);
    return place > 0 ? static_cast<float>(std::min(place, 1.0)) : 0;
  };
  float place = place_of(value);
  ImGui::SetNextItemWidth(-em(6.2F));
  if (ImGui::SliderFloat(fmt::format("##{} slider", label).c_str(), &place, 0, 1, "",
                         ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    value = span.logarithmic
                ? std::copysign(place >= 1 ? span.high : span.low * std::pow(span.high / span.low, place), value)
                : std::lerp(span.low, span.high, place);
  }
  const ImVec2 corner = ImGui::GetItemRectMin();
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  ImGui::GetWindowDrawList()->AddText({corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                                      inscription.c_str());
  slider_held = ImGui::IsItemActive();
  slider_released = ImGui::IsItemDeactivatedAfterEdit();
  remember(fmt::format("{} slider", label));
  tooltip(tip);
  ImGui::SameLine();
  return field(label, shown, -FLT_MIN);
}

std::optional<double> Widgets::number(const char* label, double value, const Span& span, const std::string& tip,
                                      const std::string& inscription) {
  double dragged = value;
  if (const auto typed =
          parse(label, slider_and_field(label, fmt::format("{:g}", value), dragged, span, tip, inscription), span))
    return typed;
  if (dragged == value) return std::nullopt;
  if (span.logarithmic) return std::copysign(round_to_two_digits(std::abs(dragged)), dragged);
  const double notch = round_down((span.high - span.low) / 100);
  return std::round(dragged / notch) * notch;
}

bool Widgets::bounded(const char* label, const std::string& unit, double& value, const Span& span,
                      const std::string& tip) {
  caption(label, unit);
  const std::optional<double> changed = number(label, value, span, tip);
  if (changed) value = std::clamp(*changed, span.low, span.high);
  return changed.has_value();
}

bool Widgets::begin_list(const char* label, const std::string& shown, const std::string& tip) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::BeginCombo(fmt::format("##{}", label).c_str(), shown.c_str())) return true;
  remember(label);
  tooltip(tip);
  return false;
}

std::optional<std::size_t> Widgets::one_of(const char* label, std::span<const char* const> names, std::size_t now,
                                           const std::string& tip, const std::string& shown) {
  caption(label);
  if (!begin_list(label, shown.empty() ? names[now] : shown, tip)) return std::nullopt;
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (list_entry(names[i], names[i], i == now)) chosen = i;
  }
  ImGui::EndCombo();
  return chosen;
}

bool Widgets::list_entry(const std::string& label, const std::string& shown, bool selected, bool enabled) {
  ImGuiLayer::need_letters(shown);
  const bool chosen = ImGui::Selectable(fmt::format("{}##{}", shown, label).c_str(), selected,
                                        enabled ? 0 : ImGuiSelectableFlags_Disabled);
  remember(label);
  return chosen;
}

}  // namespace virial::app
