// Modules, and the columns that they declare, in whole simulations.

#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "sim/analysis/web.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/modules/external/external.hpp"
#include "sim/scene/run.hpp"
#include "tests/sim/probe_kernels.inl"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<double> values_of(const Bodies& bodies, std::string_view name) {
  const HostColumn* column = find_column(bodies.columns, name);
  if (column == nullptr) return {};
  std::vector<double> values(column->size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = column->number(i);
  return values;
}

Bodies with_stiffness(Bodies bodies, const std::function<double(std::size_t)>& value_of) {
  HostColumn& column = require_column(bodies.columns, Springs().columns()[0], bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) column.set_number(i, 0, value_of(i));
  return bodies;
}

class WithModules : public OnEveryDevice {
 protected:
  /// A tenth of it becomes stars in a step.
  Scene starburst() {
    return load_scene({.source = folder.write("cloud.toml", R"(
bodies = 600
units = {length = "pc", time = "Myr", mass = "Msun"}
physics = {dt = 0.5, softening = 5}
component = [{model = "cloud", mass = 1e7, size = 100}]
gas = {model = "star-forming", temperature = 1e4, efficiency = 1, feedback = 0})")});
  }

  TemporaryFolder folder;
};

// The example of docs/architecture.md.
TEST_P(WithModules, ANewOneMovesItsBodiesUnderEachIntegratorOfTheDevice) {
  const Bodies bodies =
      with_stiffness(random_cloud(40), [](std::size_t i) { return 1.0 + static_cast<double>(i % 3); });
  for (const Integrator integrator : {Integrator::leapfrog, Integrator::yoshida4, Integrator::block}) {
    Simulation simulation(bodies, PhysicsChoices{kTension(4)}.over(Physics{{0, 1}, 0.01, integrator}), device());
    simulation.attach(std::make_shared<Springs>());
    const Diagnostics first = simulation.diagnostics();
    const Checkpoint start = simulation.checkpoint();
    for (int step = 0; step < 50; ++step) simulation.step();
    const Bodies end = simulation.bodies();
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const double rate = 2 * std::sqrt(1.0 + static_cast<double>(i % 3));
      const Vec3 exact = std::cos(rate / 2) * bodies.position[i] + std::sin(rate / 2) / rate * bodies.velocity[i];
      ASSERT_LT(norm(end.position[i] - exact), 1e-3) << name_of(integrator);  // (rate dt)^2 of a few units
    }
    EXPECT_LT(std::abs(energy_error(first, simulation.diagnostics())), 5e-4);
    simulation.restore(start);
    for (int step = 0; step < 50; ++step) simulation.step();
    EXPECT_TRUE(simulation.bodies() == end);
    EXPECT_THAT(
        [&] {
          simulation.set_physics({{0, 1}, 0.01, Integrator::adaptive});
        },
        ThrowsMessage<std::exception>(HasSubstr("sum their forces on the host")));
  }
}

TEST_P(WithModules, AnExternalDragIsOfSecondOrderAndItsWorkCounts) {
  const auto miss = [&](Integrator integrator, int steps) {
    const Bodies bodies = random_cloud(5);
    Simulation simulation(bodies, {{0, 1}, 1.0 / steps, integrator}, device());
    simulation.attach(external_force(
        [](const ExternalArrays& arrays) {
          std::vector<double> values = arrays.context.downloaded(arrays.velocity);
          for (double& value : values) value = -value;
          arrays.context.upload(arrays.acceleration.data(), values.data(), values.size());
        },
        true));
    const Diagnostics first = simulation.diagnostics();
    for (int step = 0; step < steps; ++step) simulation.step();
    EXPECT_LT(std::abs(energy_error(first, simulation.diagnostics())), 1e-13);
    return norm(simulation.bodies().position[0] - bodies.position[0] + std::expm1(-1) * bodies.velocity[0]);
  };
  for (const Integrator integrator : {Integrator::leapfrog, Integrator::adaptive})
    EXPECT_NEAR(miss(integrator, 10) / miss(integrator, 20), 4, 0.2);
}

TEST_P(WithModules, BodiesMergeAcrossTheEdgeOfABoxWithoutBeingLoadedAnew) {
  Bodies bodies = random_cloud(300);
  wrap_into_box(bodies, 4);
  bodies.mass[7] = 3 * (bodies.mass[200] = 0.125);
  bodies.position[7] = {3.99, 2, 2};
  bodies.position[200] = {0.05, 2, 2};
  bodies.velocity[7] = bodies.velocity[200] = {};
  bodies.globes = {{7, {0.04}}, {200, {0.03}}};
  bodies = with_stiffness(bodies, [](std::size_t i) { return static_cast<double>(i); });
  Physics physics{{0, 0.1, {.boundary = Boundary::periodic}}, 1e-3, Integrator::leapfrog, true};
  physics.gravity.box = 4;
  Simulation simulation(bodies, physics, device());
  int kernels = 0;
  simulation.context().observer = [&](std::string_view name) { kernels += name == "clear_flags" ? 1 : 0; };
  simulation.step();
  EXPECT_EQ(kernels, 1);
  const Bodies end = simulation.bodies();
  ASSERT_EQ(end.size(), 299);
  EXPECT_LT(norm(end.position[7] - Vec3{0.005, 2, 2}), 1e-14);
  EXPECT_EQ(end.mass[7], 0.5);
  EXPECT_EQ(values_of(end, "stiffness")[7], (3 * 7 + 200) / 4.0);
  EXPECT_EQ(values_of(end, "stiffness")[200], 201);
  EXPECT_EQ(end.id[200], 201);
}

TEST_P(WithModules, StarsReturnTheirYieldOfMetalsWhichGoesWhereverTheBodiesDo) {
  virial::Run run(starburst(), device());
  Simulation& simulation = run.simulation();
  const double rate = simulation.diagnostics().star_formation_rate;
  run.step();
  const Checkpoint early = run.checkpoint();
  const Bodies bodies = simulation.bodies();
  const std::vector<double> metallicity = values_of(bodies, "metallicity");
  ASSERT_EQ(metallicity.size(), 600);
  // Less by what the new stars would have made for the rest of the step.
  EXPECT_NEAR(
      std::inner_product(metallicity.begin(), metallicity.end(), bodies.mass.begin(), 0.0) / (0.02 * rate * 0.5), 0.95,
      0.1);

  run.step();
  const Bodies later = simulation.bodies();
  EXPECT_NE(values_of(later, "metallicity"), metallicity);
  run.restore(early);
  EXPECT_EQ(values_of(simulation.bodies(), "metallicity"), metallicity);
  for (const char* name : {"a.hdf5", "a.csv"}) {
    run.save(folder / name);
    virial::Run resumed(load_scene({.source = folder / name}), device());
    EXPECT_EQ(values_of(resumed.simulation().bodies(), "metallicity"), metallicity) << name;
  }
  simulation.move_to(find_device("cpu"), 1);
  simulation.leave_device();
  run.apply({.physics = {setting::kGas(GasModel::adiabatic)}});
  run.step();
  EXPECT_EQ(values_of(simulation.bodies(), "metallicity"), metallicity);
  for (const double factor : {2.0, 0.25}) {
    run.apply({.resample = factor});
    const std::vector<double> values = values_of(simulation.bodies(), "metallicity");
    ASSERT_EQ(values.size(), factor > 1 ? 1200 : 300);
    EXPECT_THAT(values, testing::Each(testing::AnyOfArray(metallicity)));
    EXPECT_GT(std::ranges::max(values), 0);
  }
}

VIRIAL_ON_EVERY_DEVICE(WithModules);

TEST(Columns, ChangeWithTheUnitsByTheirDimension) {
  BodyFile file{.bodies = with_stiffness(random_cloud(2), [](std::size_t) { return 3.0; }),
                .units = {"pc", "Myr", "Msun"}};
  convert_units(file, {"kpc", "Gyr", "Msun"});
  EXPECT_THAT(values_of(file.bodies, "stiffness"), testing::Each(testing::DoubleNear(3e6, 1)));
}

TEST(Overdensity, FindsTheMassRadiusAndConcentrationOfAnNfwHalo) {
  constexpr double kConcentration = 8;
  constexpr int kInside = 20'000;
  const auto mass_within = [](double x) { return std::log1p(x) - x / (1 + x); };
  Bodies halo;
  Random random(1);
  for (double x = 1e-3; halo.size() < 3 * kInside / 2; x *= 1.0001) {
    while (static_cast<double>(halo.size()) < kInside * mass_within(x) / mass_within(kConcentration))
      halo.add(1.0 / kInside, x / kConcentration * random.direction(), {});
  }
  const Overdensity sphere = find_overdensity(halo, 3 / (800 * std::numbers::pi));
  EXPECT_NEAR(sphere.mass, 1, 0.01);
  EXPECT_NEAR(sphere.radius, 1, 0.01);
  EXPECT_NEAR(sphere.concentration / kConcentration, 1, 0.05);
}

}  // namespace
}  // namespace virial::test
