#include "app/window/imgui_layer.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "app/window/theme.hpp"

namespace virial::app {
namespace {

/// Pixels and layout units differ on Wayland but not on X11. Either way the scale is applied once.
void scale_for_screen(GLFWwindow* window) {
  float content_scale = 1;
  int width = 1;
  int pixels = 1;
  glfwGetWindowContentScale(window, &content_scale, nullptr);
  glfwGetWindowSize(window, &width, nullptr);
  glfwGetFramebufferSize(window, &pixels, nullptr);
  const float pixels_per_unit = static_cast<float>(std::max(pixels, 1)) / static_cast<float>(std::max(width, 1));
  ImGui::GetStyle().ScaleAllSizes(content_scale / pixels_per_unit);

  ImGuiIO& io = ImGui::GetIO();
  ImFontConfig font;
#if IMGUI_VERSION_NUM >= 19200
  font.SizePixels = 16 * content_scale / pixels_per_unit;
#else
  font.SizePixels = 16 * content_scale;
  io.FontGlobalScale = 1 / pixels_per_unit;
#endif
  if (std::filesystem::exists(VIRIAL_FONT)) {
    io.Fonts->AddFontFromFileTTF(VIRIAL_FONT, font.SizePixels);
  } else {
    io.Fonts->AddFontDefault(&font);
  }
}

}  // namespace

ImGuiLayer::ImGuiLayer(GLFWwindow* window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  apply_theme();
  scale_for_screen(window);
  ImGui_ImplGlfw_InitForOpenGL(window, true);
  ImGui_ImplOpenGL3_Init("#version 430 core");
  if (IMGUI_VERSION_NUM < 18700) queue_input();
}

ImGuiLayer::~ImGuiLayer() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void ImGuiLayer::queue_input() {
  static constexpr auto kEventsOf = [](GLFWwindow * window) -> auto& {
    return static_cast<ImGuiLayer*>(glfwGetWindowUserPointer(window))->events_;
  };
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int mods) {
    kEventsOf(window).emplace_back([=] {
      ImGui_ImplGlfw_KeyCallback(window, key, scancode, action, mods);
      const bool plain_text = key > GLFW_KEY_SPACE && key < GLFW_KEY_ESCAPE && (mods & GLFW_MOD_CONTROL) == 0;
      return action != GLFW_REPEAT && !plain_text;
    });
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) {
    kEventsOf(window).emplace_back([=] {
      ImGui_ImplGlfw_CharCallback(window, character);
      return false;
    });
  });
}

void ImGuiLayer::begin_frame() {
  for (bool ends_frame = false; !ends_frame && !events_.empty(); events_.pop_front()) ends_frame = events_.front()();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void ImGuiLayer::end_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool ImGuiLayer::pressed(Key key) {
  constexpr std::array kKeys{ImGuiKey_Space, ImGuiKey_RightArrow, ImGuiKey_Home};
  const auto imgui_key = kKeys.at(static_cast<std::size_t>(key));
  if (ImGui::GetIO().WantTextInput) return false;
#if IMGUI_VERSION_NUM < 18700
  return ImGui::IsKeyPressed(ImGui::GetKeyIndex(imgui_key), key == Key::right);
#else
  return ImGui::IsKeyPressed(imgui_key, key == Key::right);
#endif
}

}  // namespace virial::app
