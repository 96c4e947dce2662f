#include "app/window/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include "app/start/tell_user.hpp"
#include "app/window/shortcuts.hpp"

namespace virial::app {
namespace {

/// The monitor that holds the window's middle.
GLFWmonitor* monitor_under(GLFWwindow* window) {
  glm::ivec2 middle;
  glm::ivec2 size;
  glfwGetWindowPos(window, &middle.x, &middle.y);
  glfwGetWindowSize(window, &size.x, &size.y);
  middle += size / 2;
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    glm::ivec2 corner;
    glfwGetMonitorPos(monitor, &corner.x, &corner.y);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode != nullptr && middle == glm::clamp(middle, corner, corner + glm::ivec2(mode->width, mode->height)))
      return monitor;
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

Window::Stored::Stored(const std::filesystem::path& path) {
  try {
    settings = load_settings(path);
  } catch (const std::exception& failure) {
    error = fmt::format("{}. The default settings are in use, and will not be saved.", failure.what());
  }
}

Window::Window(const RunSpec& spec, const WindowOptions& options)
    : options_(options),
      stored_(options.settings_file),
      context_(options.size.value_or(stored_.settings.window_size), "Virial"),
      events_(context_.window()),
      imgui_(context_.window()),
      ui_(spec, context_.framebuffer_size(), options.paused, stored_.settings, options.settings_file.parent_path()),
      viewport_(options.allow_interop) {
  ui_.error = stored_.error;
  glfwShowWindow(context_.window());
}

Window::~Window() {
  if (ui_.wants_to_close) ui_.library.drop_unsaved();
  if (options_.settings_file.empty() || !stored_.error.empty() || ui_.settings == stored_.settings) return;
  try {
    save_settings(options_.settings_file, ui_.settings);
  } catch (const std::exception& failure) {
    tell_user(fmt::format("the settings were not saved: {}", failure.what()));
  }
}

bool Window::is_idle() {
  constexpr int kFramesForLayout = 3;
  const bool changed =
      std::exchange(events_.stirred, false) || std::exchange(seen_version_, ui_.status.version) != ui_.status.version;
  const bool busy = !ui_.status.paused || ui_.status.changing || ui_.status.sought || ui_.director.moving() ||
                    !viewport_.settled() || ui_.recorder.busy() || !ui_.notice.empty() || imgui_.has_queued_input() ||
                    ImGui::IsAnyMouseDown();
  frames_to_settle_ = changed || busy ? kFramesForLayout : std::max(0, frames_to_settle_ - 1);
  return frames_to_settle_ == 0;
}

bool Window::frame() {
  glfwPollEvents();
  ui_.refresh();
  if (glfwWindowShouldClose(context_.window()) == GLFW_TRUE) {
    glfwSetWindowShouldClose(context_.window(), GLFW_FALSE);
    ui_.guard([this] { ui_.wants_to_close = true; });
  }
  if (ui_.wants_to_close) return false;
  if (is_idle()) {
    glfwWaitEventsTimeout(0.1);
    since_frame_.lap();
    if (!ui_.render_job) return true;  // whose progress needs a few frames a second
  }
  const double seconds = std::min(since_frame_.lap(), 0.5);
  const glm::ivec2 size = glm::max(context_.framebuffer_size(), 1);
  imgui_.begin_frame(ui_.settings.panel_scale);
  interface_.draw(ui_);
  ui_.attempt([&] { handle_input(ui_.lens(size), seconds); });
  if (!ImGui::IsAnyItemActive()) ui_.note_edits();
  ImGui::Render();
  draw(size, seconds);
  glfwSwapBuffers(context_.window());
  ++frames_drawn_;
  tend_second_screen(seconds);
  apply_full_screen();
  wait_for_next_frame();
  return true;
}

void Window::handle_input(const Lens& lens, double seconds) {
  // What is typed into a field must not wait for a scene, and then be taken for shortcuts.
  const bool is_typing = Interface::is_typing();
  if (is_typing) std::erase_if(events_.presses, [](const auto& press) { return press.key != GLFW_KEY_ESCAPE; });
  while (!events_.presses.empty() && !ui_.is_opening()) {
    const InputEvents::Press press = events_.presses.front();
    events_.presses.pop_front();
    if (press.key == GLFW_KEY_ESCAPE && ImGuiLayer::close_list()) continue;
    if (!is_typing || ui_.sheet != Sheet::none) handle_key(ui_, press);
  }
  if (const std::vector<std::string> dropped = std::exchange(events_.dropped, {}); !dropped.empty())
    ui_.open(dropped.size() > 1 ? std::filesystem::path(dropped.front()).parent_path().string() : dropped.front());
  gestures_.handle(ui_, context_.window(), lens, seconds);
}

// A still, paused picture adds nothing to a take.
void Window::sample_view(double seconds) {
  constexpr double kGap = 0.1;
  const ViewSample now{ui_.view.instant().step,
                       0,
                       false,
                       ui_.director.pose(),
                       ui_.look,
                       ui_.view.instant().seconds,
                       ui_.director.following() == Director::Follow::path,
                       ui_.speed};
  const bool same_view = now.pose == last_sample_.pose && now.look == last_sample_.look;
  if (!viewport_.shown_step() || ui_.status.sought || (ui_.status.paused && same_view && now.step == last_sample_.step))
    return;
  last_sample_.waited += seconds;
  // A running picture is noted as its steps come, and a paused one until the camera rests.
  const bool held = now.step == last_sample_.step;
  const bool due = held ? ui_.status.paused && (last_sample_.waited >= kGap || !ui_.director.moving())
                        : last_sample_.waited >= kGap || now.step == 0 || ui_.status.paused;
  if (!due) return;
  ui_.simulation.note({now.step, last_sample_.waited, held, now.pose, now.look, now.seconds, now.is_on_path, now.speed},
                      ui_.status.info.get());
  last_sample_ = now;
}

void Window::tend_recorder(glm::ivec2 size) {
  WindowRecorder& recorder = ui_.recorder;
  ui_.attempt([&] {
    if (const std::optional<std::filesystem::path> saved = recorder.collect()) ui_.announce_saved(*saved);
    if (ui_.wants_recording != recorder.recording())
      ui_.wants_recording ? recorder.start(ui_.settings, size) : recorder.stop();
  });
  ui_.simulation.set_lockstep(recorder.recording());
}

void Window::draw_scene(glm::ivec2 size, double seconds, bool film_frame) {
  const Lens lens = ui_.lens(size);
  const bool shown = viewport_.shown_step().has_value();
  if (ui_.recorder.recording() && !ui_.settings.record_panel) {
    if (film_frame) viewport_.draw_on(ui_, ui_.recorder.picture(), 1 / kFramesPerSecond);
    ui_.recorder.picture().present(size);
  } else {
    viewport_.present(ui_, size, seconds);
    Commentary commentary = ui_.commentary();
    commentary.covered = ui_.covered * glm::vec2(size);
    if (shown) ui_.composer.annotate(ui_.view, ui_.shot(size), commentary, 0);
  }
  if (shown) gestures_.annotate(ui_, lens);
  ui_.composer.canvas().draw(0, size, lens.area());
  if (const std::string warning = ui_.composer.take_warning(); !warning.empty()) ui_.error = warning;
}

void Window::capture(glm::ivec2 size, bool film_frame) {
  const bool with_panel = ui_.settings.record_panel;
  if (film_frame && with_panel) ui_.recorder.picture().capture_window(size);
  if (film_frame) ui_.recorder.add_frame();
  if (!viewport_.shown_step() || !std::exchange(ui_.wants_screenshot, false)) return;
  const render::Picture picture({size});
  with_panel ? picture.capture_window(size) : viewport_.draw_on(ui_, picture, 0);
  ui_.recorder.screenshot(ui_.settings, picture);
}

void Window::draw(glm::ivec2 size, double seconds) {
  tend_recorder(size);
  bool moved = false;
  ui_.attempt([&] { moved = viewport_.exchange(ui_); });

  // While recording, the camera keeps the film's time. A paused run is still recorded, for the camera may move.
  const bool shown = viewport_.shown_step().has_value();
  const bool recording = ui_.recorder.recording();
  const bool film_frame = recording && shown && (moved || ui_.status.paused);
  const double film_seconds = film_frame ? 1 / kFramesPerSecond : 0;
  if (shown) ui_.director.update(ui_.status, ui_.view, ui_.look, recording ? film_seconds : seconds);
  sample_view(seconds);

  ui_.attempt([&] { draw_scene(size, seconds, film_frame); });
  ImGuiLayer::draw();
  ui_.attempt([&] { capture(size, film_frame); });
  ui_.wants_recording = ui_.recorder.recording();
}

void Window::tend_second_screen(double seconds) {
  const bool is_wanted = ui_.second_screen != SecondPicture::off && !(second_screen_ && second_screen_->is_closed());
  if (!is_wanted) second_screen_.reset();
  ui_.attempt([&] {
    if (is_wanted && !second_screen_)
      second_screen_ = std::make_unique<SecondScreen>(context_.window(), monitor_under(context_.window()), events_);
    if (second_screen_ && viewport_.shown_step()) second_screen_->draw(ui_, seconds);
  });
  if (!second_screen_) ui_.second_screen = SecondPicture::off;
}

void Window::apply_full_screen() {
  GLFWwindow* window = context_.window();
  glm::ivec4 place;
  glfwGetWindowSize(window, &place.z, &place.w);
  if (!windowed_ && !options_.size) {
    ui_.settings.window_size =
        glm::clamp(glm::ivec2(glm::vec2(place.z, place.w) / imgui_.screen_scale()), 320, render::kLargestPicture);
  }
  if (ui_.wants_full_screen == windowed_.has_value()) return;
  if (windowed_) {
    glfwSetWindowMonitor(window, nullptr, windowed_->x, windowed_->y, windowed_->z, windowed_->w, GLFW_DONT_CARE);
    windowed_.reset();
    return;
  }
  glfwGetWindowPos(window, &place.x, &place.y);
  GLFWmonitor* monitor = monitor_under(window);
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  ui_.wants_full_screen = mode != nullptr;
  if (mode == nullptr) return;
  windowed_ = place;
  glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

// Frames pace the run, so they are held to 60 a second on faster screens and where there is no vertical sync.
void Window::wait_for_next_frame() {
  constexpr std::chrono::microseconds kPeriod(16'500);
  std::this_thread::sleep_until(next_frame_);
  next_frame_ = std::max(next_frame_ + kPeriod, std::chrono::steady_clock::now());
}

}  // namespace virial::app
