// Scenes made in the window.
#include "app/window/objects.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowBuilder : public WindowTest {
 protected:
  void begin(const char* first = "A star, for planets") {
    open({.source = "figure-eight"});
    click("Build");
    click("New");
    click(first);
    settle();
  }

  RunStatus add(const std::string& kind) {
    click("Add");
    click("Add " + kind);
    return settle();
  }

  Elements orbit_of(std::size_t body, std::size_t host) {
    const app::Instant& shown = ui().view.instant();
    const std::vector<app::Marker>& markers = ui().status.appearance->markers;
    return elements_from(shown.markers.at(body).position - shown.markers.at(host).position,
                         shown.markers[body].velocity - shown.markers[host].velocity,
                         shown.gravity * (markers[body].mass + markers[host].mass));
  }
};

TEST_P(WindowBuilder, AStarWithThreePlanetsAndAMoonIsSavedAndOpenedAgain) {
  begin();
  for (int planet = 0; planet < 3; ++planet) add("Planet");
  glfwSetWindowSize(window().context().window(), 1100, 720);  // which has room for all keys
  type_into("Key component.4.elements.semi_major_axis", "747989353.5 km");
  settle();
  type_into("Key component.4.elements.eccentricity", "0.25");
  settle();
  click("Object 2");
  add("Moon");
  EXPECT_NEAR(orbit_of(3, 0).semi_major_axis, 5, 1e-3);
  EXPECT_NEAR(orbit_of(3, 0).eccentricity, 0.25, 1e-3);
  const double moons_axis = orbit_of(4, 1).semi_major_axis;
  const Bodies built = load_scene(ui().spec).bodies;
  save_as("Home");
  EXPECT_FALSE(ui().has_unsaved_work());

  open({.source = "figure-eight"});
  click("Scene");
  click("Mine");
  click("My Home");
  EXPECT_TRUE(load_scene(settle().spec).bodies == built);
  ui().seek(6);  // about a year
  settle();
  EXPECT_NEAR(orbit_of(4, 1).semi_major_axis / moons_axis, 1, 0.05);
}

TEST_P(WindowBuilder, EveryKindOfObjectRunsInEveryKindOfScene) {
  for (const app::Object first : {app::Object::star, app::Object::cluster, app::Object::galaxy}) {
    Description scene = app::new_scene(first, device());
    if (scene.bodies) scene.bodies = 400;
    open({.source = "new", .scene = std::make_shared<Description>(scene)});
    for (std::size_t i = 0; i < names_of(first).size(); ++i) {
      const auto kind = static_cast<app::Object>(i);
      if (kind == app::Object::rocky_planet) continue;
      scene = ui().scene();
      app::add_object(scene, kind, ui(), 0);
      if (scene.bodies) scene.bodies = 400;
      const std::size_t count = scene.components.size();
      ui().set_scene(scene);
      const RunStatus added = settle();
      ASSERT_EQ(added.error + added.info->obstacle, "") << name_of(first) << " and " << name_of(kind);
      EXPECT_EQ(added.info->description.components.size(), count);
    }
  }
}

TEST_P(WindowBuilder, RockyPlanetsAreAddedAndThrown) {
  Description scene = app::new_scene(app::Object::rocky_planet, device());
  scene.bodies = 1000;
  open({.source = "new", .scene = std::make_shared<Description>(scene)});
  click("Build");
  const RunStatus aimed = add("Rocky planet");
  EXPECT_EQ(aimed.error, "");
  EXPECT_TRUE(aimed.info->description.orbit.value_or(Orbit()).impact == Impact());
  click("Meddle");
  click("Rocky planet");
  drag({600, 200}, {520, 260});
  EXPECT_EQ(wait_until([](auto& now) { return now.bodies() == 1100 || !now.error.empty(); }).error, "");
  EXPECT_TRUE(step_once().physics.gravity.has_rock());
}

TEST_P(WindowBuilder, ABodyPlacedBesideAPlanetGoesRoundIt) {
  begin();
  add("Planet");
  Pose close = ui().director.pose();
  close.target = ui().view.instant().markers[1].position;
  close.radius = 0.005;
  ui().director.steer().jump_to(close);
  click("Meddle");
  click("Planet");
  point_at({640, 300});
  xdotool({"click", "1"});
  EXPECT_EQ(settle().appearance->markers.at(2).name, "Moon");
  EXPECT_LT(orbit_of(2, 1).eccentricity, 1e-6);
}

TEST_P(WindowBuilder, UndoAndRedoCoverEditsAndNothingElse) {
  begin();
  add("Planet");
  xdotool({"key", "k"});
  step_once();
  xdotool({"key", "ctrl+z"});
  EXPECT_TRUE(ui().staging.path.empty());
  EXPECT_EQ(settle().steps, 1);
  for (int press = 0; press < 3; ++press) {
    xdotool({"key", "ctrl+z"});
    EXPECT_EQ(settle().bodies(), 1);  // and never the figure eight's three
  }
  xdotool({"key", "ctrl+y"});
  EXPECT_EQ(settle().bodies(), 2);
  xdotool({"key", "ctrl+y"});
  EXPECT_EQ(ui().staging.path.size(), 1);
}

TEST_P(WindowBuilder, UnsavedWorkIsAskedAboutAndOutlivesACrash) {
  begin();
  add("Planet");
  drop("plummer");
  click("Go back");
  glfwSetWindowShouldClose(window().context().window(), GLFW_TRUE);
  EXPECT_TRUE(window().frame());
  click("Go back");
  EXPECT_EQ(settle().bodies(), 2);

  open({.source = "figure-eight"});  // with no answer, as after a crash
  click("Recover it");
  EXPECT_EQ(settle().bodies(), 2);
  glfwSetWindowShouldClose(window().context().window(), GLFW_TRUE);
  click("Discard them");
  EXPECT_FALSE(window().frame());
  open({.source = "figure-eight"});
  EXPECT_FALSE(find("Recover it"));
}

TEST_P(WindowBuilder, ASavedSceneMovesWithItsDataAndAHandWrittenOneIsKept) {
  std::filesystem::create_directory(folder() / "here");
  const std::string text = "# My notes\ncomponent = { model = 'body', position = [9, 0, 0] }\n";
  const std::string table = folder().write("here/pair.csv", "mass,x,y\n1,0,0\n1,1,0\n");
  open({.source = folder().write("here/mine.toml", text)});
  click("Build");
  click("Add");
  click("Add File");
  type(table);
  settle();
  click("Save");
  wait_for_file("mine.toml");
  std::filesystem::rename(folder() / "here", folder() / "there");
  EXPECT_EQ(load_scene({.source = folder() / "there/mine.toml"}).bodies.size(), 3);
  EXPECT_EQ(read_file(folder() / "there/mine.toml.1"), text);
}

std::vector<std::string> scenes_of(std::string_view group) {
  std::vector<std::string> names;
  for (const BuiltInScene& scene : built_in_scenes()) {
    if (scene.description.group == group) names.push_back(scene.name);
  }
  return names;
}

TEST_P(WindowBuilder, TheGalleryWorksByKeyboard) {
  open({.source = "antennae", .bodies = 300});
  for (const char* key : {"g", "Right", "Right", "Left", "Return"}) xdotool({"key", key});
  const RunStatus opened = settle();
  EXPECT_EQ(opened.spec.source, scenes_of("Galaxies").at(1));
}

TEST_P(WindowBuilder, TheGallerysLastRowCanBeReached) {
  open({.source = "trappist-1"});
  for (const char* key : {"g", "Down", "Down", "Down", "Down"}) xdotool({"key", key});
  EXPECT_LT(find(scenes_of("Planets").back()).value().y, 720 - 100);  // a tile is over 200 pixels high
}

VIRIAL_ON_CPU_AND_GPUS(WindowBuilder);

}  // namespace
}  // namespace virial::test
