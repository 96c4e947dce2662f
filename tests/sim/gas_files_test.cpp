// Gas from scenes and files, and back into them.

#include <gmock/gmock.h>

#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

std::vector<double> energies_of(const Bodies& bodies) {
  std::vector<double> energies(bodies.gas.size());
  std::ranges::transform(bodies.gas, energies.begin(), &GasState::energy);
  return energies;
}

constexpr const char* kMixed = R"(
bodies = 400
units = {length = "kpc", time = "Myr", mass = "Msun"}
physics = {dt = 5, softening = 0.1}
gas = {model = "adiabatic", gamma = 1.4, temperature = 1e4}
component = [{model = "plummer", mass = 1e9}, {model = "cloud", mass = 1e9}]
)";

TEST(GasFiles, ResumeExactlyAndKeepTheirEnergiesInEveryFormat) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("scene.toml", kMixed);
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", "cpu", "-o", folder / output});
    return read_body_file(folder / output).bodies;
  };
  const Bodies whole = run(scene, "2", "whole.hdf5");
  run(scene, "1", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "1", "rest.hdf5") == whole);
  EXPECT_EQ(energies_of(run(scene, "2", "end.csv")), energies_of(whole));
  EXPECT_THAT(read_file(folder / "end.csv"),
              testing::StartsWith("id,type,mass,x,y,z,vx,vy,vz,internal_energy,density,time "));

  run(scene, "0", "start.tipsy");
  std::filesystem::remove(folder / "start.tipsy-settings");
  EXPECT_NEAR(read_body_file(folder / "start.tipsy").bodies.gas[0].energy, 1e4, 0.01);
  EXPECT_THAT(run_virial({"run", folder / "start.tipsy", "--steps", "1", "--gravity", "4.5e-12"}).err,
              HasSubstr("in kelvin"));
  const Scene again = load_scene({.source = folder.write("again.toml", R"(
units = {length = "kpc", time = "Myr", mass = "Msun"}
component = [{file = "start.tipsy"}])")});
  EXPECT_NEAR(std::sqrt(again.bodies.gas[0].energy) * 977.8, 14.37, 0.01);  // sqrt(3 k T / (2 * 0.6 protons)) in km/s
}

TEST(GasFiles, HavePressureUnlessItIsTurnedOff) {
  const TemporaryFolder folder;
  const std::string table = folder.write("a.csv", "mass;x;y;z;Internal Energy\n1;0;0;0;2,5\n2;1;0;0;\n3;0;1;0;1\n");
  EXPECT_EQ(report_of({"run", table, "--steps", "0"})["thermal_start"], 5.5);
  EXPECT_EQ(report_of({"run", table, "--steps", "0", "--gas", "off"})["thermal_start"], 0);
}

TEST(GasFiles, KeepEachColumnsOwnMarksAndUnits) {
  const TemporaryFolder folder;
  const Bodies bodies =
      read_body_file(folder.write("a.csv",
                                  "type;mass [Msun];x [kpc];y [kpc];z [kpc];internal_energy;Birth Time [Myr]\n"
                                  "gas;1.250;0.5;0;0;2,500;\nstar;1;1;0;0;;-977.79\n"))
          .bodies;
  EXPECT_EQ(bodies.mass[0], 1.25);
  EXPECT_EQ(bodies.gas[0].energy, 2500);
  EXPECT_FALSE(bodies.gas[0].is_new_star());
  EXPECT_NEAR(bodies.gas[1].birth, -1, 1e-5);  // in kpc s/km
}

TEST(GasFiles, GetANoteWhereTypesAndEnergiesDisagree) {
  const TemporaryFolder folder;
  EXPECT_THAT(run_virial({"info", folder.write("a.csv", "type,mass,x,y,z\ngas,1,0,0,0\n")}).err,
              HasSubstr("internal energy is not known"));
  const std::string table = folder.write("b.csv", "type,mass,x,y,z,internal_energy\ngas,1,0,0,0,1\nstar,1,1,0,0,1\n");
  EXPECT_THAT(run_virial({"info", table, "--gas", "adiabatic"}).err, HasSubstr("body 2 has an internal energy"));
}

TEST(GasFiles, ThatCannotWorkAreRefusedByName) {
  const TemporaryFolder folder;
  const auto refuse = [&](const char* name, const std::string& text, const char* message) {
    expect_failure({"run", folder.write(name, text), "--steps", "1", "--gas", "adiabatic", "--softening", "0.1"}, 1,
                   message);
  };
  const std::string header = "type,mass,x,y,z,vx,vy,vz,internal_energy\ngas,1,0,0,0,0,0,0,1\n";
  for (const char* energy : {"", "-1", "n/a"})
    refuse("a.csv", header + "gas,1,1,0,0,0,0,0," + energy + "\n",
           "body 2 is gas, but its internal energy is not known");
  refuse("a.toml", "component = [{model = 'body'}]", "there is no gas");
  refuse("a.toml", "bodies = 99\ncomponent = [{model = 'cloud', temperature = 10}]", "needs known units");
  expect_failure({"run", "evrard", "--bodies", "99", "--steps", "1", "--gas", "star-forming"}, 1, "needs known units");
  expect_failure({"run", "evrard", "--bodies", "99", "--steps", "1", "--integrator", "yoshida4"}, 1, "undo shocks");
}

TEST(GasFiles, EvrardsSphereCollapsesAsInGadget2) {
  const std::optional<std::string> file = real_input("gadget/gassphere_littleendian.dat");
  if (!file) GTEST_SKIP() << "needs VIRIAL_TEST_DATA";
  for (const auto& [time, gadget] : {std::pair("0.8", Vec3{0.256, 0.321, -1.179}), {"3", {0.040, 0.514, -1.142}}}) {
    const nlohmann::json end = report_of({"run", file.value_or(""), "--softening", "0.004", "--until", time});
    EXPECT_LT(norm(Vec3{end["kinetic_end"], end["thermal_end"], end["potential_end"]} - gadget), 0.1) << end;
    EXPECT_LT(std::abs(end["energy_error"].get<double>()), 5e-3);
  }
}

}  // namespace
}  // namespace virial::test
