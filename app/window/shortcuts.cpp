#include "app/window/shortcuts.hpp"

#include <GLFW/glfw3.h>

namespace virial::app {
namespace {

void toggle(Desk& desk, Sheet sheet) { desk.sheet = desk.sheet == sheet ? Sheet::none : sheet; }

void back_out(Desk& desk) {
  if (desk.sheet != Sheet::none) {
    desk.sheet = Sheet::none;
  } else if (desk.armed) {
    desk.armed.reset();
  } else if (desk.selected) {
    desk.select(std::nullopt);
  } else {
    desk.interface_hidden = desk.wants_full_screen = false;
  }
}

void next_colouring(Desk& desk) {
  desk.look.colour =
      static_cast<Colouring>((static_cast<std::size_t>(desk.look.colour) + 1) % names_of(Colouring{}).size());
}

}  // namespace

std::span<const Shortcut> shortcuts() {
  static const std::vector<Shortcut> kShortcuts{
      {"Space", "Pause or play", GLFW_KEY_SPACE, false,
       [](Desk& desk) { desk.simulation.set_paused(!desk.status.paused); }},
      {"Right arrow", "One step", GLFW_KEY_RIGHT, false, [](Desk& desk) { desk.simulation.step_once(); }},
      {"B", "Reverse time", GLFW_KEY_B, false, [](Desk& desk) { desk.reverse_time(); }},
      {"Backspace", "Back to the start", GLFW_KEY_BACKSPACE, false, [](Desk& desk) { desk.simulation.reset(); }},
      {"Ctrl Z", "Undo a throw or restart", GLFW_KEY_Z, true, [](Desk& desk) { desk.undo(); }},
      {"G", "Scene gallery", GLFW_KEY_G, false, [](Desk& desk) { toggle(desk, Sheet::gallery); }},
      {"Ctrl O", "Open a file", GLFW_KEY_O, true, [](Desk& desk) { toggle(desk, Sheet::picker); }},
      {"Ctrl S", "Save the scene", GLFW_KEY_S, true, [](Desk& desk) { desk.save_scene(); }},
      {"P", "Screenshot", GLFW_KEY_P, false, [](Desk& desk) { desk.wants_screenshot = true; }},
      {"R", "Record, or stop", GLFW_KEY_R, false, [](Desk& desk) { desk.wants_recording = !desk.wants_recording; }},
      {"C", "Next colouring", GLFW_KEY_C, false, next_colouring},
      {"H", "Hide the panels", GLFW_KEY_H, false, [](Desk& desk) { desk.interface_hidden = !desk.interface_hidden; }},
      {"F11", "Full screen", GLFW_KEY_F11, false, [](Desk& desk) { desk.wants_full_screen = !desk.wants_full_screen; }},
      {"F1", "This sheet", GLFW_KEY_F1, false, [](Desk& desk) { toggle(desk, Sheet::shortcuts); }},
      {"Drag", "Orbit, or look around"},
      {"Right drag", "Pan (also Shift drag)"},
      {"Wheel", "Zoom"},
      {"Click", "Read a body"},
      {"W A S D Q E", "Fly"},
      {"V", "Orbit or free flight", GLFW_KEY_V, false,
       [](Desk& desk) { desk.director.free_flight = !desk.director.free_flight; }},
      {"F", "Frame all", GLFW_KEY_F, false, [](Desk& desk) { desk.frame_all(); }},
      {"1", "Face-on", GLFW_KEY_1, false, [](Desk& desk) { desk.look_along_spin(false); }},
      {"2", "Edge-on", GLFW_KEY_2, false, [](Desk& desk) { desk.look_along_spin(true); }},
      {"O", "Rotate slowly", GLFW_KEY_O, false,
       [](Desk& desk) { desk.director.auto_rotate = !desk.director.auto_rotate; }},
      {"Home", "The scene's own view", GLFW_KEY_HOME, false, [](Desk& desk) { desk.director.first_view(desk.status); }},
      {"K", "Add a keyframe", GLFW_KEY_K, false,
       [](Desk& desk) { desk.director.add_keyframe(desk.stage.instant().seconds); }},
      {"Escape", "Close, cancel or come back", GLFW_KEY_ESCAPE, false, back_out},
  };
  return kShortcuts;
}

void handle_key(Desk& desk, const InputEvents::Press& press) {
  if (press.repeat && press.key != GLFW_KEY_RIGHT) return;
  for (const Shortcut& shortcut : shortcuts()) {
    if (shortcut.key == press.key && shortcut.control == press.control && shortcut.act != nullptr) shortcut.act(desk);
  }
}

}  // namespace virial::app
