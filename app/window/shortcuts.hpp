#pragma once

#include <span>

#include "app/window/input_events.hpp"
#include "app/window/ui_state.hpp"

namespace virial::app {

/// One table both acts on keys and fills the shortcut sheet.
struct Shortcut {
  const char* keys;
  const char* effect;
  int key = 0;  ///< 0 for what is handled elsewhere
  bool control = false;
  void (*act)(UiState&) = nullptr;
};

std::span<const Shortcut> shortcuts();

void handle_key(UiState& ui, const InputEvents::Press& press);

}  // namespace virial::app
