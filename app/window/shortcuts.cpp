#include "app/window/shortcuts.hpp"

#include <GLFW/glfw3.h>

namespace virial::app {
namespace {

void toggle(UiState& ui, Sheet sheet) { ui.sheet = ui.sheet == sheet ? Sheet::none : sheet; }

void back_out(UiState& ui) {
  if (ui.sheet != Sheet::none) {
    ui.sheet = Sheet::none;
  } else if (ui.armed) {
    ui.armed.reset();
  } else if (ui.outlining) {
    ui.outlining.reset();
  } else if (ui.selected) {
    ui.select(std::nullopt);
  } else {
    ui.interface_hidden = ui.wants_full_screen = false;
    ui.playlist.clear();
  }
}

void next_colouring(UiState& ui) {
  ui.look.colour =
      static_cast<Colouring>((static_cast<std::size_t>(ui.look.colour) + 1) %
                             (ui.status.appearance->has_live_gas() ? names_of(Colouring{}).size()
                                                                   : static_cast<std::size_t>(Colouring::gas_density)));
}

}  // namespace

std::span<const Shortcut> shortcuts() {
  static const std::vector<Shortcut> kShortcuts{
      {"Space", "Pause or play", GLFW_KEY_SPACE, false,
       [](UiState& ui) { ui.simulation.set_paused(!ui.status.paused); }},
      {"Right arrow", "One step", GLFW_KEY_RIGHT, false, [](UiState& ui) { ui.simulation.step_once(); }},
      {"B", "Reverse time", GLFW_KEY_B, false, [](UiState& ui) { ui.reverse_time(); }},
      {"Backspace", "Back to the start", GLFW_KEY_BACKSPACE, false, [](UiState& ui) { ui.reset(); }},
      {"Ctrl Z", "Undo", GLFW_KEY_Z, true, [](UiState& ui) { ui.undo(); }},
      {"Ctrl Y", "Redo", GLFW_KEY_Y, true, [](UiState& ui) { ui.redo(); }},
      {"G", "Scene gallery", GLFW_KEY_G, false, [](UiState& ui) { toggle(ui, Sheet::gallery); }},
      {"Ctrl O", "Open a file", GLFW_KEY_O, true, [](UiState& ui) { toggle(ui, Sheet::picker); }},
      {"Ctrl S", "Save the scene", GLFW_KEY_S, true, [](UiState& ui) { ui.save_scene(); }},
      {"Ctrl R", "Render the film", GLFW_KEY_R, true, [](UiState& ui) { toggle(ui, Sheet::render); }},
      {"T", "The film's tracks", GLFW_KEY_T, false, [](UiState& ui) { ui.shows_tracks = !ui.shows_tracks; }},
      {"P", "Screenshot", GLFW_KEY_P, false, [](UiState& ui) { ui.wants_screenshot = true; }},
      {"R", "Record, or stop", GLFW_KEY_R, false, [](UiState& ui) { ui.wants_recording = !ui.wants_recording; }},
      {"C", "Next colouring", GLFW_KEY_C, false, next_colouring},
      {"H", "Hide the panels", GLFW_KEY_H, false, [](UiState& ui) { ui.interface_hidden = !ui.interface_hidden; }},
      {"F11", "Full screen", GLFW_KEY_F11, false, [](UiState& ui) { ui.wants_full_screen = !ui.wants_full_screen; }},
      {"Page Down", "Next caption or scene", GLFW_KEY_PAGE_DOWN, false, [](UiState& ui) { ui.turn_page(1); }},
      {"Page Up", "The one before", GLFW_KEY_PAGE_UP, false, [](UiState& ui) { ui.turn_page(-1); }},
      {"F1", "This sheet", GLFW_KEY_F1, false, [](UiState& ui) { toggle(ui, Sheet::shortcuts); }},
      {"Drag", "Orbit, or look around"},
      {"Right drag", "Pan (also Shift drag)"},
      {"Wheel", "Zoom"},
      {"Click", "Read and edit a body"},
      {"W A S D Q E", "Fly"},
      {"V", "Orbit or free flight", GLFW_KEY_V, false,
       [](UiState& ui) { ui.director.free_flight = !ui.director.free_flight; }},
      {"F", "Frame all", GLFW_KEY_F, false, [](UiState& ui) { ui.frame_all(); }},
      {"1", "Face-on", GLFW_KEY_1, false, [](UiState& ui) { ui.look_along_spin(false); }},
      {"2", "Edge-on", GLFW_KEY_2, false, [](UiState& ui) { ui.look_along_spin(true); }},
      {"O", "Rotate slowly", GLFW_KEY_O, false,
       [](UiState& ui) { ui.director.auto_rotate = !ui.director.auto_rotate; }},
      {"Home", "The scene's own view", GLFW_KEY_HOME, false, [](UiState& ui) { ui.director.first_view(ui.status); }},
      {"K", "Add a keyframe", GLFW_KEY_K, false,
       [](UiState& ui) { ui.director.add_keyframe(ui.view.instant().seconds); }},
      {"Escape", "Close, cancel or come back", GLFW_KEY_ESCAPE, false, back_out},
  };
  return kShortcuts;
}

void handle_key(UiState& ui, const InputEvents::Press& press) {
  if (press.repeat && press.key != GLFW_KEY_RIGHT) return;
  if (ui.sheet == Sheet::gallery && press.key != GLFW_KEY_ESCAPE && press.key != GLFW_KEY_G && !press.control)
    return ui.gallery_keys.push_back(press.key);
  for (const Shortcut& shortcut : shortcuts()) {
    if (shortcut.key == press.key && shortcut.control == press.control && shortcut.act != nullptr) shortcut.act(ui);
  }
}

}  // namespace virial::app
