#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "app/window/panels/panels.hpp"
#include "render/film/png.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

std::map<std::string, render::Texture> load_thumbnails() {
  const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "thumbnails.inc"
  };
  std::map<std::string, render::Texture> thumbnails;
  for (const auto& [name, bytes] : files) {
    const render::Image image = render::decode_png(bytes);
    thumbnails[std::filesystem::path(name).stem()] = render::make_texture(image.size, GL_RGBA8);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image.size.x, image.size.y, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  }
  return thumbnails;
}

}  // namespace

void Gallery::draw_groups(UiState& ui, Widgets& widgets) {
  std::vector<std::string> groups;
  std::vector<std::string> members;
  const BuiltInScene* open = find_built_in_scene(ui.status.spec.source);
  if (ImGui::IsWindowAppearing() || group_.empty())
    group_ = (open != nullptr ? *open : built_in_scenes().front()).description.group;
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (std::ranges::count(groups, scene.description.group) == 0) groups.push_back(scene.description.group);
    if (scene.description.group == group_) members.push_back(scene.name);
  }
  const float width = width_in_row(static_cast<int>(groups.size()) + 1);
  for (const std::string& group : groups) {
    if (widgets.button(group, "", width, group == group_)) group_ = group;
    ImGui::SameLine();
  }
  if (widgets.button("Present", "Play these in turn, without the panels. Page Down goes on, and Escape ends it", width))
    ui.present(members, false);
}

void Gallery::draw(UiState& ui, Widgets& widgets) {
  if (thumbnails_.empty()) thumbnails_ = load_thumbnails();
  begin_sheet(ui, widgets, "Scenes", em(68), em(36));
  draw_groups(ui, widgets);
  const int columns = std::clamp(static_cast<int>(ImGui::GetContentRegionAvail().x / em(9)), 1, 5);
  const float width = width_in_row(columns);
  const float picture_height = width * 2 / 3;
  int shown = 0;
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.description.group != group_) continue;
    if (shown++ % columns != 0) ImGui::SameLine();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(width, picture_height + em(5.6F));
    ImGui::PushStyleColor(
        ImGuiCol_Button,
        ImGui::GetStyle().Colors[scene.name == ui.status.spec.source ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
    if (ImGui::Button(std::string("##").append(scene.name).c_str(), size)) ui.open(scene.name);
    ImGui::PopStyleColor();
    widgets.remember(scene.name);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (const auto thumbnail = thumbnails_.find(scene.name); thumbnail != thumbnails_.end()) {
      ImGuiLayer::add_image(thumbnail->second.name(), {corner.x + 2, corner.y + 2},
                            {corner.x + width - 2, corner.y + picture_height});
    }
    const ImVec4 clip(corner.x, corner.y, corner.x + size.x, corner.y + size.y);
    const auto write = [&](const std::string& text, float height, float top, ImGuiCol colour) {
      list.AddText(ImGui::GetFont(), height, {corner.x + em(0.5F), corner.y + picture_height + top},
                   ImGui::GetColorU32(colour), text.c_str(), nullptr, colour == ImGuiCol_Text ? 0 : width - em(1),
                   &clip);
    };
    write(scene.description.title, em(1), em(0.4F), ImGuiCol_Text);
    write(scene.description.summary, em(0.875F), em(1.7F), ImGuiCol_TextDisabled);
  }
  ImGui::End();
}

}  // namespace virial::app
