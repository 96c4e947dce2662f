#include <fmt/format.h>

#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {

void SaveSheet::draw(UiState& ui, Widgets& widgets) {
  begin_sheet(ui, widgets, "Save the scene", em(28));
  if (ImGui::IsWindowAppearing()) {
    const std::string& title = ui.status.info->description.title;
    name_ = !ui.file.empty() ? ui.file.stem().string() : title.empty() ? "Untitled" : title;
    folder_ = (ui.file.empty() ? ui.library.scene_folder() : ui.file.parent_path()).string();
  }
  caption("Name");
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  const bool is_entered = widgets.line("Name", name_);
  caption("Folder", folder_ == ui.library.scene_folder() ? "My scenes" : "");
  widgets.line("Save in", folder_);

  std::filesystem::path path = std::filesystem::path(trim(folder_)) / trim(name_);
  if (extension_of(path) != ".toml") path += ".toml";
  std::error_code unknown;
  path = std::filesystem::absolute(path, unknown);
  const bool is_taken = path != ui.file && std::filesystem::exists(path, unknown);
  const bool has_name = !trim(name_).empty();
  if (is_taken) coloured_text(kWarning, fmt::format("There is a {} already.", path.filename().string()));
  if (widgets.button(is_taken ? "Replace it" : "Save it", "", -FLT_MIN, !is_taken, has_name) ||
      (is_entered && has_name && !is_taken))
    ui.save_scene_as(path);
  ImGui::End();
}

void draw_question_sheet(UiState& ui, Widgets& widgets) {
  begin_sheet(ui, widgets, "Save your changes?", em(24));
  aside("This scene has changes that would be lost.");
  const float width = width_in_row(3);
  if (widgets.button("Save them", "", width, true)) ui.answer(true);
  ImGui::SameLine();
  if (widgets.button("Discard them", "", width)) ui.answer(false);
  ImGui::SameLine();
  if (widgets.button("Go back", "Escape", width)) ui.sheet = Sheet::none;
  ImGui::End();
}

}  // namespace virial::app
