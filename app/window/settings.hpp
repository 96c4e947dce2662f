#pragma once

#include <filesystem>
#include <glm/glm.hpp>
#include <string>
#include <vector>

#include "render/film/video.hpp"

namespace virial::app {

enum class Quality : std::uint8_t { automatic, half, full };

constexpr auto names_of(Quality /*tag*/) { return std::array{"auto", "half", "full"}; }

/// What the window remembers between launches.
struct Settings {
  glm::ivec2 window_size{1280, 720};
  double panel_scale = 1;
  Quality quality = Quality::automatic;
  bool clock = true;
  bool scale_bar = true;
  bool axes = false;
  render::FilmKind film_kind = render::FilmKind::mp4;
  bool record_panel = false;
  std::string output_folder;  ///< empty for the current one
  std::string picker_folder;
  int timeline_megabytes = 2000;
  std::vector<std::string> recent;  ///< files, the latest first
  std::vector<std::string> playlist;

  bool operator==(const Settings&) const = default;
};

/// In the XDG config folder; empty if there is no home.
std::filesystem::path settings_path();

/// The defaults if there is no such file. Throws for a damaged one.
Settings load_settings(const std::filesystem::path& path);
void save_settings(const std::filesystem::path& path, Settings settings);

}  // namespace virial::app
