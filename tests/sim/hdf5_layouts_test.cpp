// Other codes' HDF5 snapshots, written with h5py as their users' scripts write them.

#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* kSnapshotWriter = R"py(
import os, sys, h5py, numpy
os.chdir(sys.argv[1])
gadget = {"UnitLength_in_cm": 3.085678e24, "UnitMass_in_g": 1.989e43, "UnitVelocity_in_cm_per_s": 1e5}
swift = {"Unit length in cgs (U_L)": [3.085678e24], "Unit mass in cgs (U_M)": [1.989e43], "Unit time in cgs (U_t)": [3.085678e19]}
def snapshot(name, type=1, count=1, names=("Velocities", "Masses"), compression=None, **groups):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with h5py.File(name, "w") as file:
        file.create_group("Header").attrs["MassTable"] = numpy.zeros(8)
        for group, attributes in groups.items():
            file.require_group(group.replace("_", "/")).attrs.update(attributes)
        for dataset, value in zip(("Coordinates", *names), ([8.0, 0, 0], [0, 100.0, 0], 7.0)):
            file.create_dataset(f"PartType{type}/{dataset}", data=[value] * count, compression=compression)
)py";

class Hdf5Layouts : public testing::Test {
 protected:
  void SetUp() override {
    if (!python_has("h5py")) GTEST_SKIP() << "needs h5py";
  }

  void write(const std::string& script) {
    const Outcome outcome = run_program({python_path(), "-c", kSnapshotWriter + script, folder.path().string()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  BodyFile read(const std::string& name) { return read_body_file(folder / name); }
  void expect_refusal(const std::string& name, const std::string& cause) {
    EXPECT_THAT([&] { read(name); }, testing::ThrowsMessage<Error>(HasSubstr(cause)));
  }

  /// In kpc, solar masses and km/s.
  Scene physical(const std::string& name) {
    return load_scene({.source = folder.write("s.toml",
                                              "units = {length = 'kpc', time = 'kpc s/km', mass = 'Msun'}\n"
                                              "[[component]]\nfile = '" +
                                                  name + "'\n")});
  }

  TemporaryFolder folder;
};

TEST_F(Hdf5Layouts, OtherNamesAndTypesAreRead) {
  write(R"(
snapshot("eagle", type=7, names=("Velocity", "Mass"), Units=gadget)
snapshot("bare", type=0, names=("Velocities",), Header={"NumPart_Total": [2, 0]})
snapshot("packed", count=500, compression="lzf"))");
  const BodyFile eagle = read("eagle");
  EXPECT_TRUE(eagle.bodies == (Bodies{0, {0}, {BodyType::halo}, {7}, {{8, 0, 0}}, {{0, 100, 0}}}));
  EXPECT_TRUE(eagle.units == (Units{"Mpc", "Mpc s/km", "1e10 Msun"}));
  EXPECT_THAT(read("bare").notes, Contains(HasSubstr("PartType0 has neither Masses")));
  EXPECT_THAT(read("bare").notes, Contains(HasSubstr("1 of the 2 bodies")));
  expect_refusal("packed", "filter 'lzf' (32000)");
}

TEST_F(Hdf5Layouts, AFileThatItsWriterHasLockedIsRefused) {
  report_of({"run", "figure-eight", "--steps", "0", "-o", folder / "eagle.hdf5"});
  const std::shared_ptr<void> lock = lock_file(folder / "eagle.hdf5");
  expect_refusal("eagle.hdf5", "it is locked");
}

// The same body at a = 0.25 and h = 0.5 is at 4 Mpc, moves at 50 km/s and weighs 1.4e11 suns, by each code's own rules.
TEST_F(Hdf5Layouts, CosmologicalFactorsFollowEachCode) {
  write(R"(
header = {"Time": 0.25, "Redshift": 3.0}
snapshot("gadget", Header=header, Parameters={**gadget, "HubbleParam": 0.5, "ComovingIntegrationOn": 1,
    "SofteningClassOfPartType1": 0, "SofteningComovingClass0": 0.1, "SofteningMaxPhysClass0": 0.01})
snapshot("gizmo", Header={**header, "HubbleParam": 0.5, "UnitLength_In_CGS": 2 * 3.085678e24,
    "UnitMass_In_CGS": 2 * 1.989e43, "UnitVelocity_In_CGS": 1e5})
snapshot("swift", Header={"Time": [0.002], "Redshift": [3.0], "Scale-factor": [0.25]},
    Units={name: [factor * value[0]] for (name, value), factor in zip(swift.items(), (2, 2, 4))}, InternalCodeUnits=swift,
    Cosmology={"Cosmological run": [1], "h": [0.5]}, Parameters={"Gravity:comoving_DM_softening": "0.2"},
    GravityScheme={"Maximal physical DM softening length (Plummer equivalent) [internal units]": [0.02]}))");
  for (const std::string name : {"gadget", "gizmo", "swift"}) {
    const Scene scene = physical(name);
    EXPECT_TRUE(read(name).cosmological) << name;
    EXPECT_NEAR(scene.bodies.position[0].x, 4000, 1e-2) << name;
    EXPECT_NEAR(scene.bodies.velocity[0].y, 50, 1e-3) << name;
    EXPECT_NEAR(scene.bodies.mass[0] / 1.4e11, 1, 1e-3) << name;
    EXPECT_NEAR(scene.info.physics.gravity.softening, name == "gizmo" ? 0 : 20, 1e-3) << name;
  }
}

TEST_F(Hdf5Layouts, SwiftsOwnGAndSofteningHold) {
  write(R"(
snapshot("a", type=4, Units={name: [1.0] for name in swift}, PhysicalConstants_InternalUnits={"newton_G": [2.0]},
    Header={"Time": [1.0], "Redshift": [0.0]}, Parameters={"Gravity:max_physical_baryon_softening": "0.03"}))");
  const BodyFile file = read("a");
  EXPECT_EQ(file.gravity, 2);
  EXPECT_EQ(file.softening, 0.03);
  EXPECT_FALSE(file.cosmological);
  EXPECT_TRUE(file.units == Units());
}

TEST_F(Hdf5Layouts, AVirtualFileNeedsAllItsParts) {
  write(R"(
with h5py.File("whole.hdf5", "w") as file:
    file.create_group("Header")
    for name, shape in (("Coordinates", (400, 3)), ("Velocities", (400, 3)), ("Masses", (400,))):
        layout = h5py.VirtualLayout((800, *shape[1:]), "f8")
        for part in range(2):
            layout[400 * part : 400 * part + 400] = h5py.VirtualSource(f"s.{part}.hdf5", f"PartType1/{name}", shape)
        file.create_virtual_dataset(f"PartType1/{name}", layout)
for part in range(2):
    snapshot(f"s.{part}.hdf5", count=400))");
  EXPECT_EQ(global_mass(read("whole.hdf5").bodies), 800 * 7);
  std::filesystem::resize_file(folder / "s.1.hdf5", 1000);
  expect_refusal("whole.hdf5", "s.1.hdf5: cannot open it");
  std::filesystem::remove(folder / "s.1.hdf5");
  expect_refusal("whole.hdf5", "s.1.hdf5 is missing");
}

TEST_F(Hdf5Layouts, FoldersOfPartsAreSnapshotsAndMakeASeries) {
  write(R"(
for number in range(3):
    snapshot(f"out/fof_{number:03}.hdf5")
    for part in range(2):
        snapshot(f"out/snapdir_{number:03}/snap_{number:03}.{part}.hdf5", count=2,
            Header={"Time": 2.0 * number, "NumFilesPerSnapshot": 2}))");
  for (const char* name : {"out/snapdir_001", "out/snapdir_001/snap_001", "out/snapdir_001/snap_001.hdf5"})
    EXPECT_EQ(read(name).bodies.size(), 4) << name;
  expect_refusal("out", "is a folder");
  const auto last_time = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"record", "--frames", "2", "--size", "32x32", "--overwrite", "-o", folder / "film/"});
    const nlohmann::json report = report_of(arguments);
    EXPECT_EQ(report["bodies"], 4);
    return report["time"].get<double>();
  };
  EXPECT_EQ(last_time({folder / "out"}), 4);
  EXPECT_EQ(last_time({folder / "out/snapdir_000", folder / "out/snapdir_001/snap_001"}), 2);
  EXPECT_NEAR(last_time({folder / "out/snapdir_001", "--dt", "1e-3"}), 2, 0.1);
}

}  // namespace
}  // namespace virial::test
