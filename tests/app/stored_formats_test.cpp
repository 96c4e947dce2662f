// Files as released versions wrote them. They are never regenerated: a new format version adds a folder to stored/.

#include <gmock/gmock.h>

#include <sstream>

#include "app/window/settings.hpp"
#include "sim/io/formats.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/scene/scene.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

std::string stored(const std::string& name) { return VIRIAL_STORED "/" + name; }

/// Later versions may add keys, but must keep each stored one with its value.
void expect_nothing_lost(const std::string& original, const std::string& rewritten) {
  std::istringstream before(read_file(original));
  std::istringstream after(read_file(rewritten));
  for (std::string line; std::getline(before, line);) {
    if (line.starts_with("version")) continue;
    std::string match;
    while (std::getline(after, match) && match != line) {
    }
    ASSERT_TRUE(after) << "lost: " << line;
  }
}

TEST(FormatVersion1, ASceneOpensWhole) {
  const TemporaryFolder folder;
  write_scene_file(folder / "again.toml", read_scene_file(stored("1/scene.toml")));
  expect_nothing_lost(stored("1/scene.toml"), folder / "again.toml");
  const nlohmann::json end = report_of({"run", stored("1/scene.toml"), "--device", "cpu"});
  EXPECT_EQ(end["bodies"], 12 + 3);
  EXPECT_EQ(end["time"], 2 * 0.25 - 4 * 0.5);
}

TEST(FormatVersion1, SettingsOpenWhole) {
  const TemporaryFolder folder;
  app::save_settings(folder / "again.toml", app::load_settings(stored("1/settings.toml")));
  expect_nothing_lost(stored("1/settings.toml"), folder / "again.toml");
}

TEST(FormatVersion1, ASnapshotOpensWhole) {
  const BodyFile file = read_body_file(stored("1/snapshot.hdf5"));
  Bodies listed = read_body_file(stored("1/snapshot.csv")).bodies;
  listed.time = 0.25;
  listed.names = {{11, "Hole"}};
  listed.lineage = file.bodies.lineage;
  EXPECT_TRUE(file.bodies == listed);
  EXPECT_GT(file.bodies.lineage_of(0).age, Lineage::kOldestYoung);
  EXPECT_EQ(file.bodies.lineage_of(11).origin, 1);
  const SavedRun run = file.saved.value_or(SavedRun());
  EXPECT_TRUE(
      run.physics ==
      (Physics{{4e-12, 0.5, {Solver::direct, Precision::float64, Accuracy::high}}, 0.25, Integrator::yoshida4}));
  EXPECT_TRUE(run.units == (Units{"kpc", "Myr", "Msun"}));
  EXPECT_EQ(run.steps, 1);
}

// The figures are those of the release that saved it.
TEST(FormatVersion2, ATakeEndsWhereItDid) {
  const Description take = read_scene_file(stored("2/take.toml"));
  EXPECT_EQ(take.path.size(), 53);
  EXPECT_EQ(take.captions.at(0).text, "Your words");
  const nlohmann::json report = report_of({"run", stored("2/take.toml"), "--device", "cpu"});
  EXPECT_EQ(report["steps"], 159);
  EXPECT_NEAR(report["time"], 57.9, 1e-9);
  EXPECT_NEAR(report["kinetic_end"], 34255149457.13, 1e-4 * 34255149457.13);
}

TEST(FormatVersion2, ASnapshotKeepsItsEvents) {
  const nlohmann::json end = report_of({"run", stored("2/snapshot.hdf5"), "--device", "cpu"});
  EXPECT_EQ(end["steps"], 5);
  EXPECT_EQ(end["bodies"], 12 + 3);
  EXPECT_EQ(end["time"], 2 * 0.25 - 4 * 0.5);
}

TEST(FormatVersion2, ASnapshotKeepsItsFieldsSofteningsAndGlobes) {
  const BodyFile file = read_body_file(stored("2/many_scales.hdf5"));
  EXPECT_THAT(file.bodies.softening, testing::ElementsAre(0.25, 0.5));
  EXPECT_THAT(file.bodies.globes, testing::ElementsAre(testing::Pair(1, Globe{0.125, BodyKind::planet})));
  const Physics physics = file.saved.value_or(SavedRun()).physics;
  EXPECT_EQ(physics.integrator, Integrator::block);
  EXPECT_TRUE(physics.merging && physics.gravity.method.own_softening);
  ASSERT_EQ(physics.gravity.fields.size(), 1);
  EXPECT_EQ(physics.gravity.fields[0].size, 3);
}

TEST(FormatVersion2, ASnapshotInPartsOpensWhole) {
  EXPECT_TRUE(read_body_file(stored("2/parts.hdf5")).bodies == read_body_file(stored("1/snapshot.hdf5")).bodies);
}

TEST(FormatVersion2, ASnapshotKeepsItsGasAndNewStars) {
  const BodyFile file = read_body_file(stored("2/gas.hdf5"));
  const Gravity gravity = file.saved.value_or(SavedRun()).physics.gravity;
  EXPECT_TRUE(forms_stars(gravity));
  for (const auto& [name, value] :
       {std::pair("gamma", 1.5), {"efficiency", 1}, {"threshold", 2}, {"feedback", 0.001}, {"cold_temperature", 3000}})
    EXPECT_EQ(gravity.settings.at(name), value);
  ASSERT_EQ(file.bodies.gas.size(), 30);
  EXPECT_GT(std::ranges::count(file.bodies.type, BodyType::star), 0);
  for (std::size_t i = 0; i < 30; ++i) {
    const GasState& gas = file.bodies.gas[i];
    EXPECT_TRUE(file.bodies.type[i] == BodyType::star ? gas.birth > 0 && gas.birth <= 2
                                                      : gas.energy > 0 && gas.smoothing > 0 && gas.memory.back() > 0)
        << i;
  }
}

TEST(FormatVersion2, StarFormingGasCoolsToTheEnergyThatItDid) {
  const Gravity gravity = read_body_file(stored("2/gas.hdf5")).saved.value_or(SavedRun()).physics.gravity;
  EXPECT_NEAR(thermometer_of(gravity).energy_at(3000) / (1.5 * 3000 / 0.6 * gravity.physical_units.kelvin), 1, 1e-12);
}

// Each table is where that version took the snapshot in two more steps. In a box, each version's gravity holds to 1%.
TEST(FormatVersion2, GasABoxFieldsAndPlanetsGoOnAsTheyDid) {
  const TemporaryFolder folder;
  for (const std::string name : {"box", "fields", "planets", "gas_box"}) {
    const auto end_with = [&](std::vector<std::string> words) {
      words.insert(words.begin(), {"run", stored("2/" + name + ".hdf5"), "--steps", "2", "--device", "cpu", "-o",
                                   folder / "end.hdf5"});
      report_of(words);
      return read_body_file(folder / "end.hdf5").bodies;
    };
    const Bodies end = end_with({});
    const Bodies start = read_body_file(stored("2/" + name + ".hdf5")).bodies;
    const Bodies then = read_body_file(stored("2/" + name + "_later.csv")).bodies;
    ASSERT_EQ(end.id, then.id);
    const double bound = name.ends_with("box")
                             ? 2e-2 * largest_difference(end_with({"--gravity", "0"}).velocity, then.velocity)
                             : 1e-3 * largest_difference(start.velocity, then.velocity);
    EXPECT_LT(largest_difference(end.velocity, then.velocity), bound) << name;
  }
}

TEST(FormatVersion3, ASnapshotKeepsItsUniverseAndMetals) {
  const BodyFile file = read_body_file(stored("3/first_light.hdf5"));
  const Gravity gravity = file.saved.value_or(SavedRun()).physics.gravity;
  EXPECT_TRUE(gravity.is_periodic() && gravity.box == 20 && gravity.cosmos.matter == 0.3111 && forms_stars(gravity));
  EXPECT_EQ(setting::kOverdensity.in(gravity), 0.5);
  ASSERT_EQ(file.bodies.columns.size(), 1);
  EXPECT_EQ(file.bodies.columns[0].about.name, "metallicity");
  EXPECT_GT(file.bodies.columns[0].number(file.bodies.size() - 1), 0);
}

TEST(FormatVersion3, ASceneAndItsSnapshotKeepTheirDateAndFigures) {
  for (const char* name : {"3/sky.toml", "3/sky.hdf5"}) {
    const Scene scene = load_scene({.source = stored(name)});
    const Bodies& bodies = scene.bodies;
    EXPECT_EQ(scene.info.units.epoch, 2451546.5) << name;
    EXPECT_TRUE(scene.info.physics.relativity && scene.info.physics.merging) << name;
    EXPECT_EQ(bodies.globes.at(2), (Globe{1e-5, BodyKind::moon, {0.25, 0.01, {0, 1, 0}, 2}})) << name;
    EXPECT_NEAR(bodies.globes.at(1).figure.j2, 0.0147, 1e-5) << name;
    EXPECT_NEAR(norm(bodies.position[3] - bodies.position[0]), 2, 1e-9) << name;
  }
}

TEST(FormatVersion3, ASceneAndItsSnapshotKeepTheirStarsAndBounces) {
  for (const char* name : {"3/encounters.toml", "3/encounters.hdf5"}) {
    const Scene scene = load_scene({.source = stored(name)});
    EXPECT_TRUE(scene.info.physics.integrator == Integrator::hybrid && scene.info.physics.restitution == 0.5) << name;
    EXPECT_THAT(scene.bodies.mass, testing::Each(testing::AllOf(testing::Ge(2), testing::Le(3)))) << name;
    EXPECT_LT(norm(scene.bodies.position[1] - scene.bodies.position[0]), 0.2) << name;
  }
}

TEST(FormatVersion3, ASceneAndItsSnapshotKeepTheirRock) {
  for (const char* name : {"3/impact.toml", "3/impact.hdf5"}) {
    const Scene scene = load_scene({.source = stored(name)});
    EXPECT_TRUE(scene.info.physics.gravity.has_rock()) << name;
    const Materials materials(scene.bodies);
    EXPECT_TRUE(materials.is(0, Material::iron) && materials.is(scene.bodies.size() - 1, Material::ice)) << name;
    EXPECT_NEAR(materials.kelvins_of(0, {}), 200, 5) << name;
    EXPECT_NEAR(scene.bodies.mass[0] * static_cast<double>(scene.bodies.size()), 0.3, 0.1) << name;
  }
}

TEST(FormatVersion3, ASceneKeepsItsFilm) {
  const Description scene = describe({.source = stored("3/film.toml")});
  EXPECT_TRUE(scene.film == (Film{.seconds = 4, .start = 1}) && scene.pace == (std::vector{PaceKey{2, 0.25}}));
  EXPECT_EQ(scene.events.at(0).time, 0.5);
  EXPECT_TRUE(scene.captions.at(0).waits && scene.captions[0].to_time == 2);
  const std::optional<IdSet>& tagged = scene.look.parts.at(0).tagged;
  EXPECT_TRUE(tagged && tagged->holds(0) && !tagged->holds(1));
}

TEST(FormatVersion3, EveryFormatKeepsItsPhysics) {
  for (const char* name : {"3/cloud.hdf5", "3/cloud.csv", "3/cloud.tipsy"}) {
    const BodyFile file = read_body_file(stored(name));
    const SavedRun run = file.saved.value_or(SavedRun());
    const Gravity& gravity = run.physics.gravity;
    EXPECT_TRUE(run.units == (Units{"pc", "Myr", "Msun"}) && run.steps == 2 && run.physics.dt == 0.125) << name;
    EXPECT_TRUE(setting::kGamma.in(gravity) == 1.5 && setting::kMolecularWeight.in(gravity) == 2 &&
                gravity.fields.size() == 1)
        << name;
    EXPECT_NEAR(thermometer_of(gravity).kelvins_of(file.bodies.gas.at(0).energy), 20, 1e-5) << name;
    EXPECT_EQ(file.bodies.time, 0.25);
    EXPECT_GT(run.id, 0);
  }
}

}  // namespace
}  // namespace virial::test
