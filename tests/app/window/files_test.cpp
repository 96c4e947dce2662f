// What the window opens, records and remembers.

#include "sim/io/formats.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowFiles : public WindowTest {};

TEST_P(WindowFiles, AnEncounterIsEditedAndSavedAsAScene) {
  open({.source = "collision", .bodies = 600});
  click("Meddle");
  type_into("Mass ratio", "0.5");
  type_into("Step size", "40");
  click("Use suggestion");
  const RunStatus edited = wait_until([](auto& now) { return now.physics.dt < 10; });
  xdotool({"key", "c", "k"});
  const std::string path = save_as("Mine");
  const Scene saved = load_scene({.source = path});
  EXPECT_NEAR(global_mass(saved.bodies), 1.5 * 3.75e11, 1);
  EXPECT_TRUE(saved.bodies == load_scene(edited.spec).bodies);
  EXPECT_TRUE(saved.info.physics == edited.physics);
  EXPECT_EQ(saved.info.description.look.colour, Colouring::origin);
  EXPECT_EQ(saved.info.description.path.size(), 5);
}

TEST_P(WindowFiles, ASavedSceneHasTheBodiesThatWereAddedEditedAndRemoved) {
  open({.source = folder().write("three.csv", "name,mass,x,y\nA,1,0,0\nB,1,5,0\nC,1,0,5\n")});
  ui().simulation.edit({.body = "A", .mass = 7});
  ui().simulation.edit({.body = "B", .remove = true});
  ui().simulation.throw_in({.model = Model::body, .name = "D", .mass = 2, .placement = {{9, 9, 0}}});
  wait_until([](auto& now) { return now.edits.size() == 3; });
  const std::string path = save_as("Mine");
  report_of({"run", path, "--steps", "0", "-o", folder() / "saved.hdf5"});
  EXPECT_THAT(read_body_file(folder() / "saved.hdf5").bodies.mass, testing::ElementsAre(7, 1, 2));
}

TEST_P(WindowFiles, FilesOpenByDropOrPickerAndFaultsShow) {
  const std::string pair = folder().write("a ## pair.csv", "mass,x,y\n1,0,0\n1,1,0\n");
  open({.source = "plummer", .bodies = 300});
  drop(folder().write("bad.txt", "1 2 x 4 5 6 7\n"));
  EXPECT_THAT(wait_until([](auto& now) { return !now.error.empty(); }).error, testing::HasSubstr("bad.txt:1"));
  click("Dismiss");
  drop(folder().write("three.csv", "mass,x,y\n1,0,0\n1,1,0\n1,0,1\n"));
  wait_until([](auto& now) { return now.bodies() == 3; });
  xdotool({"key", "ctrl+o"});
  wait_until([](auto&) { return app::Interface::is_typing(); });
  xdotool({"key", "b", "Escape"});
  wait_until([&](auto&) { return ui().sheet == app::Sheet::none; });
  EXPECT_GT(window().status().physics.dt, 0);
  EXPECT_EQ(window().status().error, "");

  click("Open");
  type(folder().path().string());
  click("a ## pair.csv");
  EXPECT_EQ(wait_until([](auto& now) { return now.bodies() == 2; }).spec.source, pair);

  click("Open");
  wait_until([](auto&) { return app::Interface::is_typing(); });
  std::promise<void> let_go = hold_up_run();
  xdotool({"type", "three.csv\r"});
  let_go.set_value();
  wait_until([](auto& now) { return now.bodies() == 3; });
  EXPECT_FALSE(ui().shows_tracks || ui().interface_hidden || ui().wants_recording) << "its letters are no shortcuts";
}

TEST_P(WindowFiles, ARecordingSurvivesAResizeAndANewCount) {
  open({.source = "plummer", .bodies = 300}, false);
  ui().settings.film_kind = render::FilmKind::png;
  xdotool({"key", "r"});
  glfwSetWindowSize(window().context().window(), 501, 577);
  type_into("Bodies", "700");
  wait_until([](auto& now) { return now.bodies() == 700 && now.steps > 2; });
  // A frame is recorded only when a step has arrived, which a busy device delays.
  const double so_far = ui().recorder.seconds();
  wait_until([&](auto&) { return ui().recorder.seconds() > so_far + 0.08; });
  xdotool({"key", "r"});
  wait_for_file("virial-film-001");
  int frames = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder() / "virial-film-001")) {
    EXPECT_EQ(read_png(file.path()).size, glm::ivec2(760, 720));
    ++frames;
  }
  EXPECT_GE(frames, 5);

  // The picture follows the window, and a second screenshot has a name of its own.
  xdotool({"key", "space", "p"});
  wait_for_file("virial-shot-001.png");
  ui().settings.record_panel = true;
  xdotool({"key", "p"});
  wait_for_file("virial-shot-002.png");
  const render::Image bare = read_png(folder() / "virial-shot-001.png");
  EXPECT_EQ(bare.size, glm::ivec2(501, 577));
  EXPECT_LT(glm::distance(centre_of_light(bare), {250, 288}), 25);
  const glm::ivec2 button(find("Reset").value_or(glm::vec2()) + glm::vec2(25, 0));
  const glm::u8vec4 panel = read_png(folder() / "virial-shot-002.png").at(button.x, button.y);
  EXPECT_GT(panel.b, panel.r + 15);
  EXPECT_NE(panel, bare.at(button.x, button.y));
}

TEST_P(WindowFiles, ClosingLeavesAPlayableFilm) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "needs ffmpeg";
  open({.source = "figure-eight"}, false);
  xdotool({"key", "r"});
  wait_until([&](auto&) { return ui().recorder.seconds() > 0.1; });
  const std::string frames = std::to_string(std::lround(60 * ui().recorder.seconds()));
  close();
  EXPECT_EQ(run_program({"ffprobe", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0",
                         folder() / "virial-film-001.mp4"})
                .out,
            frames + '\n');
}

TEST_P(WindowFiles, ATakeEndsInTheLiveRunsStateAndView) {
  open({.source = "plummer", .bodies = 400}, false);
  type_into("Step size", "0.02");
  click("Meddle");
  click("Cluster");
  drag({600, 200}, {520, 260});
  drag({600, 200}, {500, 200});
  wait_until([](auto& now) { return now.bodies() == 440; });
  click("Pause");
  drag({600, 200}, {500, 260});
  wait_for_camera();
  click("Film");
  click("Take");
  wait_for_file("virial-take-001.toml");
  click("Snapshot");
  wait_for_file("virial-snapshot-001.hdf5");
  report_of({"record", folder() / "virial-take-001.toml", "-o", folder() / "replay/", "--size", "64x36", "--fps", "2",
             "--snapshot", folder() / "replay.hdf5", "--device", device().id});
  EXPECT_TRUE(read_body_file(folder() / "replay.hdf5").bodies ==
              read_body_file(folder() / "virial-snapshot-001.hdf5").bodies);
  EXPECT_TRUE(read_scene_file(folder() / "virial-take-001.toml").path.back().pose == ui().director.pose());
}

TEST_P(WindowFiles, SettingsPersistAndADamagedFileIsLeftAlone) {
  open({.source = "figure-eight"});
  click("Look");
  click("Axes");
  open({.source = "figure-eight"});
  EXPECT_TRUE(ui().look.axes);
  close();
  const std::string path = folder().write("settings.toml", "axis = true\n");
  open({.source = "figure-eight"});
  EXPECT_THAT(ui().error, testing::HasSubstr("nearest valid key is axes"));
  close();
  EXPECT_EQ(read_file(path), "axis = true\n");
}

TEST_P(WindowFiles, ThePanelStillShowsAtAnotherSize) {
  open({.source = "figure-eight"});
  ui().settings.record_panel = true;
  click("Look");
  for (const double scale : {0.85, 1.6}) {
    ui().settings.panel_scale = scale;
    point_at({700, 300 * scale});  // the layout takes a few frames
    xdotool({"key", "p"});
    const std::string name = scale < 1 ? "virial-shot-001.png" : "virial-shot-002.png";
    wait_for_file(name);
    const glm::ivec2 button(find("Reset").value_or(glm::vec2()) + glm::vec2(25 * std::min(scale, 1.1), 0));
    const glm::u8vec4 panel = read_png(folder() / name).at(button.x, button.y);
    EXPECT_GT(panel.b, panel.r + 15);
    EXPECT_EQ(ui().error, "");
  }
}

TEST_P(WindowFiles, ARealFileRuns) {
  const auto path = real_input("text/nbabel_input1k");
  if (!path) GTEST_SKIP() << "VIRIAL_TEST_DATA is not set";
  open({.source = path.value_or("")}, false);
  wait_until([](auto& now) { return now.steps > 10; });
  click("Pause");
  step_once();
  expect_buffer_holds_the_run();
}

VIRIAL_ON_CPU_AND_GPUS(WindowFiles);

}  // namespace
}  // namespace virial::test
