#include "app/window/control_panel.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <filesystem>

#include "app/window/smooth_count.hpp"
#include "app/window/theme.hpp"
#include "sim/core/errors.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {
namespace {

constexpr double kMostOnSlider = 2e7;

float em(float count) { return count * ImGui::GetFontSize(); }

void wrapped(const ImVec4& colour, const std::string& text) {
  if (text.empty()) return;
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

void aside(const std::string& text) { wrapped(ImGui::GetStyle().Colors[ImGuiCol_TextDisabled], text); }

void caption(const char* label, const std::string& unit = {}) {
  aside(unit.empty() ? label : fmt::format("{} ({})", label, unit));
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.2F));
}

void read_out(const char* label, const std::string& value) {
  ImGui::TextDisabled("%s", label);
  ImGui::SameLine(em(7));
  ImGui::TextUnformatted(value.c_str());
}

std::string file_name_of(const std::string& source) { return std::filesystem::path(source).filename(); }

}  // namespace

ControlPanel::ControlPanel(SimulationThread& simulation, std::vector<Device> devices)
    : simulation_(simulation), devices_(std::move(devices)), spec_(simulation.status().spec) {
  if (find_built_in_scene(spec_.source) == nullptr) opened_file_ = spec_.source;
}

bool ControlPanel::draw(const RunStatus& status, const ViewStatus& view) {
  if (!status.changing) spec_ = status.spec;
  places_.clear();
  ImGui::SetNextWindowPos({em(0.75F), em(0.75F)});
  ImGui::SetNextWindowSizeConstraints({em(18), 0}, {em(18), std::max(em(4), ImGui::GetIO().DisplaySize.y - em(1.5F))});
  ImGui::Begin("Controls", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::TextColored(kAccent, "V I R I A L");
  if (status.changing) {
    ImGui::SameLine(em(7));
    ImGui::TextDisabled("applying...");
  }
  draw_scene_list(status);
  const bool record_pressed = draw_buttons(status, view.recording);
  for (const std::string& error : {typing_error_, status.error, view.error}) wrapped(kWarning, error);
  aside(view.recording_note);
  ImGui::Separator();
  draw_step_size(status);
  draw_body_count(status);
  draw_device_list(status);
  draw_solver(status);
  draw_softening(status);
  draw_speed(status);
  ImGui::Separator();
  draw_read_outs(status, view);
  ImGui::End();
  return record_pressed;
}

void ControlPanel::draw_scene_list(const RunStatus& status) {
  if (!begin_list("Scene", file_name_of(status.spec.source))) return;
  const auto choose = [&](const std::string& source, std::optional<std::size_t> bodies) {
    // Step size, softening and G belong to a scene's units.
    spec_.physics.dt = spec_.physics.softening = spec_.physics.gravity = std::nullopt;
    spec_.physics.integrator.reset();  // one for few bodies may not suit the next scene
    spec_.source = source;
    spec_.bodies = bodies;
    submit();
  };
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (list_entry(scene.name, scene.name, spec_.source == scene.name)) {
      choose(scene.name, status.info.most_bodies ? std::nullopt : spec_.bodies);
    }
    if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", scene.summary);
  }
  if (!opened_file_.empty() && list_entry("File", file_name_of(opened_file_), spec_.source == opened_file_)) {
    choose(opened_file_, std::nullopt);
  }
  ImGui::EndCombo();
}

bool ControlPanel::draw_buttons(const RunStatus& status, bool recording) {
  const float width = (ImGui::GetContentRegionAvail().x - 3 * ImGui::GetStyle().ItemSpacing.x) / 4;
  const auto button = [&](const char* label, const char* tip) {
    const bool pressed = ImGui::Button(label, {width, em(1.8F)});
    remember(label);
    if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", tip);
    return pressed;
  };
  if (button(status.paused ? "Play" : "Pause", "Space")) simulation_.set_paused(!status.paused);
  ImGui::SameLine();
  if (button("Step", "One step (right arrow)")) simulation_.step_once();
  ImGui::SameLine();
  if (button("Reset", "Back to the start")) simulation_.reset();
  ImGui::SameLine();
  ImGui::PushStyleColor(ImGuiCol_Text, recording ? kWarning : ImGui::GetStyle().Colors[ImGuiCol_Text]);
  const bool pressed = button(recording ? "Stop" : "Record", "Numbered PNG frames, without the panel");
  ImGui::PopStyleColor();
  return pressed;
}

void ControlPanel::draw_step_size(const RunStatus& status) {
  caption("Step size", status.info.time_unit);
  const double usual = std::abs(status.info.physics.dt);
  if (const auto dt = edit_number("Step size", spec_.physics.dt.value_or(status.physics.dt), usual / 100, usual * 30)) {
    spec_.physics.dt = dt;
    submit();
  }
}

void ControlPanel::draw_softening(const RunStatus& status) {
  caption("Softening", status.info.length_unit);
  const double usual = status.info.physics.gravity.softening > 0 ? status.info.physics.gravity.softening
                                                                 : 0.01 * status.cast->appearance->radius;
  const double now = spec_.physics.softening.value_or(status.physics.gravity.softening);
  if (const auto softening = edit_number("Softening", now, usual / 100, usual * 30)) {
    spec_.physics.softening = softening;
    submit();
  }
}

void ControlPanel::draw_body_count(const RunStatus& status) {
  caption("Bodies");
  const double most = status.info.most_bodies ? static_cast<double>(*status.info.most_bodies) : kMostOnSlider;
  const std::size_t count = spec_.bodies.value_or(status.bodies());
  // Each count means new bodies, so the slider acts when it is let go.
  const bool dragging = dragged_count_ > 0;
  double value = dragging ? dragged_count_ : static_cast<double>(count);
  const auto chosen = [&] {
    return value >= most ? static_cast<std::size_t>(most)
                         : std::min(round_count(value), static_cast<std::size_t>(most));
  };
  const auto typed =
      slider_and_field("Bodies", std::to_string(dragging ? chosen() : count), value, most > 1e4 ? 100 : 1, most);
  dragged_count_ = slider_held_ ? value : 0;
  if (!typed && !slider_released_) return;
  try {
    spec_.bodies = typed ? parse_count(trim(*typed)) : chosen();
    submit();
  } catch (const UsageError& error) {
    typing_error_ = error.what();
  }
}

void ControlPanel::draw_device_list(const RunStatus& status) {
  caption("Device");
  const auto title = [](const Device& device) { return fmt::format("{}   {}", device.id, device.name); };
  if (!begin_list("Device", title(status.cast->device))) return;
  for (const Device& device : devices_) {
    const bool current = device.id == status.cast->device.id;
    const std::string shown = device.available() ? title(device) : fmt::format("{}   {}", device.id, device.reason);
    if (list_entry(device.id, shown, current, device.available()) && !current) {
      spec_.device = device.id;
      submit();
    }
  }
  ImGui::EndCombo();
}

void ControlPanel::draw_solver(const RunStatus& status) {
  const auto choose = [&]<class Choice>(const char* label, const std::string& shown, Choice now,
                                        std::optional<Choice>& choice) {
    if (!begin_list(label, shown)) return;
    for (std::size_t i = 0; i < names_of(now).size(); ++i) {
      const auto entry = static_cast<Choice>(i);
      if (!list_entry(name_of(entry), name_of(entry), entry == now)) continue;
      choice = entry;
      submit();
    }
    ImGui::EndCombo();
  };
  const ForceMethod& wanted = status.physics.gravity.method;
  const std::string solver = name_of(status.method.solver);
  ImGui::Columns(2, nullptr, false);
  caption("Solver");
  choose("Solver", wanted.solver == Solver::automatic ? "auto: " + solver : solver, wanted.solver,
         spec_.physics.solver);
  ImGui::NextColumn();
  if (status.method.solver == Solver::fmm) {
    caption("Accuracy");
    choose("Accuracy", name_of(wanted.accuracy), wanted.accuracy, spec_.physics.accuracy);
  } else {
    caption("Precision");
    choose("Precision", name_of(wanted.precision), wanted.precision, spec_.physics.precision);
  }
  ImGui::Columns(1);
  caption("Integrator");
  choose("Integrator", name_of(status.physics.integrator), status.physics.integrator, spec_.physics.integrator);
}

void ControlPanel::draw_speed(const RunStatus& status) {
  caption("Steps per frame");
  const int now = spec_.steps_per_frame.value_or(status.steps_per_frame());
  if (const auto steps = edit_number("Steps per frame", now, 1, 1000)) {
    spec_.steps_per_frame = static_cast<int>(std::clamp<double>(std::round(*steps), 1, kMostStepsPerFrame));
    submit();
  }
}

void ControlPanel::draw_read_outs(const RunStatus& status, const ViewStatus& view) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), em(0.15F)});
  read_out("Time", fmt::format("{:.6g} {}", status.time, status.info.time_unit));
  read_out("Steps/s", status.paused
                          ? "paused"
                          : fmt::format("{:.{}f}", status.steps_per_second, status.steps_per_second < 10 ? 2 : 0));
  read_out("Frames/s", fmt::format("{:.0f}", ImGui::GetIO().Framerate));
  read_out("Energy error", status.energy_error ? fmt::format("{:+.1e}", *status.energy_error) : "measuring...");
  if (view.buffers != nullptr) {
    read_out("Positions via", view.buffers->path_name());
    aside(view.buffers->path_reason());
  }
  for (const std::string& note : status.info.notes) aside(note);
  ImGui::PopStyleVar();
}

std::optional<std::string> ControlPanel::slider_and_field(const char* label, const std::string& shown, double& value,
                                                          double low, double high) {
  ImGui::PushID(label);
  // ImGui's own logarithmic scale cannot reach the small values that physical units need.
  const double least = std::log(low);
  const double most = std::log(high);
  double position = std::log(std::clamp(std::abs(value), low, high));
  ImGui::SetNextItemWidth(-em(6.4F));
  if (ImGui::SliderScalar("##slider", ImGuiDataType_Double, &position, &least, &most, "",
                          ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    value = std::copysign(position >= most ? high : std::exp(position), value);
  }
  slider_held_ = ImGui::IsItemActive();
  slider_released_ = ImGui::IsItemDeactivatedAfterEdit();
  remember(fmt::format("{} slider", label));

  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  std::string& text = typed_.try_emplace(label, shown).first->second;
  ImGui::InputText("##field", &text, ImGuiInputTextFlags_AutoSelectAll);
  auto entered = ImGui::IsItemDeactivatedAfterEdit() && text != shown ? std::optional(text) : std::nullopt;
  if (!ImGui::IsItemActive()) text = shown;
  remember(label);
  ImGui::PopID();
  return entered;
}

std::optional<double> ControlPanel::edit_number(const char* label, double value, double low, double high) {
  double dragged = value;
  if (const auto typed = slider_and_field(label, fmt::format("{:g}", value), dragged, low, high)) {
    const std::optional<Number> number = parse_number(trim(*typed));
    if (number && is_finite(number->value)) return number->value;
    typing_error_ = fmt::format("{}: '{}' is not a number", label, *typed);
  }
  if (dragged == value) return std::nullopt;
  return std::stod(fmt::format("{:.1e}", dragged));
}

bool ControlPanel::begin_list(const char* label, const std::string& shown) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool open = ImGui::BeginCombo(fmt::format("##{}", label).c_str(), shown.c_str());
  if (!open) remember(label);
  return open;
}

bool ControlPanel::list_entry(const std::string& label, const std::string& shown, bool selected, bool enabled) {
  const bool chosen = ImGui::Selectable(fmt::format("{}##{}", shown, label).c_str(), selected,
                                        enabled ? 0 : ImGuiSelectableFlags_Disabled);
  remember(label);
  return chosen;
}

void ControlPanel::remember(const std::string& label) {
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  if (ImGui::IsItemVisible()) places_[label] = glm::vec2(low.x + high.x, low.y + high.y) / 2.0F;
}

std::optional<glm::vec2> ControlPanel::find(const std::string& label) const {
  const auto found = places_.find(label);
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

void ControlPanel::submit() {
  typing_error_.clear();
  simulation_.submit(spec_);
}

}  // namespace virial::app
