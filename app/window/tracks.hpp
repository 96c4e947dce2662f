// The film's keys, as the timeline shows and changes them. All times are on the scene's clock.
#pragma once

#include "app/window/ui_state.hpp"

namespace virial::app {

enum class Track : std::uint8_t { camera, pace, look, captions, events };

constexpr auto names_of(Track /*tag*/) { return std::array{"Camera", "Pace", "Look", "Captions", "Events"}; }

struct TrackKey {
  double from = 0;
  double to = 0;  ///< later only for a caption
  std::string label;
  std::string table;  ///< its keys in the scene begin so; empty if it has none to edit
};

std::vector<TrackKey> keys_on(const UiState& ui, Track track);
/// At the present moment. These two return where the key is on its track.
std::size_t add_key(UiState& ui, Track track);
std::size_t move_key(UiState& ui, Track track, std::size_t key, double from, double to);
void delete_key(UiState& ui, Track track, std::size_t key);

}  // namespace virial::app
