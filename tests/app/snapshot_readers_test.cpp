// What the field's own libraries make of our snapshots, with no hints.

#include <gmock/gmock.h>

#include <sstream>

#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

/// As tests/read_snapshot.py prints them, from the sizes of a file's units in solar masses, kpc, km/s and Myr.
std::vector<double> totals_of(const Bodies& bodies, double mass, double length, double speed, double time) {
  std::vector<double> totals{static_cast<double>(bodies.size()), mass * global_mass(bodies), 0, 0, time * bodies.time};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    totals[2] += std::pow(length * bodies.position[i].x, 2);
    totals[3] += std::pow(speed * bodies.velocity[i].y, 2);
  }
  return totals;
}

using SnapshotReaders = testing::TestWithParam<std::string>;

TEST_P(SnapshotReaders, FindTheRightMassesLengthsSpeedsAndTime) {
  const std::string& library = GetParam();
  std::vector<std::string> python{"env", python_path()};
  if (library != "yt") {  // from wheels, which the system's own NumPy must not mix with
    const std::string wheels = std::getenv("CONDA_PREFIX") != nullptr ? "readers-conda" : "readers";
    python = {"env", "PYTHONPATH=" VIRIAL_ROOT "/.cache/" + wheels + "/python", python_path(), "-S"};
  }
  const auto run_python = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), python.begin(), python.end());
    return run_program(arguments);
  };
  if (run_python({"-c", "import importlib.util as u; assert u.find_spec('" + library + "')"}).status != 0)
    GTEST_SKIP() << "needs " << library;

  const TemporaryFolder folder;
  report_of({"run", "spiral", "--bodies", "300", "--steps", "3", "--device", "cpu", "-o", folder / "spiral.hdf5"});
  Bodies clump{.time = 3};
  for (int i = 0; i < 90; ++i) {
    clump.add(1 + i, {100.0 + i % 7, 200.0 + i % 11, 300.0 + i % 13}, {0, 10.0 + i, 0});
    clump.type.back() = static_cast<BodyType>(i % 3 == 0 ? i / 3 % kBodyTypes : 0);
  }
  write_snapshot(folder / "box.hdf5", clump, {.units = {"Mpc/h", "Mpc/h s/km", "1e10 Msun/h", {0.5, 0.25, 0.5}}});
  std::vector expected{totals_of(read_body_file(folder / "spiral.hdf5").bodies, 1, 1, 977.79222, 1),
                       totals_of(clump, 2e10, 500, 0.5, 977792.22)};

  std::vector<std::string> reading{VIRIAL_ROOT "/tests/read_snapshot.py", library, folder / "spiral.hdf5",
                                   folder / "box.hdf5"};
  if (library != "swiftsimio") {
    report_of({"run", "cosmic-web", "--bodies", "512", "--dt", "0.2", "--until", "0.25", "-o",
               reading.emplace_back(folder / "web.hdf5")});
    const double age = 977'792.22 / 67.66 * 2 / (3 * std::sqrt(0.6889)) * std::asinh(std::sqrt(0.6889 / 0.3111) / 8);
    expected.push_back(
        totals_of(read_body_file(folder / "web.hdf5").bodies, 1e10 / 0.6766, 250 / 0.6766, 0.5, age / 0.25));
  }
  const Outcome outcome = run_python(reading);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream lines(outcome.out);
  for (const std::vector<double>& totals : expected) {
    nlohmann::json found;
    lines >> found;
    for (std::size_t i = 0; i < totals.size(); ++i) EXPECT_NEAR(found[i].get<double>() / totals[i], 1, 1e-4) << found;
  }

  const std::string cloud = folder.write("cloud.toml", R"(
bodies = 500
units = {length = "kpc", time = "Myr", mass = "Msun"}
gas = {model = "isothermal", temperature = 2e4}
component = [{model = "cloud", mass = 1e9}])");
  report_of({"run", cloud, "--steps", "0", "--device", "cpu", "-o", folder / "cloud.hdf5"});
  double density = 0;
  for (const GasState& gas : read_body_file(folder / "cloud.hdf5").bodies.gas) density += gas.density / 500;
  const Outcome gas = run_python({VIRIAL_ROOT "/tests/read_snapshot.py", library, "--gas", folder / "cloud.hdf5"});
  ASSERT_EQ(gas.status, 0) << gas.err;
  const auto means = nlohmann::json::parse(gas.out).get<std::array<double, 2>>();
  EXPECT_NEAR(means[0] / density, 1, 1e-4);
  EXPECT_NEAR(means[1], 2e4, 1);
  if (library == "swiftsimio") return;

  const auto read = [&](const char* what, const Bodies& bodies, const SavedRun& run) {
    write_snapshot(folder / "more.hdf5", bodies, run);
    const Outcome found = run_python({VIRIAL_ROOT "/tests/read_snapshot.py", library, what, folder / "more.hdf5"});
    EXPECT_EQ(found.status, 0) << found.err;
    return nlohmann::json::parse(found.out).get<std::vector<double>>();
  };
  Bodies warm = clump;
  warm.time = 0.25;
  warm.gas.assign(warm.size(), {200});
  // Without dark energy, and in units that have no h.
  const Physics box{{.method = {.boundary = Boundary::periodic}, .box = 400, .cosmos = {70, 1, 0}}};
  EXPECT_THAT(read("--heat", warm, {.physics = box, .units = {"Mpc", "Mpc s/km", "1e10 Msun", {0.7, 0.25, 0.5}}}),
              testing::Pointwise(testing::DoubleNear(1e-6), {200.0, 0.7}));
  if (library != "pynbody") return;
  EXPECT_NEAR(read("--heat", warm, {.units = {"Mpc/h", "Mpc/h s/km", "1e10 Msun/h", {0.5, 0.25, 0.5}}})[0], 200, 1e-3);
  EXPECT_EQ(read_body_file(folder / "more.hdf5").bodies.gas[1].energy, 200);
  warm.gas[12] = {.birth = 0.05};
  EXPECT_NEAR(read("--ages", warm, {.units = {"kpc", "Myr", "Msun"}})[0], 0.2, 1e-4);
}

INSTANTIATE_TEST_SUITE_P(With, SnapshotReaders, testing::Values("yt", "pynbody", "swiftsimio"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace virial::test
