// Other codes' boxes, the haloes that are cut from them, and their gas.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

/// 16³ bodies of unit mass on a lattice of the side `fills`, in a box of 10 at the scale factor 0.25.
constexpr const char* kBoxWriter = R"py(
import os, sys, h5py, numpy
os.chdir(sys.argv[1])
def box(name, fills=10, shift=0, energy=None, swift=False, **header):
    with h5py.File(name, "w") as file:
        places = (numpy.indices((16, 16, 16)).reshape(3, -1).T + 0.5) / 16 * fills
        group = file.create_group("PartType1" if energy is None else "PartType0")
        group.update(Coordinates=(places + shift) % 10, Velocities=0 * places + [3, 0, 0], Masses=numpy.ones(4096))
        file.create_group("Header").attrs.update(Time=0.25, Redshift=3, BoxSize=10.0, **header)
        if swift:
            file.create_group("Units").attrs.update({"Unit length in cgs (U_L)": [3.085678e24],
                "Unit mass in cgs (U_M)": [1.989e43], "Unit time in cgs (U_t)": [3.085678e19]})
            file.create_group("Cosmology").attrs.update({"Cosmological run": [1], "Omega_m": [1.0], "h": [0.7]})
            group.create_dataset("InternalEnergies", data=numpy.full(4096, energy)).attrs["a-scale exponent"] = [-2.0]
            return
        file["Header"].attrs.update(Omega0=1.0, OmegaLambda=0.0, HubbleParam=0.7, UnitLength_in_cm=3.085678e24,
            UnitMass_in_g=1.989e43, UnitVelocity_in_cm_per_s=1e5)
        if energy is not None:
            group["InternalEnergy"] = numpy.full(4096, energy)
)py";

class CosmicFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!python_has("h5py")) GTEST_SKIP() << "needs h5py";
  }

  Scene open(const std::string& arguments, const std::vector<Override>& overrides = {}) {
    const Outcome outcome =
        run_program({python_path(), "-c", kBoxWriter + ("box('a.hdf5', " + arguments + ")"), folder.path().string()});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return load_scene({.source = folder / "a.hdf5", .overrides = overrides});
  }

  TemporaryFolder folder;
};

TEST_F(CosmicFiles, AWholeBoxExpandsInBlockSteps) {
  const Physics physics = open("").info.physics;
  EXPECT_TRUE(physics.gravity.is_periodic() && physics.gravity.expands());
  EXPECT_EQ(physics.integrator, Integrator::block);
}

// Hubble's rate is 100 km/s per Mpc/h, times 8 at this time in a universe of matter.
TEST_F(CosmicFiles, AHaloIsIsolatedWholeAndPhysical) {
  const Scene scene = open("fills=2, shift=-1");
  EXPECT_FALSE(scene.info.physics.gravity.is_periodic());
  const Bodies& bodies = scene.bodies;
  EXPECT_LT(norm(bodies.position.back() - bodies.position[0] - 0.25 * 1.875 * Vec3{1, 1, 1}), 1e-12);
  EXPECT_NEAR(global_centre_of_mass_velocity(bodies).x, 0.5 * 3, 1e-9);
  EXPECT_NEAR(bodies.velocity.back().y - bodies.velocity[0].y, 800 * 0.25 * 1.875, 1e-6);
}

TEST_F(CosmicFiles, HeatIsReadAsEachCodeMeansIt) {
  EXPECT_EQ(open("energy=5.0").bodies.gas[7].energy, 5);
  const Scene swift = open("energy=5.0, swift=True");
  EXPECT_EQ(swift.info.physics.gravity.method.gas, GasModel::adiabatic);
  EXPECT_NEAR(swift.bodies.gas[7].energy, 5 * 16, 1e-12);
  EXPECT_EQ(swift.info.units.cosmic.hubble, 0.7);
  const double density = 4.096 * 64;
  EXPECT_NEAR(open("energy=5.0, Flag_Entropy_ICs=1").bodies.gas[7].energy / (1.5 * 5 * std::pow(density, 2.0 / 3)), 1,
              0.05);
  EXPECT_EQ(open("energy=0.0", {{"gas.internal_energy", "9"}}).bodies.gas[7].energy, 9);
  const Scene unset = open("energy=0.0");
  EXPECT_NEAR(thermometer_of(unset.info.physics.gravity).kelvins_of(unset.bodies.gas[7].energy), 1e4, 1e-6);
  EXPECT_THAT(unset.info.notes, testing::Contains(HasSubstr("has no temperature")));
}

TEST(ATipsyBox, IsCentredAndHasComovingVelocities) {
  const TemporaryFolder folder;
  Bodies bodies{.time = 0.04};
  for (int i = 0; i < 64; ++i) {
    const std::array place{i % 4, i / 4 % 4, i / 16};
    bodies.add(0.3 / 64, Vec3{place[0] - 1.5, place[1] - 1.5, place[2] - 1.5} / 4, {5, 0, 0});
  }
  write_snapshot(folder / "box.tipsy", bodies, {});
  std::filesystem::remove(folder / "box.tipsy-settings");
  const Scene scene = load_scene(
      {.source = folder.write("box.toml", "cosmology = {omega_matter = 0.3}\ncomponent = [{file = 'box.tipsy'}]")});
  EXPECT_EQ(scene.bodies.time, 0.04);
  EXPECT_EQ(scene.bodies.position[0], (Vec3{0.125, 0.125, 0.125}));
  EXPECT_NEAR(scene.bodies.velocity[0].x, 5 * 0.2, 1e-12);
  EXPECT_NEAR(scene.info.physics.gravity.cosmos.hubble, std::sqrt(8 * std::numbers::pi / 3), 1e-6);
}

TEST(ASpectrumTable, MustBeLinearAndNoLogarithm) {
  const TemporaryFolder folder;
  const LinearSpectrum linear{Cosmology()};
  const auto open = [&](const auto& power_at) {
    std::string rows;
    for (int i = -40; i <= 10; ++i)
      rows += fmt::format("{} {}\n", std::pow(10, i / 10.0), power_at(std::pow(10, i / 10.0)));
    return LinearSpectrum({.spectrum = folder.write("power.dat", rows)})(1);
  };
  EXPECT_NEAR(open(linear) / linear(1), 1, 0.01);
  EXPECT_GT(open([](double k) { return 1 / k; }), 0);
  EXPECT_THAT([&] { open([&](double k) { return linear(k) * (1 + 3.6 * k * k); }); },
              testing::ThrowsMessage<Error>(HasSubstr("non-linear")));
  EXPECT_THAT([&] { open([&](double k) { return std::log(1e3 * linear(k)); }); },
              testing::ThrowsMessage<Error>(HasSubstr("logarithms")));
}

}  // namespace
}  // namespace virial::test
