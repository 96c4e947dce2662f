#include <fmt/format.h>

#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "app/window/objects.hpp"
#include "app/window/panels/panels.hpp"
#include "common/os/files.hpp"

namespace virial::app {

void FilePicker::enter(UiState& ui, const std::filesystem::path& path) {
  std::error_code failure;
  if (!std::filesystem::is_directory(path, failure)) {
    if (ui.sheet == Sheet::picker) return ui.open(path.string());
    ui.sheet = Sheet::none;
    return ui.attempt([&] {
      Description scene = ui.scene();
      add_file(scene, path);
      ui.set_scene(scene);
    });
  }
  ui.attempt([&] {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with('.')) continue;
      if (entry.is_directory(failure)) names.push_back(name + '/');
      if (entry.is_regular_file(failure)) names.push_back(name);  // a pipe or a device could keep the reader waiting
    }
    std::ranges::sort(names, [](const std::string& a, const std::string& b) {
      return a.ends_with('/') != b.ends_with('/') ? a.ends_with('/') : os::sorts_before(a, b);
    });
    folder_ = std::filesystem::canonical(path);
    names_ = std::move(names);
    ui.settings.picker_folder = folder_.string();
  });
}

void FilePicker::draw(UiState& ui, Widgets& widgets) {
  std::error_code failure;
  for (const std::string& start : {ui.settings.picker_folder, std::string("."), std::string("/")}) {
    if (folder_.empty() && std::filesystem::is_directory(start, failure)) enter(ui, start);
  }
  begin_sheet(ui, widgets, ui.sheet == Sheet::picker ? "Open a file" : "Add a file's bodies", em(36));
  std::optional<std::filesystem::path> chosen;
  if (widgets.button("Up", "The folder above")) chosen = folder_.parent_path();
  ImGui::SameLine();
  for (const std::filesystem::path& drive : os::roots()) {
    if (folder_.has_relative_path() || drive == folder_) continue;
    if (widgets.button(drive.string(), "Another drive")) chosen = drive;
    ImGui::SameLine();
  }
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  if (const std::optional<std::string> typed = widgets.field("Path to open", folder_.string(), -FLT_MIN))
    chosen = folder_ / *typed;
  tooltip("Type or paste a folder or file");

  ImGui::BeginChild(folder_.string().c_str(), {0, std::min(em(20), ImGui::GetIO().DisplaySize.y / 2)});
  ImGuiListClipper rows;
  rows.Begin(static_cast<int>(names_.size()));
  while (rows.Step()) {
    for (int row = rows.DisplayStart; row < rows.DisplayEnd; ++row) {
      // The name is drawn apart from the item, in whose label "##" would end it.
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      const std::string& name = names_[row];
      if (ImGui::Selectable(fmt::format("##{}", row).c_str())) chosen = folder_ / name;
      widgets.remember(name);
      ImGuiLayer::need_letters(name);
      ImGui::GetWindowDrawList()->AddText(
          corner, ImGui::GetColorU32(name.ends_with('/') ? ImGuiCol_CheckMark : ImGuiCol_Text), name.c_str());
    }
  }
  ImGui::EndChild();
  aside("TOML scenes, Gadget, HDF5 and Tipsy snapshots, and text tables");
  if (ui.sheet == Sheet::picker && widgets.button("Open this folder as a series", "Its snapshots play as one run"))
    ui.open(folder_.string());
  ImGui::End();
  if (chosen) enter(ui, *chosen);
}

}  // namespace virial::app
