#include "sim/scene/scene_file.hpp"

#include <gmock/gmock.h>

#include <numbers>
#include <set>

#include "common/errors.hpp"
#include "sim/core/extent.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/key_help.hpp"
#include "sim/scene/run.hpp"
#include "sim/sky/solar_system.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kCluster = "[[component]]\nmodel = \"plummer\"\n";

class SceneFile : public testing::Test {
 protected:
  Scene load(const std::string& text, RunSpec spec = {}) {
    spec.source = folder.write("scene.toml", text);
    return load_scene(spec);
  }

  void expect_refusal(const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { load(text); }, testing::ThrowsMessage<Error>(HasSubstr(message))) << text;
  }

  TemporaryFolder folder;
};

std::size_t count_from(const Bodies& bodies, int origin) {
  return std::ranges::count(bodies.lineage, origin, &Lineage::origin);
}

TEST_F(SceneFile, EveryBuiltInSceneReadsBackEqual) {
  std::vector<std::string> names;
  for (const BuiltInScene& scene : built_in_scenes()) {
    write_scene_file(folder / "copy.toml", scene.description);
    EXPECT_TRUE(read_scene_file(folder / "copy.toml") == scene.description) << scene.name;
    EXPECT_GE(scene.description.path.size(), 2) << scene.name;
    names.push_back(scene.name);
  }
  EXPECT_THAT(names, ElementsAre("collision", "gas-merger", "antennae", "milky-way-andromeda", "spiral", "gas-spiral",
                                 "cosmic-web", "first-light", "ring", "plummer", "core-collapse", "cold-collapse",
                                 "evrard", "stream", "galactic-centre", "black-hole", "tidal-disruption", "inspiral",
                                 "moon-impact", "torn-moon", "solar-system", "earth-moon", "saturn", "jupiter-moons",
                                 "apophis", "halley", "trappist-1", "planet-formation", "asteroid-belt", "trojans",
                                 "shepherd-moon", "figure-eight", "pythagorean", "dark-matter", "prograde-retrograde",
                                 "lagrange-points", "tidal-streams", "growing-web"));
}

TEST_F(SceneFile, AnyNumbersAndTextReadBackExactly) {
  check_property(200, [&] {
    const auto any_number = [] { return std::ldexp(any_between(1, 1 << 30) / 7.0, any_between(-150, 120)); };
    Description scene{
        .title = *rc::gen::element<std::string>("a \"b\" \\ 'c'", "two\nlines # no comment", "Hénon α", "'''"),
        .seed = *rc::gen::arbitrary<std::uint64_t>(),
        .physics = {setting::kDt(-any_number()), setting::kAccuracy(Accuracy::standard)},
        .components = {{.model = Model::file, .file = folder / "in side/a.csv", .mass = any_number()}},
        .camera = Pose{{any_number(), 0, -1e22}, any_number()}};
    scene.events = {{.step = 3, .hold = 0.1, .add = Component{.model = Model::body, .type = BodyType::black_hole}},
                    {.step = 3, .steps_per_frame = 9, .look = Look{.colour = Colouring::line_of_sight, .hidden = {}}}};
    write_scene_file(folder / "any.toml", scene);
    RC_ASSERT(read_scene_file(folder / "any.toml") == scene);
  });
  EXPECT_THAT(read_file(folder / "any.toml"), HasSubstr("file = \"in side/a.csv\""));
}

TEST_F(SceneFile, WhatALessonHasReadsBackEqual) {
  const Description scene = load(kCluster + R"(
[camera]
follow = "Center"
fov = 60
[look]
part = [{ of = "1 Star", colour = "cyan", brightness = 2 }, { of = 2, hide = true }]
turn_with = "id 3"
[[event]]
seconds = 2
look = { part = [], turn_with = "", plots = ["Virial ratio"] }
[[event]]
step = 5
resample = 0.5
weightless = "halo"
edit = { body = "id 1", position = [1, 2, 3], remove = true }
[[caption]]
text = "M☉ 星系"
from = 1
[comparison]
key = "physics.solver"
value = "direct"
)",
                                 {.bodies = 10})
                                .info.description;
  EXPECT_EQ(scene.follow, "centre");
  EXPECT_THAT(scene.look.parts,
              ElementsAre(PartLook{{0, BodyType::star}, Paint::cyan, 2}, PartLook{.of = {1}, .hide = true}));
  EXPECT_TRUE(scene.cues.at(0).look.parts.empty() && scene.cues[0].look.has_plots() && !scene.cues[0].look.has_frame());
  write_scene_file(folder / "copy.toml", scene);
  EXPECT_TRUE(read_scene_file(folder / "copy.toml") == scene);

  expect_refusal(kCluster + "[[event]]\nseconds = 1\ndt = 2\n", "a look and nothing else");
  expect_refusal(kCluster + "[[caption]]\nfrom = 2\nto = 1\n", "must end after it begins");
  expect_refusal(kCluster + "[[slider]]\nkey = \"physics.softning\"\n",
                 "slider, as overridden: unknown key physics.softning");
  expect_refusal(kCluster + "[look.part]\nof = \"dust\"\n", "'dust' is not a component's number");
}

std::string repeated(const std::string& text, int times) {
  std::string whole;
  for (int i = 0; i < times; ++i) whole += text;
  return whole;
}

TEST_F(SceneFile, LooksThatInheritLongListsStayShort) {
  const std::string parts = kCluster + repeated("[[look.part]]\nof = '1'\nbrightness = 2\n", 2000);
  const std::string look = "[[event]]\nseconds = 9\nlook = { bloom = 0 }\n";
  const std::string text = parts + repeated(look, 200) + "[[event]]\nseconds = 9\nlook = { part = [] }\n" + look;
  report_of({"run", folder.write("a.toml", text), "--bodies", "50", "--steps", "1", "-o", folder / "a.hdf5"});
  EXPECT_LT(std::filesystem::file_size(folder / "a.hdf5"), 1'000'000);
  const Description resumed = describe({.source = folder / "a.hdf5"});
  ASSERT_EQ(resumed.cues.size(), 202);
  EXPECT_EQ(resumed.cues[199].look.parts.size(), 2000);
  EXPECT_THAT(resumed.cues[201].look.parts, testing::IsEmpty());

  expect_refusal(parts + repeated(look, 1001), "2000000 parts in all");
  expect_refusal(kCluster + repeated("[[look.part]]\nof = '1'\nids = '1-1000000'\n", 2000), "32000000 ids in all");
  expect_refusal(kCluster + repeated("[[event]]\nstep = 1\n", 100'001), "100000 events at most");
}

TEST_F(SceneFile, AnyKeyCanBeOverridden) {
  const auto with = [](const char* source, std::initializer_list<const char*> texts) {
    RunSpec spec{.source = source};
    for (const char* text : texts) spec.overrides.push_back(parse_override(text));
    return describe(spec);
  };
  const Description scene =
      with("collision", {"Orbit.Pericentre = 20000 pc", "component.2.mass=1e11", "title=No. #1, = 2", "look.hide=[]",
                         "caption.1.text=Hi", "component.3.model=body", "component.3.position=1, 2, 3"});
  EXPECT_DOUBLE_EQ(scene.orbit.value_or(Orbit()).pericentre, 20);
  EXPECT_EQ(scene.components[1].mass, 1e11);
  EXPECT_EQ(scene.components.at(2).placement.position, (Vec3{1, 2, 3}));
  EXPECT_EQ(scene.title, "No. #1, = 2");
  EXPECT_EQ(scene.captions.at(0).text, "Hi");
  EXPECT_TRUE(scene.look.shows(BodyType::halo));
  EXPECT_EQ(with("solar-system", {"component.jupiter.mass=0.1"}).components[5].mass, 0.1);
  EXPECT_DOUBLE_EQ(with("cosmic-web", {"cosmology.omega_matter=0.75"}).cosmology.value_or(Cosmology()).lambda, 0.25);
  for (const auto& fault : {std::pair("component.mass=1", "a number from 1 to 2"),
                            {"component.7.mass=1", "no '7'"},
                            {"physics.dt=fast", "physics.dt must be a number"},
                            {"physics", "like orbit.pericentre=20"},
                            {"title.x.y=1", "no 'x'"}})
    EXPECT_THAT([&] { with("collision", {fault.first}); }, testing::ThrowsMessage<Error>(HasSubstr(fault.second)));
}

TEST_F(SceneFile, NoWordIsOfferedUnlessOneIsNear) {
  expect_refusal(kCluster + "[orbit]\nbanana = 1\n",
                 "unknown key orbit.banana; valid here are eccentricity, impact_angle, impact_speed, mass_ratio, "
                 "pericentre, separation");
  EXPECT_THAT([&] { load("[[component]]\nmodel = \"teapot\"\n"); },
              testing::ThrowsMessage<Error>(testing::EndsWith("\"polytrope\"")));
}

TEST_F(SceneFile, FaultsAreNamedWithTheirLineAndTheNearestWord) {
  expect_refusal(kCluster + "\n[physics]\nsoftning = 1\n",
                 "scene.toml:5: unknown key physics.softning; the nearest valid key is physics.softening");
  expect_refusal("[[componant]]\n", "scene.toml:1: unknown key componant; the nearest valid key is component");
  expect_refusal("[[component]]\nmodel = \"plumer\"\n", ":2: component.model must be one of");
  expect_refusal("[[component]]\nmodel = \"plumer\"\n", "the nearest is \"plummer\"");
  expect_refusal("[[component]]\ndisc = { mas = 1 }\n", "nearest valid key is component.disc.mass");
  expect_refusal(kCluster + "size = -2\n", ":3: component.size must be a number from");
  expect_refusal(kCluster + "mass = nan\n", ":3: component.mass must be a number");
  expect_refusal(kCluster + "position = [1, \"a\", 2]\n", ":3: component.position must be three numbers");
  expect_refusal(kCluster + "mass = 1\nMass = 2\n", "given twice");
  expect_refusal(kCluster + "mass = '1,500'\n", ":3: component.mass must be a number");
  expect_refusal(kCluster + "mass = 1,5\n", ":3: this is not valid TOML");
  expect_refusal(kCluster + "[physics]\ndt = 0\n", ":4: the step size");
  expect_refusal(kCluster + "[orbit]\n", ":3: an orbit needs two components");
  expect_refusal(kCluster + "[units]\nlength = \"furlong\"\n", ":3: G does not follow");
  expect_refusal(kCluster + "[[event]]\nstep = 2\n[[event]]\nstep = 1\n", ":6: events must be in the order");
  expect_refusal(kCluster + "[[keyframe]]\nradius = 1\n[[keyframe]]\n", "more seconds");
  expect_refusal("bodies = \"lots\"\n" + kCluster, ":1: 'lots' is not a body count");
  expect_refusal("version = 2\nnew_key = 1\n", ":1: version must be 1");
  expect_refusal("", "[[component]]");
}

TEST_F(SceneFile, ReadsAsPeopleTypeIt) {
  const Description clean =
      parse_scene("bodies = 2000\n" + kCluster + "virial_ratio = 0.5\nposition = [1.0, 2.0, 0.0]\n", "a");
  EXPECT_TRUE(parse_scene("\xef\xbb\xbf# mine\r\nBodies = '2k'\r\n\r\n[Component]\r\nMODEL = 'Plummer'\r\nVirial-Ratio "
                          "= '0,5'\r\nposition = [1, 2]",
                          "b") == clean);
}

TEST_F(SceneFile, GFollowsFromUnits) {
  const auto gravity_in = [&](const Units& units) { return units.gravity().value_or(0); };
  EXPECT_NEAR(gravity_in({"AU", "days", "Msun"}) / (0.01720209895 * 0.01720209895), 1, 1e-9);  // Gauss's constant
  EXPECT_NEAR(gravity_in({"au", "yr", "MSUN"}), 4 * std::numbers::pi * std::numbers::pi, 2e-3);
  EXPECT_NEAR(gravity_in({"kpc", "kpc s/km", "1e10 Msun"}), 43009.17, 0.01);
  EXPECT_NEAR(load_scene({.source = "spiral", .bodies = 10}).info.physics.gravity.constant, 4.498502e-12, 1e-18);
}

TEST_F(SceneFile, FlagsOverrideIt) {
  const std::string text =
      "bodies = 40\nseed = 5\n[physics]\ndt = 2\nsoftening = 0.4\nsoftening_bodies = 5000\n" + kCluster;
  EXPECT_EQ(load(text).info.physics.gravity.softening, 0.4);
  EXPECT_EQ(load(text, {.bodies = 40'000}).info.physics.gravity.softening, 0.2);
  const Scene scene = load(text, {.bodies = 40'000, .physics = {setting::kDt(-1), setting::kSoftening(0.123)}});
  EXPECT_EQ(scene.info.physics.gravity.softening, 0.123);
  EXPECT_EQ(scene.info.physics.dt, -1);
  EXPECT_TRUE(load(text, {.seed = 5}).bodies == load(text).bodies);
  EXPECT_FALSE(load(text, {.seed = 1}).bodies == load(text).bodies);
}

TEST_F(SceneFile, ComponentsShareTheBodiesAndFilesAreRescaled) {
  write_snapshot(folder / "cloud.csv", make_plummer(1, 1, {1000, 1}), {});
  const std::string text = kCluster + "share = 0.25\n[[component]]\nmodel = \"body\"\nname = \"Sun\"\nmass = 2\n" +
                           "[[component]]\nfile = \"cloud.csv\"\nmass = 8\nsize = 4\nposition = [100, 0, 0]\n";
  const Bodies few = load(text, {.bodies = 401}).bodies;
  EXPECT_THAT((std::array{count_from(few, 0), count_from(few, 1), count_from(few, 2)}), ElementsAre(101, 1, 299));
  EXPECT_NEAR(global_mass(few), 11, 1e-12);
  EXPECT_EQ(few.names.at(101), "Sun");

  const Bodies many = load(text, {.bodies = 5000}).bodies;
  EXPECT_EQ(count_from(many, 0), 3999);
  EXPECT_NEAR(global_centre_of_mass(many).x, 800.0 / 11, 1e-9);
  EXPECT_NEAR(Extent(std::span(many.position).last(1000)).radius(0.5), 4, 1e-9);

  const Scene alone = load("[[component]]\nfile = \"cloud.csv\"\nmass = 8\nsize = 40\n");
  const Diagnostics totals = virial::Run(alone, find_device("cpu")).simulation().diagnostics();
  EXPECT_NEAR(2 * totals.kinetic_energy / -totals.potential_energy, 1, 0.08);
}

TEST_F(SceneFile, AnEncounterIsEditedByItsFewNumbers) {
  const Encounter wanted{0.25, 20, 1, {0, 180}};
  const Scene scene = load_scene({.source = "collision", .bodies = 5000, .encounter = wanted});
  EXPECT_TRUE(encounter_of(scene.info.description) == wanted);
  EXPECT_NEAR(global_mass(scene.bodies), 1.25 * 3.75e11, 1);
  EXPECT_NEAR(count_from(scene.bodies, 1), 1000, 1);
}

TEST_F(SceneFile, EventsActAtTheirSteps) {
  virial::Run run(
      load("[physics]\ndt = 1\ngravity = 0\n[[component]]\nmodel = \"body\"\nvelocity = [1, 0, 0]\n"
           "[[event]]\nstep = 2\ndt = -0.25\n[[event]]\nstep = 3\nadd = { model = \"body\", velocity = [0, 4, 0] }\n"),
      find_device("cpu"));
  for (int step = 0; step < 5; ++step) run.step();
  EXPECT_THAT(run.simulation().bodies().position, ElementsAre(Vec3{1.25, 0, 0}, Vec3{0, -2, 0}));
}

TEST_F(SceneFile, AFileThatTheSystemCannotLookUpIsAnError) {
  EXPECT_THROW(parse_scene("component = [{file = '" + std::string(300, 'x') + "', size = '1 pc'}]", "scene"), Error);
}

TEST_F(SceneFile, EveryKeyIsExplained) {
  std::vector scenes{parse_scene(R"(
component = [{model = "king"}, {model = "nfw", mass_function = "kroupa"}, {model = "cloud"}]
field = [{model = "bar", mass = 1, size = 1}, {model = "logarithmic", speed = 1, size = 1}]
pace = [{seconds = 1}]
look.part = [{of = 1}]
event = [{edit.body = "A", add.model = "ring", add.inner = 1, add.outer = 2, gas.gamma = 2, look.clock = true}])",
                                 "rare keys")};
  for (const BuiltInScene& scene : built_in_scenes()) scenes.push_back(scene.description);
  std::set<std::string> unexplained;
  for (const Description& scene : scenes) {
    for (const KeyEntry& entry : keys_of(scene)) {
      const bool is_heading = entry.kind == KeyEntry::Kind::table && entry.key.find('.') == std::string::npos;
      if (!is_heading && help_for_key(entry.key).empty()) unexplained.insert(entry.key);
    }
  }
  EXPECT_THAT(unexplained, ElementsAre());
  EXPECT_EQ(help_for_key("event.3.add.halo.cutoff"), "The radius at which it fades out\nDefault: Five radii");
  EXPECT_EQ(help_for_key("camera.colour"), "");
}

TEST_F(SceneFile, FewBodyScenesMatchPublishedValues) {
  const auto run_to = [](const char* source, double end) {
    virial::Run run(load_scene({.source = source, .bodies = 20'000}), find_device("cpu"));
    while (run.simulation().time() != end) run.step({}, end);
    return run.simulation().bodies();
  };
  EXPECT_LT(largest_difference(run_to("figure-eight", kFigureEightPeriod).position, figure_eight().position), 1e-6);
  EXPECT_LT(largest_difference(run_to("pythagorean", 10).position,
                               {{0.77848041, 0.14139230}, {-2.02509248, 0.09721938}, {1.15298574, -0.16261089}}),
            1e-6);
  // JPL Horizons, at JD 2451540.5.
  const Bodies planets = run_to("solar-system", 11140);
  EXPECT_LT(norm(planets.position[0] - to_ecliptic({-7.161297003e-3, -2.616850075e-3, -9.092300102e-4})), 1e-6);
  EXPECT_EQ(planets.names.at(3), "Earth");
}

}  // namespace
}  // namespace virial::test
