// Films, lessons and series in the window.
#include <fmt/format.h>

#include "app/view/camera_path.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowFilm : public WindowTest {
 protected:
  void go_to(double seconds) {
    ui().seek(seconds);
    settle();
  }
};

TEST_P(WindowFilm, AnEncounterIsDesignedAndRenderedAsRecordWould) {
  open({.source = "figure-eight"});
  click("Build");
  click("New");
  click("A galaxy");
  settle();
  type_into("Bodies", "100");
  settle();
  click("Add");
  click("Add Galaxy");
  settle();
  click("Meddle");
  type_into("Pericentre", "9");
  settle();

  click("Tracks");
  click("+ Camera");
  click("+ Pace");
  go_to(1);
  click("+ Pace");
  type_into("Key pace.2.speed", "0.1");
  click("+ Captions");
  type_into("Key caption.1.text", "First passage");
  click("Done");
  drag({500, 200}, {600, 260});
  click("+ Camera");
  click("Done");
  click("Film");
  type_into("Length", "10");
  EXPECT_NEAR(ui().film_end(), 1.45, 1e-9);  // the ramp to a tenth takes 5.5 s of film

  click("Render it");
  type_into("Width", "96");
  type_into("Height", "54");
  type_into("Frames a second", "2");
  click("File");
  click("png");
  click("×10");
  click("Points for Blender");
  click("Start");
  wait_for_file("virial-film-001");
  xdotool({"key", "Escape"});

  const auto report = report_of({"record", save_as("Encounter"), "--bodies", "1000", "--size", "96x54", "--fps", "2",
                                 "--device", device().id, "-o", folder() / "again/"});
  ASSERT_EQ(report["frames"], 20);
  for (int frame = 0; frame < 20; ++frame) {
    const std::string name = fmt::format("/frame_{:05}.png", frame);
    EXPECT_TRUE(read_png(folder() / ("virial-film-001" + name)).pixels == read_png(folder() / ("again" + name)).pixels)
        << frame;
  }
  EXPECT_THAT(read_file(folder() / "virial-film-001-points/frame_00019.ply"), testing::StartsWith("ply\n"));
}

TEST_P(WindowFilm, TheWindowWorksDuringARenderWhichCanBeCancelled) {
  open({.source = folder().write("long.toml", "film = { seconds = 1e5 }\ncomponent = { model = 'body' }")});
  xdotool({"key", "ctrl+r"});
  click("Draft");
  click("File");
  click("png");
  click("Start");
  wait_until([&](auto&) { return ui().render_job->progress().preview; });
  xdotool({"key", "Escape"});
  step_once();
  xdotool({"key", "ctrl+r"});
  click("Cancel");
  wait_until([&](auto&) { return !ui().render_job; });
  EXPECT_THAT(ui().error, testing::HasSubstr("frames are in"));
  EXPECT_EQ(read_png(folder() / "virial-film-001/frame_00000.png").size, glm::ivec2(640, 360));
}

TEST_P(WindowFilm, KeysAreDraggedAndTheFilmTrimmed) {
  open({.source = "figure-eight"});
  click("Tracks");
  go_to(2);
  ui().simulation.edit({.body = "A", .remove = true});
  click("+ Look");
  ui().look.axes = true;
  click("Done");
  const float second =
      (find("Camera key 2").value_or(glm::vec2()).x - find("Camera key 1").value_or(glm::vec2()).x) / 20;
  for (const char* key : {"Events key 1", "Look key 1", "Film's start"}) {
    const glm::vec2 place = find(key).value_or(glm::vec2());
    drag(place, place + glm::vec2(3 * second, 0));
    settle();
  }
  EXPECT_NEAR(ui().staging.film.start, 3, 0.2);
  go_to(4.7);
  EXPECT_TRUE(ui().status.bodies() == 3 && !ui().look.axes);
  go_to(5.3);
  EXPECT_TRUE(ui().status.bodies() == 2 && ui().look.axes);

  // The camera is at once where the path is.
  drag({500, 200}, {700, 300});
  click("Rehearse");
  ui().simulation.set_paused(true);
  settle();
  window().frame();
  EXPECT_NEAR(ui().director.pose().azimuth, app::pose_on_path(ui().staging.path, ui().view.instant().seconds).azimuth,
              0.5);
}

TEST_P(WindowFilm, ALessonKeepsToTheRunsTimeWaitsAndTurnsItsPages) {
  open({.source = folder().write("lesson.toml", R"(
physics = { dt = 0.01 }
component = { model = "body" }
caption = [{ text = "One", from_time = 0, to_time = 2, wait = true }, { text = "Two", from_time = 30, to_time = 32 }])")});
  type_into("Speed", "70");
  type_into("Step size", "0.02");
  click("Play");
  const RunStatus waiting =
      wait_until([](auto& now) { return now.paused && !now.sought && now.time > 0 && now.time < 2; });
  EXPECT_GT(waiting.time, 1);
  type_into("Speed", "0.01");
  xdotool({"key", "Next"});
  EXPECT_THAT(wait_until([](auto& now) { return !now.sought; }).time, testing::AllOf(testing::Gt(30), testing::Lt(31)));
}

TEST_P(WindowFilm, APresentationGoesOnWhenTheWebHasReachedToday) {
  open({.source = "figure-eight"});
  ui().speed = 100;
  ui().present(
      {folder().write("web.toml",
                      "bodies = 512\ncosmology = { box = 500 }\nphysics = { dt = 0.3 }\nfilm = { seconds = 99 }"),
       "pythagorean"},
      false);
  wait_until([](auto& now) { return now.spec.source == "pythagorean"; });
  EXPECT_EQ(ui().page, 1);
}

TEST_P(WindowFilm, ASeriesIsScrubbedAndItsTaggedBodiesFollowedBack) {
  std::filesystem::create_directory(folder() / "series");
  const std::string pair = folder().write("pair.csv", "mass,x,y,vx,vy\n1,-1,0,1,0\n1,1,0.5,-1,0\n");
  report_of(
      {"run", pair, "--gravity", "0", "--dt", "0.5", "--steps", "4", "--every", "1", "-o", folder() / "series/s.hdf5"});
  open({.source = "figure-eight"});
  drop(folder() / "series");
  settle();
  go_to(12.5);
  EXPECT_NEAR(ui().view.instant().markers.at(0).position.x, 0.25, 1e-9);
  wait_for_camera();
  click("Parts");
  click("Tag by box");
  const glm::vec2 first = lens().project(ui().view.instant().markers[0].position).value_or(glm::vec3());
  drag(first - 15.0F, first + 15.0F);
  wait_until([&](auto&) { return !ui().look.parts.empty(); });
  go_to(0);
  EXPECT_EQ(ui().view.instant().markers[0].position.x, -1);
  const std::vector<app::Marker>& markers = ui().status.appearance->markers;
  EXPECT_EQ(markers[0].look_in(ui().look).colour, Paint::green);
  EXPECT_EQ(markers[1].look_in(ui().look).colour, std::nullopt);
}

TEST_P(WindowFilm, ASecondScreenShowsThePictureFlatOrForADome) {
  open({.source = "plummer", .bodies = 2000});
  ui().look.clock = ui().look.scale_bar = ui().settings.clock = ui().settings.scale_bar = false;
  for (const auto kind : {app::SecondPicture::flat, app::SecondPicture::dome}) {
    ui().second_screen = kind;
    xdotool({"key", "shift"});
    const render::Image shown = read_picture(*window().second_screen()->picture());
    const bool is_dome = kind == app::SecondPicture::dome;
    EXPECT_EQ(shown.size, glm::ivec2(is_dome ? 360 : 640, 360));
    // A dome's subject is 50 degrees from its zenith.
    EXPECT_LT(glm::distance(centre_of_light(shown), is_dome ? glm::dvec2(180, 280) : glm::dvec2(320, 180)), 25);
  }
}

VIRIAL_ON_CPU_AND_GPUS(WindowFilm);

}  // namespace
}  // namespace virial::test
