#pragma once

#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/simulation_thread.hpp"

namespace virial::app {

/// What the panel shows besides the run.
struct ViewStatus {
  const render::BodyBuffers* buffers = nullptr;
  bool recording = false;
  std::string recording_note;
  std::string error;
};

class ControlPanel {
 public:
  ControlPanel(SimulationThread& simulation, std::vector<Device> devices);

  /// Sends the user's changes to the simulation. Returns whether the record button was pressed.
  bool draw(const RunStatus& status, const ViewStatus& view);

  /// The middle of a control or list entry, by its label, if the last frame drew it. For driving the window by script.
  [[nodiscard]] std::optional<glm::vec2> find(const std::string& label) const;

 private:
  void draw_scene_list(const RunStatus& status);
  bool draw_buttons(const RunStatus& status, bool recording);
  void draw_step_size(const RunStatus& status);
  void draw_body_count(const RunStatus& status);
  void draw_device_list(const RunStatus& status);
  void draw_solver(const RunStatus& status);
  void draw_softening(const RunStatus& status);
  void draw_speed(const RunStatus& status);
  static void draw_read_outs(const RunStatus& status, const ViewStatus& view);

  /// A logarithmic slider beside a field to type in. Returns the text that was entered.
  std::optional<std::string> slider_and_field(const char* label, const std::string& shown, double& value, double low,
                                              double high);
  /// The same for a real number, which takes effect while it is dragged.
  std::optional<double> edit_number(const char* label, double value, double low, double high);
  bool begin_list(const char* label, const std::string& shown);
  bool list_entry(const std::string& label, const std::string& shown, bool selected, bool enabled = true);
  void remember(const std::string& label);
  void submit();

  SimulationThread& simulation_;
  std::vector<Device> devices_;
  std::string opened_file_;  // stays in the scene list after the user leaves it
  RunSpec spec_;             // ahead of the run's while a change is on its way
  double dragged_count_ = 0;
  bool slider_released_ = false;
  bool slider_held_ = false;
  std::string typing_error_;
  std::map<std::string, std::string> typed_;
  std::map<std::string, glm::vec2> places_;
};

}  // namespace virial::app
