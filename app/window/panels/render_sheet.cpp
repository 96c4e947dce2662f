#include <fmt/format.h>

#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "app/window/panels/panels.hpp"
#include "render/film/ffmpeg.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {
namespace {

struct Preset {
  const char* name;
  glm::ivec2 size;
  bool is_dome = false;
  bool is_sphere = false;
};

constexpr std::array<Preset, 6> kPresets{{{"Draft", {640, 360}},
                                          {"HD", {1920, 1080}},
                                          {"4K", {3840, 2160}},
                                          {"Upright", {1080, 1920}},
                                          {"Dome", {4096, 4096}, true},
                                          {"360°", {4096, 2048}, false, true}}};

std::string about(double seconds) {
  return seconds < 100    ? fmt::format("{:.0f} s", std::ceil(seconds))
         : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

double film_length(const UiState& ui) {
  return ui.pace().film_seconds(ui.film_end()) - ui.pace().film_seconds(ui.staging.film.start);
}

/// In the next column of a table.
std::optional<double> number_in_column(Widgets& widgets, const char* label, const char* unit, double value, double low,
                                       double high) {
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  caption(label, unit);
  const std::optional<double> typed = widgets.number_field(label, value, -FLT_MIN, {});
  return typed ? std::optional(std::clamp(*typed, low, high)) : std::nullopt;
}

}  // namespace

void RenderSheet::draw_format(Widgets& widgets) {
  FilmOptions& film = options_.film;
  glm::ivec2 size = options_.size.value_or(glm::ivec2(2));
  const float width = width_in_row(kPresets.size());
  for (const Preset& preset : kPresets) {
    if (&preset != kPresets.data()) ImGui::SameLine();
    const bool is_chosen =
        size == preset.size && film.dome == preset.is_dome && film.equirectangular == preset.is_sphere;
    if (!widgets.button(preset.name, fmt::format("{} × {}", preset.size.x, preset.size.y), width, is_chosen)) continue;
    size = preset.size;
    film.dome = preset.is_dome;
    film.equirectangular = preset.is_sphere;
  }
  if (!ImGui::BeginTable("render 1", 3, ImGuiTableFlags_SizingStretchSame)) return;
  size.x =
      static_cast<int>(number_in_column(widgets, "Width", "", size.x, 2, render::kLargestPicture).value_or(size.x));
  size.y =
      static_cast<int>(number_in_column(widgets, "Height", "", size.y, 2, render::kLargestPicture).value_or(size.y));
  options_.size = size;
  if (const auto fps = number_in_column(widgets, "Frames a second", "", film.fps.value_or(0), 1, 240)) film.fps = fps;
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  kind_ = widgets.choice("File", kind_, "mov is ProRes. All but PNG frames need the ffmpeg program").value_or(kind_);
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  if (const auto stereo =
          widgets.choice("Stereo", film.stereo.value_or(render::Stereo::none), "Both eyes share the picture"))
    film.stereo = stereo;
  film.supersampling = static_cast<int>(
      number_in_column(widgets, "Supersampling", "", film.supersampling, 1, 4).value_or(film.supersampling));
  ImGui::EndTable();
  if (bool blurs = film.shutter > 0; widgets.checkbox("Motion blur", blurs, "Over half of each frame's time"))
    film.shutter = blurs ? 0.5 : 0;
  ImGui::SameLine();
  widgets.checkbox("Points for Blender", writes_points_, "Each frame's positions and colours too, as PLY files");
}

void RenderSheet::draw_range(UiState& ui, Widgets& widgets) {
  FilmOptions& film = options_.film;
  const double length = film_length(ui);
  if (film.from >= length) film.from.reset();
  if (film.to >= length) film.to.reset();
  if (!ImGui::BeginTable("render 2", 3, ImGuiTableFlags_SizingStretchSame)) return;
  if (const auto from = number_in_column(widgets, "From", "s", film.from.value_or(0), 0, length)) film.from = from;
  if (const auto to = number_in_column(widgets, "To", "s", film.to.value_or(std::round(100 * length) / 100), 0, length))
    film.to = to;
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  caption("Bodies");
  const bool has_count = ui.status.info->description.has_model() && !ui.status.is_series;
  if (!has_count || ImGui::IsWindowAppearing()) bodies_.reset();
  ImGui::BeginDisabled(!has_count);
  const std::size_t now = ui.status.info->description.bodies.value_or(ui.status.bodies());
  if (const auto typed = widgets.field("Film's bodies", std::to_string(bodies_.value_or(now)), -em(2.8F)))
    ui.attempt([&] { bodies_ = parse_count(trim(*typed)); });
  ImGui::SameLine();
  if (widgets.button("×10", "Ten times as many as in the window", -FLT_MIN, bodies_ == 10 * now))
    bodies_ = bodies_ == 10 * now ? now : 10 * now;
  ImGui::EndDisabled();
  ImGui::EndTable();
}

// From the window's own steps, which cost about in proportion to the bodies, and a drawing speed that is usual.
double RenderSheet::estimate(const UiState& ui) const {
  const FilmOptions& film = options_.film;
  const Pace pace = ui.pace();
  const double to = film.to.value_or(film_length(ui));
  const auto count = static_cast<double>(bodies_.value_or(ui.status.bodies()));
  const double steps = pace.scene_seconds(pace.film_seconds(ui.staging.film.start) + to) * kFramesPerSecond *
                       ui.status.progress.steps_per_frame;
  const glm::dvec2 size = options_.size.value_or(glm::ivec2()) * film.supersampling;
  const double exposures = film.shutter > 0 ? 8 : 1;
  const double frame = render::gl_is_software() ? 7e-8 * size.x * size.y + 1e-6 * count * exposures
                                                : 3e-9 * size.x * size.y + 3e-10 * count * exposures;
  return steps * ui.status.step_seconds * count / static_cast<double>(ui.status.bodies()) +
         frame * (to - film.from.value_or(0)) * film.fps.value_or(0);
}

void RenderSheet::start(UiState& ui) const {
  Description scene = ui.document();
  if (scene.path.empty()) scene.path = {{0, scene.camera.value_or(Pose())}};  // as still as in the window
  RunSpec spec{.source = ui.spec.source,
               .bodies = bodies_,
               .device = ui.status.shown_bodies->device.id,
               .threads = ui.spec.threads,
               .given = ui.spec.given};
  if (!bodies_ && !ui.status.is_series) spec.bodies = scene.bodies;
  spec.scene = std::make_shared<Description>(std::move(scene));
  CommandOptions options = options_;
  options.film.sources = {spec.source};
  options.output =
      unused_name(ui.settings, "film", kind_ == render::FilmKind::png ? "" : fmt::format(".{}", name_of(kind_)));
  if (writes_points_) options.film.points = options.output.parent_path() / (options.output.stem().string() + "-points");
  ui.render_job = std::make_unique<RenderJob>(spec, options);
  ui.simulation.set_paused(true);  // the two would share the device
}

void RenderSheet::offer_frames(Widgets& widgets) {
  if (kind_ == render::FilmKind::png || lack_of_ffmpeg_.empty()) return;
  aside("A " + lack_of_ffmpeg_ + ".");
  if (widgets.button("Use PNG frames", "They need no other program", -FLT_MIN)) kind_ = render::FilmKind::png;
}

void RenderSheet::draw_progress(UiState& ui, Widgets& widgets) {
  const RenderJob::Progress progress = ui.render_job->progress();
  if (progress.preview && progress.preview != shown_) {
    preview_ = render::make_texture(progress.preview->size, GL_RGBA8);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, progress.preview->size.x, progress.preview->size.y, GL_RGBA,
                    GL_UNSIGNED_BYTE, progress.preview->pixels.data());
  }
  shown_ = progress.preview;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const glm::vec2 room = ImGui::GetContentRegionAvail().x * glm::vec2(1, 9.0F / 16);
  ImGui::Dummy({room.x, room.y});
  if (shown_) {
    const glm::vec2 whole = shown_->size;
    const glm::vec2 half = whole * std::min(room.x / whole.x, room.y / whole.y) / 2.0F;
    const glm::vec2 middle = glm::vec2(corner.x, corner.y) + room / 2.0F;
    ImGuiLayer::add_image(preview_.name(), middle - half, middle + half);
  }
  ImGui::ProgressBar(static_cast<float>(progress.done), {-FLT_MIN, 0});
  aside(progress.seconds_left
            ? fmt::format("About {} left. Close this to work on meanwhile.", about(*progress.seconds_left))
            : "Getting to the first frame...");
  if (widgets.button("Cancel", "The frames so far are kept", -FLT_MIN)) ui.render_job->cancel();
}

void RenderSheet::draw(UiState& ui, Widgets& widgets) {
  begin_sheet(ui, widgets, "Render the film", em(30));
  if (ImGui::IsWindowAppearing()) lack_of_ffmpeg_ = render::lack_of_ffmpeg();
  if (ui.render_job) {
    draw_progress(ui, widgets);
  } else {
    draw_format(widgets);
    draw_range(ui, widgets);
    offer_frames(widgets);
    aside(ui.status.step_seconds > 0 ? fmt::format("It will take about {}.", about(estimate(ui)))
                                     : "Play a moment of the scene for an estimate of the time.");
    if (widgets.button("Start", "To the folder of the Film tab", -FLT_MIN, true)) ui.attempt([&] { start(ui); });
  }
  ImGui::End();
}

}  // namespace virial::app
