#include "app/window/imgui_layer.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "app/window/theme.hpp"
#include "render/embedded.hpp"

namespace virial::app {

constexpr const char* kGlslVersion = "#version 430 core";

ImGuiLayer::ImGuiLayer(GLFWwindow* window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().UserData = this;
  ImGui_ImplGlfw_InitForOpenGL(window, true);
  ImGui_ImplOpenGL3_Init(kGlslVersion);
  if (IMGUI_VERSION_NUM < 18700) queue_input();
}

ImGuiLayer::~ImGuiLayer() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

// Pixels and layout units differ on Wayland but not on X11. Either way the scale is applied once.
float ImGuiLayer::pixels_per_unit() const {
  int width = 1;
  int pixels = 1;
  glfwGetWindowSize(window_, &width, nullptr);
  glfwGetFramebufferSize(window_, &pixels, nullptr);
  return width > 0 && pixels > 0 ? static_cast<float>(pixels) / static_cast<float>(width) : 1;
}

float ImGuiLayer::screen_scale() const {
  float content_scale = 1;
  glfwGetWindowContentScale(window_, &content_scale, nullptr);
  return content_scale / pixels_per_unit();
}

void ImGuiLayer::rescale(float units, float pixels_per_unit) {
  ImGui::GetStyle() = {};
  apply_theme();
  ImGui::GetStyle().ScaleAllSizes(units);

  static constexpr std::array<ImWchar, 3> kLetters{0x20, 0x17f, 0};
  ImGuiIO& io = ImGui::GetIO();
  ImFontConfig font;
  font.FontDataOwnedByAtlas = false;
#if IMGUI_VERSION_NUM >= 19200
  static_cast<void>(pixels_per_unit);
  font.SizePixels = ImGui::GetStyle().FontSizeBase = 16 * units;
  io.Fonts->ClearFonts();
#else
  font.SizePixels = std::round(16 * units * pixels_per_unit);
  io.FontGlobalScale = 1 / pixels_per_unit;
  io.Fonts->Clear();
  // The next frame makes a texture of the new font. Destroying less would leave 1.86 with stale buffer sizes.
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplOpenGL3_Init(kGlslVersion);
#endif
  const std::string_view file = render::font_file();
  io.Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()), font.SizePixels, &font,
                                 kLetters.data());
  font.MergeMode = true;
  font.FontDataOwnedByAtlas = true;
  for (const auto& [source, ranges] : borrowed_) {
    font.FontNo = source.index;
    if (!source.path.empty()) {
      io.Fonts->AddFontFromFileTTF(source.path.c_str(), font.SizePixels, &font, ranges.data());
    } else {
      ImFontConfig own = font;
      own.FontDataOwnedByAtlas = false;
      io.Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()), font.SizePixels,
                                     &own, ranges.data());
    }
  }
}

void ImGuiLayer::need_letters(std::string_view text) {
  constexpr std::size_t kMost = 4000;
  auto& layer = *static_cast<ImGuiLayer*>(ImGui::GetIO().UserData);
  while (!text.empty()) {
    unsigned letter = 0;
    text.remove_prefix(
        std::clamp<std::size_t>(ImTextCharFromUtf8(&letter, text.data(), text.data() + text.size()), 1, text.size()));
    if (letter < 0x180 || letter >= 0xfffd || layer.met_.size() >= kMost || !layer.met_.insert(letter).second) continue;
    const std::optional<render::Fonts::File> source = layer.fonts_.file_for(letter);
    if (!source) continue;
    std::vector<ImWchar>& ranges = layer.borrowed_.try_emplace(*source, 1, 0).first->second;
    ranges.insert(ranges.begin(), 2, static_cast<ImWchar>(letter));
    layer.scales_ = {};
  }
}

void ImGuiLayer::queue_input() {
  static constexpr auto kEvents = []() -> auto& { return static_cast<ImGuiLayer*>(ImGui::GetIO().UserData)->events_; };
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int mods) {
    kEvents().emplace_back([=] {
      ImGui_ImplGlfw_KeyCallback(window, key, scancode, action, mods);
      const bool plain_text = key > GLFW_KEY_SPACE && key < GLFW_KEY_ESCAPE && (mods & GLFW_MOD_CONTROL) == 0;
      return action != GLFW_REPEAT && !plain_text;
    });
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) {
    kEvents().emplace_back([=] {
      ImGui_ImplGlfw_CharCallback(window, character);
      return false;
    });
  });
}

bool ImGuiLayer::has_queued_input() const {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return !events_.empty();
#endif
}

void ImGuiLayer::begin_frame(double size) {
  // The panels need this much room at their usual size.
  constexpr glm::vec2 kLeastRoom(690, 480);
  glm::ivec2 room;
  glfwGetWindowSize(window_, &room.x, &room.y);
  const float most = std::max(
      screen_scale(), std::min(static_cast<float>(room.x) / kLeastRoom.x, static_cast<float>(room.y) / kLeastRoom.y));
  const glm::vec2 scales(std::min(static_cast<float>(size) * screen_scale(), most), pixels_per_unit());
  if (glm::distance(scales, scales_) > 0.02F) {
    scales_ = scales;
    rescale(scales.x, scales.y);
  }
  for (bool ends_frame = false; !ends_frame && !events_.empty(); events_.pop_front()) ends_frame = events_.front()();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void ImGuiLayer::draw() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

bool ImGuiLayer::close_list() {
  if (ImGui::GetCurrentContext()->OpenPopupStack.empty()) return false;
  ImGui::ClosePopupToLevel(0, true);
  return true;
}

void ImGuiLayer::add_image(unsigned texture, glm::vec2 low, glm::vec2 high) {
  // An id is a pointer in some versions and a number in others.
  const auto id = std::bit_cast<ImTextureID>(std::uint64_t{texture});
  ImGui::GetWindowDrawList()->AddImageRounded(id, {low.x, low.y}, {high.x, high.y}, {0, 0}, {1, 1}, IM_COL32_WHITE,
                                              ImGui::GetStyle().FrameRounding);
}

}  // namespace virial::app
