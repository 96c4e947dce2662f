#include <fmt/format.h>

#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "app/window/panels/panels.hpp"
#include "render/film/png.hpp"
#include "sim/scene/scene_file.hpp"

#include <GLFW/glfw3.h>

namespace virial::app {
namespace {

std::map<std::string, render::Texture> load_thumbnails() {
  const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "thumbnails.inc"
  };
  std::map<std::string, render::Texture> thumbnails;
  for (const auto& [name, bytes] : files) {
    const render::Image image = render::decode_png(bytes);
    thumbnails[std::filesystem::path(name).stem().string()] = render::make_texture(image.size, GL_RGBA8);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image.size.x, image.size.y, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  }
  return thumbnails;
}

constexpr const char* kOwnGroup = "Mine";

std::vector<std::string> scenes_in(const std::string& group) {
  std::vector<std::string> members;
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.description.group == group) members.push_back(scene.name);
  }
  return members;
}

int presses_of(const UiState& ui, int key) { return static_cast<int>(std::ranges::count(ui.gallery_keys, key)); }

/// Over the tile before. Returns whether it has taken the press.
bool draw_plus(UiState& ui, const std::string& scene, glm::vec2 middle, bool is_pressed) {
  std::vector<std::string>& playlist = ui.settings.playlist;
  const ImVec2 pointer = ImGui::GetIO().MousePos;
  const bool is_pointed_at = glm::distance(middle, {pointer.x, pointer.y}) < em(0.75F);
  const bool is_listed = std::ranges::count(playlist, scene) > 0;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCircleFilled({middle.x, middle.y}, em(0.65F),
                       ImGui::GetColorU32(is_listed ? ImGuiCol_SliderGrab : ImGuiCol_ButtonHovered));
  list.AddText({middle.x - ImGui::CalcTextSize("+").x / 2, middle.y - em(0.55F)}, ImGui::GetColorU32(ImGuiCol_Text),
               "+");
  if (is_pointed_at) tooltip(is_listed ? "Take it off the playlist" : "Add it to the playlist, under Mine");
  if (is_pointed_at && is_pressed && std::erase(playlist, scene) == 0) playlist.push_back(scene);
  return is_pointed_at && is_pressed;
}

void draw_file(UiState& ui, Widgets& widgets, const std::filesystem::path& path, const char* list) {
  if (widgets.button(fmt::format("+##{} {}", list, path.string()), "Add it to the playlist"))
    ui.settings.playlist.push_back(path.string());
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  if (widgets.list_entry(fmt::format("{} {}", list, path.stem().string()), path.stem().string(), false))
    ui.open(path.string());
  tooltip(path.string());
}

void draw_playlist(UiState& ui, Widgets& widgets) {
  std::vector<std::string>& playlist = ui.settings.playlist;
  aside(playlist.empty() ? "Playlist: add scenes with their + buttons" : "Playlist");
  for (std::size_t i = 0; i < playlist.size(); ++i) {
    if (widgets.button(fmt::format("Up##{}", i + 1), "", 0, false, i > 0)) std::swap(playlist[i], playlist[i - 1]);
    ImGui::SameLine();
    const bool goes = widgets.button(fmt::format("Out##{}", i + 1), "Take it off the list");
    ImGui::SameLine();
    coloured_text(ImGui::GetStyle().Colors[ImGuiCol_Text], std::filesystem::path(playlist[i]).stem().string());
    if (goes) playlist.erase(playlist.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

void Gallery::draw_groups(UiState& ui, Widgets& widgets) {
  std::vector<std::string> groups;
  const BuiltInScene* open = find_built_in_scene(ui.status.spec.source);
  if (ImGui::IsWindowAppearing() || group_.empty()) {
    group_ = (open != nullptr ? *open : built_in_scenes().front()).description.group;
    own_ = ui.library.scenes();
    focus_ = 0;
  }
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (std::ranges::count(groups, scene.description.group) == 0) groups.push_back(scene.description.group);
  }
  groups.emplace_back(kOwnGroup);
  group_ = groups[(std::ranges::find(groups, group_) - groups.begin() + presses_of(ui, GLFW_KEY_TAB)) % groups.size()];
  const float width = width_in_row(static_cast<int>(groups.size()) + 1);
  for (const std::string& group : groups) {
    if (widgets.button(group, "Tab goes to the next group, the arrows to a scene, and Enter opens it", width,
                       group == group_))
      group_ = group;
    ImGui::SameLine();
  }
  const std::vector<std::string> members = group_ == kOwnGroup ? ui.settings.playlist : scenes_in(group_);
  if (widgets.button("Present", "Play these in turn, without the panels. Page Down goes on, and Escape ends it", width,
                     false, !members.empty()))
    ui.present(members, false);
}

void Gallery::draw_own(UiState& ui, Widgets& widgets) {
  if (!ImGui::BeginTable("own", 3, ImGuiTableFlags_SizingStretchSame)) return;
  ImGui::TableNextColumn();
  aside(own_.empty() ? "My scenes: none yet. The Build tab makes and saves them" : "My scenes");
  for (const std::filesystem::path& path : own_) draw_file(ui, widgets, path, "My");
  ImGui::TableNextColumn();
  aside("Recent files");
  for (const std::string& path : std::vector(ui.settings.recent)) draw_file(ui, widgets, path, "Recent");
  ImGui::TableNextColumn();
  draw_playlist(ui, widgets);
  ImGui::EndTable();
}

void Gallery::draw(UiState& ui, Widgets& widgets) {
  if (thumbnails_.empty()) thumbnails_ = load_thumbnails();
  begin_sheet(ui, widgets, "Scenes", em(68), em(49));
  draw_groups(ui, widgets);
  group_ == kOwnGroup ? draw_own(ui, widgets) : draw_tiles(ui, widgets);
  ui.gallery_keys.clear();
  ImGui::End();
}

void Gallery::draw_tiles(UiState& ui, Widgets& widgets) {
  const int columns = std::clamp(static_cast<int>(ImGui::GetContentRegionAvail().x / em(9)), 1, 5);
  const float width = width_in_row(columns);
  const float picture_height = width * 2 / 3;
  const int move = presses_of(ui, GLFW_KEY_RIGHT) - presses_of(ui, GLFW_KEY_LEFT) +
                   columns * (presses_of(ui, GLFW_KEY_DOWN) - presses_of(ui, GLFW_KEY_UP));
  focus_ = std::clamp(focus_ + move, 0, static_cast<int>(scenes_in(group_).size()) - 1);
  int shown = 0;
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.description.group != group_) continue;
    if (shown++ % columns != 0) ImGui::SameLine();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(width, picture_height + em(5.6F));
    ImGui::PushStyleColor(
        ImGuiCol_Button,
        ImGui::GetStyle().Colors[scene.name == ui.status.spec.source ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
    const bool has_focus = focus_ == shown - 1;
    const bool is_pressed = ImGui::Button(std::string("##").append(scene.name).c_str(), size);
    ImGui::PopStyleColor();
    widgets.remember(scene.name);
    if (has_focus && move != 0) ImGui::SetScrollHereY();
    const bool is_chosen = is_pressed || (has_focus && presses_of(ui, GLFW_KEY_ENTER) > 0);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (const auto thumbnail = thumbnails_.find(scene.name); thumbnail != thumbnails_.end()) {
      ImGuiLayer::add_image(thumbnail->second.name(), {corner.x + 2, corner.y + 2},
                            {corner.x + width - 2, corner.y + picture_height});
    }
    if (!draw_plus(ui, scene.name, {corner.x + width - em(0.95F), corner.y + em(0.95F)}, is_pressed) && is_chosen)
      ui.open(scene.name);
    if (has_focus)
      list.AddRect(corner, {corner.x + size.x, corner.y + size.y}, ImGui::GetColorU32(ImGuiCol_CheckMark),
                   ImGui::GetStyle().FrameRounding);
    const ImVec4 clip(corner.x, corner.y, corner.x + size.x, corner.y + size.y);
    const auto write = [&](const std::string& text, float height, float top, ImGuiCol colour) {
      list.AddText(ImGui::GetFont(), height, {corner.x + em(0.5F), corner.y + picture_height + top},
                   ImGui::GetColorU32(colour), text.c_str(), nullptr, colour == ImGuiCol_Text ? 0 : width - em(1),
                   &clip);
    };
    write(scene.description.title, em(1), em(0.4F), ImGuiCol_Text);
    write(scene.description.summary, em(0.875F), em(1.7F), ImGuiCol_TextDisabled);
  }
}

}  // namespace virial::app
