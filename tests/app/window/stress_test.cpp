// The window under long and senseless use.

#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "tests/support/resources.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowStress : public WindowTest {};

TEST_P(WindowStress, RandomChangesLeakNothing) {
  if (device().kind == DeviceKind::opencl) GTEST_SKIP() << "one run visits every device";
  const std::vector<Device> devices = by_preference(list_devices());
  const int changes = device().is_gpu ? 500 : 24;
  static_cast<void>(folder().write("settings.toml", "timeline_megabytes = 0\n"));
  open({.source = "plummer", .bodies = 500}, false);
  const auto change = [&](const Device& next, Solver solver, std::size_t count, glm::ivec2 size) {
    ui().spec.device = next.id;
    ui().spec.physics.set(setting::kSolver, solver);
    ui().spec.bodies = count;
    ui().submit();
    glfwSetWindowSize(window().context().window(), size.x, size.y);
    EXPECT_EQ(
        wait_until([&](auto& now) { return ui().status.shown_bodies == now.shown_bodies && shown_step() > 0; }).error,
        "");
  };
  const auto settled_use = [&] {
    for (const Device& next : devices) {
      for (const Solver solver : {Solver::direct, Solver::fmm}) change(next, solver, 600, {400, 300});
    }
    change(device(), Solver::direct, 500, {400, 300});
    return ResourceUse::now(device());
  };
  settled_use();
  const ResourceUse before = settled_use();
  Random random(7);
  for (int i = 0; i < changes; ++i) {
    if (i % 100 == 0) std::cout << i << " changes: " << ResourceUse::now(device()) << '\n' << std::flush;
    const std::size_t most = device().is_gpu ? 30'000 : 1500;
    change(devices[random.bits() % devices.size()], random.bits() % 2 == 0 ? Solver::direct : Solver::fmm,
           random.bits() % 3 == 0 ? window().status().bodies() : 300 + random.bits() % most,
           {1 + random.bits() % 700, 1 + random.bits() % 700});
  }
  const ResourceUse after = settled_use();
  std::cout << "before: " << before << "\nafter: " << after << '\n';
  EXPECT_LT(after.host_mb - before.host_mb, 12);
  EXPECT_LT(after.gpu_mb - before.gpu_mb, 12);
  EXPECT_LE(after.gl_objects, before.gl_objects + 2);  // the clock's text comes and goes
}

TEST_P(WindowStress, WhatOneSceneNeededIsFreedWithIt) {
  open({.source = "plummer", .bodies = 512});
  const auto objects_at_rest = [&] {
    ui().simulation.set_paused(true);
    wait_until([&](auto&) { return window().viewport().settled(); });  // a finer picture has more levels
    for (int frame = 0; frame < 32; ++frame) window().frame();         // as long as unused text is kept
    return ResourceUse::now(device()).gl_objects;
  };
  const int before = objects_at_rest();
  for (const char* source : {"stream", "saturn", "moon-impact", "plummer"}) switch_to(source, 512);
  EXPECT_LE(objects_at_rest(), before + 2);  // the clock's text comes and goes
}

double number_from_environment(const char* name, double usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stod(text) : usual;
}

/// Its choices are seeded, but what they meet also depends on how far the run has come.
class Monkey : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    std::filesystem::current_path(folder().path());  // where films go once the monkey has cleared their folder
    static_cast<void>(folder().write("settings.toml", "timeline_megabytes = 1\n"));
    files_ = {folder().write("pair.csv", "mass,x,y\n1,0,0\n1,1,0\n"),
              folder().write("extreme.csv", "mass,x,y,vx,vy\n1e300,1e300,0,0,0\n0,0,0,1e-300,0\n1e-300,0,0,0,1e300\n"),
              folder().write("one.txt", "0 0 0 0 0 0 0\n"),
              folder().write("empty.hdf5", ""),
              folder().write("cut.hdf5", "\x89HDF\r\n"),
              folder().write("wrong.toml", "[[component]]\nmodel = 7\n"),
              folder().write("events.toml", "bodies = 400\n[[component]]\n[[event]]\nstep = 3\nadd = {size = 1e-9}\n"),
              folder() / "missing",
              folder().path().string()};
  }
  void TearDown() override {
    close();
    std::filesystem::current_path(first_folder_);
  }

  void watch_gl() {
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(
        [](GLenum, GLenum type, GLuint, GLenum, GLsizei, const GLchar* message, const void* errors) {
          if (type == GL_DEBUG_TYPE_ERROR) static_cast<std::string*>(const_cast<void*>(errors))->append(message);
        },
        &gl_errors_);
  }

  void act() {
    const double choice = random_.uniform();
    if (choice < 0.7 && !window().interface().controls().empty()) {
      use_control();
    } else if (choice < 0.83) {
      xdotool({"key", told(pick(kKeys))});
    } else if (choice < 0.91) {
      drag(anywhere(), anywhere(), pick(std::array{"1", "1", "2", "3"}));
    } else if (choice < 0.94) {
      xdotool({"click", "--repeat", pick(std::array{"1", "200"}), "--delay", "0", pick(std::array{"4", "5"})});
    } else if (choice < 0.97) {
      drop(told(pick(files_)));
    } else {
      resize(pick(std::array<glm::ivec2, 5>{{{1, 1}, {2, 700}, {1200, 3}, {301, 207}, {1279, 799}}}));
      xdotool({"key", pick(std::array{"p", "r", "g", "F1"})});
      resize(kSize);
    }
    ++actions;
    // The picker must not wander off among other people's files.
    if (!ui().settings.picker_folder.starts_with(folder().path().string())) {
      ui().settings.picker_folder = folder().path().string();
      ui().sheet = app::Sheet::none;
    }
    window().frame();
    ASSERT_EQ(gl_errors_, "");
    ASSERT_THAT(ui().error,
                testing::Not(testing::AnyOf(testing::HasSubstr("OpenGL"), testing::HasSubstr("CUDA failed"))));
    ASSERT_THAT(window().status().error,
                testing::Not(testing::AnyOf(testing::HasSubstr("OpenCL failed"), testing::HasSubstr("CUDA failed"))));
  }

  /// Whatever was done, a scene must open, run and show.
  void recover() {
    wait_until([&](auto&) { return !ui().is_opening(); });  // for which keys wait
    xdotool({"key", "Escape", "Escape", "Escape", "Escape", "Escape"});
    ui().wants_recording = ui().interface_hidden = ui().wants_full_screen = false;
    ui().render_job.reset();
    ui().second_screen = app::SecondPicture::off;
    ui().speed = 1;
    ui().settings.panel_scale = 1;
    ui().settings.quality = app::Quality::half;
    ui().spec = {.source = pick(std::array{"collision", "antennae"}), .bodies = 600, .device = device().id};
    ui().submit();
    ui().simulation.reset();
    ui().simulation.set_paused(false);
    resize(kSize);
    wait_until([&](auto& now) {
      return now.bodies() == 600 && ui().status.shown_bodies == now.shown_bodies && shown_step() > 0 &&
             !ui().recorder.busy();
    });
  }

  /// Some controls show only with a lesson, planets, a chosen body, gas, rock or a box.
  void open_in_turn(std::size_t round) {
    switch_to(kScenes.at(round % kScenes.size()), 512);
    if (round % 4 == 1) ui().select(1);
  }

  static constexpr std::array kScenes{"dark-matter",         "solar-system",    "growing-web",     "collision",
                                      "prograde-retrograde", "gas-spiral",      "lagrange-points", "tidal-streams",
                                      "moon-impact",         "saturn",          "first-light",     "core-collapse",
                                      "black-hole",          "planet-formation"};
  static constexpr glm::ivec2 kSize{760, 720};
  int actions = 0;

 private:
  static constexpr std::array kKeys{"space", "Right",  "b",      "BackSpace", "ctrl+z", "g",  "ctrl+o", "ctrl+s",
                                    "p",     "r",      "c",      "h",         "F11",    "F1", "w",      "v",
                                    "f",     "1",      "2",      "o",         "Home",   "k",  "Escape", "Tab",
                                    "t",     "ctrl+y", "ctrl+r", "Next",      "Prior"};
  static constexpr std::array kTyped{"0",
                                     "-0",
                                     "1",
                                     "-1",
                                     "2",
                                     "33",
                                     "257",
                                     "0,5",
                                     "1e-9",
                                     "1e9",
                                     "1e-320",
                                     "1e308",
                                     "-1e308",
                                     "1e999",
                                     "nan",
                                     "inf",
                                     "1G",
                                     "2G",
                                     "5k",
                                     " ",
                                     "%s%n",
                                     "##",
                                     "18446744073709551616"};

  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices[random_.bits() % choices.size()];
  }
  /// So that a failure's output shows what led to it.
  static std::string told(const std::string& action) {
    std::cout << action << " | " << std::flush;
    return action;
  }
  glm::ivec2 anywhere() { return {random_.bits() % kSize.x, random_.bits() % kSize.y}; }
  void resize(glm::ivec2 size) { glfwSetWindowSize(window().context().window(), size.x, size.y); }

  /// Mostly the least used of those in view, so that it gets into every corner.
  void use_control() {
    std::vector<std::pair<std::string, glm::vec2>> controls(window().interface().controls().begin(),
                                                            window().interface().controls().end());
    auto chosen = pick(controls);
    for (std::size_t i = 0; i < controls.size(); ++i) {
      const auto other = pick(controls);
      if (uses_[other.first] < uses_[chosen.first]) chosen = other;
    }
    const auto& [label, place] = chosen;
    ++uses_[told(label)];
    if (label.ends_with("slider") || label == "Timeline" ||
        (label.find(" key ") != std::string::npos && uses_[label] % 2 == 0) || label.starts_with("Film's")) {
      // The far end of the count's slider is more than a CPU makes in a moment.
      const bool costly = label == "Bodies slider" && !device().is_gpu;
      return drag(place, place + glm::vec2(random_.uniform(-150, costly ? -40 : 150), 0));
    }
    point_at(place);
    xdotool({"click", "1"});
    if (app::Interface::is_typing()) xdotool({"type", "--delay", "0", "--", told(pick(kTyped)) + "\r"});
  }

  std::filesystem::path first_folder_ = std::filesystem::current_path();
  Random random_{static_cast<std::uint64_t>(number_from_environment("VIRIAL_MONKEY_SEED", 1))};
  std::vector<std::string> files_;
  std::map<std::string, int> uses_;
  std::string gl_errors_;
};

TEST_P(Monkey, BreaksNothing) {
  constexpr int kActionsInRound = 40;
  const double seconds = number_from_environment("VIRIAL_MONKEY_SECONDS", 0);
  open({.source = "collision", .bodies = 600}, false);
  ui().settings.picker_folder = folder().path().string();
  watch_gl();
  if (seconds > 0) {
    // What is loaded once for a kind of scene is no growth.
    for (const char* scene : kScenes) switch_to(scene, 512);
    switch_to("collision", 600);
  }
  std::vector<ResourceUse> use;
  for (const Stopwatch spent; use.size() < 2 || spent.seconds() < seconds;) {
    for (int action = 0; action < kActionsInRound; ++action) ASSERT_NO_FATAL_FAILURE(act());
    recover();
    use.push_back(ResourceUse::now(device()));
    std::cout << '\n' << actions << " actions: " << use.back() << std::endl;
    open_in_turn(use.size() - 1);
  }
  if (seconds == 0) return;

  // Drivers and compilers fill their caches in the first half. What comes and goes is left out by taking the least.
  const auto least = [&](std::size_t quarter, auto ResourceUse::*kind) {
    const std::span part = std::span(use).subspan(quarter * use.size() / 4, (use.size() + 3) / 4);
    return std::ranges::min(part, {}, kind).*kind;
  };
  EXPECT_LT(least(3, &ResourceUse::host_mb), least(1, &ResourceUse::host_mb) + 12);
  EXPECT_LT(least(3, &ResourceUse::gpu_mb), least(1, &ResourceUse::gpu_mb) + 12);
  EXPECT_LE(least(3, &ResourceUse::gl_objects), least(1, &ResourceUse::gl_objects) + 16);
}

VIRIAL_ON_CPU_AND_GPUS(WindowStress);
VIRIAL_ON_CPU_AND_GPUS(Monkey);

}  // namespace
}  // namespace virial::test
