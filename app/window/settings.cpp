#include "app/window/settings.hpp"

#include "common/output_file.hpp"
#include "sim/io/toml_fields.hpp"

namespace virial::app {
namespace {

void describe(TomlFields& fields, Settings& settings) {
  fields.version(1);
  fields.whole("window_width", settings.window_size.x, {1, render::kLargestPicture});
  fields.whole("window_height", settings.window_size.y, {1, render::kLargestPicture});
  fields.number("panel_scale", settings.panel_scale, {0.5, 3});
  fields.choice("quality", settings.quality);
  fields.flag("clock", settings.clock);
  fields.flag("scale_bar", settings.scale_bar);
  fields.flag("axes", settings.axes);
  fields.choice("film_format", settings.film_kind);
  fields.flag("record_panel", settings.record_panel);
  fields.text("output_folder", settings.output_folder);
  fields.text("picker_folder", settings.picker_folder);
  fields.whole("timeline_megabytes", settings.timeline_megabytes, {0, 1e7});
  fields.texts("recent", settings.recent);
  fields.texts("playlist", settings.playlist);
}

}  // namespace

std::filesystem::path settings_path() {
  const std::filesystem::path folder = os::settings_folder();
  return folder.empty() ? folder : folder / "settings.toml";
}

Settings load_settings(const std::filesystem::path& path) {
  Settings settings;
  if (std::filesystem::exists(path))
    TomlFields::read_file(path, [&](TomlFields& fields) { describe(fields, settings); });
  return settings;
}

void save_settings(const std::filesystem::path& path, Settings settings) {
  std::filesystem::create_directories(path.parent_path());
  OutputFile file(path);
  file.write(TomlFields::write([&](TomlFields& fields) { describe(fields, settings); }));
  file.commit();
}

}  // namespace virial::app
