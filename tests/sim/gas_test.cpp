// Hydrodynamics against exact solutions.

#include <gmock/gmock.h>

#include <map>
#include <numbers>
#include <numeric>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/scene/gas.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Physics flowing(double dt, double gravity = 0, double softening = 0, GasModel model = GasModel::adiabatic) {
  return {{gravity, softening, {.gas = model}}, dt, Integrator::block};
}

void add_block(Bodies& bodies, const Vec3& low, const Vec3& high, double spacing, double density, double energy) {
  const auto cells = [&](int axis) { return static_cast<int>(std::lround((high[axis] - low[axis]) / spacing)); };
  for (int i = 0; i < cells(0) * cells(1) * cells(2); ++i) {
    const std::array place{i % cells(0), i / cells(0) % cells(1), i / cells(0) / cells(1)};
    bodies.add(density * std::pow(spacing, 3), low + spacing * Vec3{place[0] + 0.5, place[1] + 0.5, place[2] + 0.5},
               {});
    bodies.type.back() = BodyType::gas;
    bodies.gas.resize(bodies.size());
    bodies.gas.back().energy = energy;
  }
}

Bodies evrard(std::size_t count) {
  Bodies bodies = make_cloud(1, 1, 1, {count, 1});
  bodies.gas.assign(count, {0.05});
  return bodies;
}

class Gas : public OnEveryDevice {};

TEST_P(Gas, HasTheDensityOfItsLatticeAmongStars) {
  Bodies bodies;
  add_block(bodies, {-1, -1, -1}, {1, 1, 1}, 0.125, 3, 1);
  append(bodies, random_cloud(2000), 1);
  const Bodies found = Simulation(bodies, flowing(1), device()).bodies();
  for (std::size_t i = 0; i < 4096; ++i) {
    if (norm(found.position[i]) > 0.7) continue;
    ASSERT_NEAR(found.gas[i].density, 3, 0.01);
    ASSERT_NEAR(found.gas[i].smoothing, 2.4 * 0.125, 1e-3);
  }
  EXPECT_EQ(found.gas.back(), GasState());
}

TEST_P(Gas, StartsAlikeWhateverTheStep) {
  const auto start = [&](double dt) { return Simulation(evrard(1000), flowing(dt, 1, 0.05), device()).bodies().gas; };
  const std::vector<GasState> usual = start(0.01);
  for (const double dt : {1e-300, 1e300}) EXPECT_TRUE(start(dt) == usual) << dt;
}

TEST_P(Gas, IsAllFoundWhenAPassTakesSeveralLaunches) {
  const unsigned units = make_context(device())->units();
  if (device().kind == DeviceKind::cpu) GTEST_SKIP() << "the CPU has no launches";
  const double spacing = 1 / std::ceil(std::cbrt(8300.0 * units));
  Bodies bodies;
  add_block(bodies, {0, 0, 0}, {1, 1, 1}, spacing, 3, 1);
  const Bodies found = Simulation(bodies, flowing(1), device()).bodies();
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Vec3 place = found.position[i];
    const bool is_inside = std::min({place.x, place.y, place.z, 1 - place.x, 1 - place.y, 1 - place.z}) > 3 * spacing;
    ASSERT_NEAR(found.gas[i].density, is_inside ? 3 : 2, is_inside ? 0.01 : 1.5) << i;
  }
}

TEST_P(Gas, InOnePlaceTakesNoShorterSteps) {
  Bodies bodies = evrard(500);
  const auto forces = [&] {
    Simulation simulation(bodies, flowing(0.01, 1, 0.05), device());
    for (int step = 0; step < 3; ++step) simulation.step();
    EXPECT_THAT(simulation.warnings(), testing::IsEmpty());
    return simulation.force_evaluations();
  };
  const std::uint64_t usual = forces();
  std::fill_n(bodies.position.begin() + 100, 20, bodies.position[99]);
  EXPECT_LT(forces(), 5 * usual);
}

TEST_P(Gas, ThatIsIsothermalAccountsForWhatItRadiates) {
  Simulation simulation(evrard(is_slow() ? 500 : 2000), flowing(0.02, 1, 0.05, GasModel::isothermal), device());
  const Diagnostics start = simulation.diagnostics();
  for (int step = 0; step < 40; ++step) simulation.step();
  const Diagnostics end = simulation.diagnostics();
  EXPECT_LT(end.energy() - start.energy(), -0.1 * std::abs(start.energy()));
  EXPECT_LT(std::abs(energy_error(start, end)), 0.01);
}

// Without gravity.
void expect_sums_of_all_pairs(Simulation& simulation) {
  const Bodies bodies = simulation.bodies();
  const std::vector<Vec3> found = simulation.field().acceleration;
  const auto kernel = [](double distance, double support) {
    const double q = distance / support;
    return 8 / std::numbers::pi / std::pow(support, 3) *
           (q < 0.5 ? 1 - 6 * q * q * (1 - q)
            : q < 1 ? 2 * std::pow(1 - q, 3)
                    : 0);
  };
  Vec3 momentum;
  double size = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    momentum += bodies.mass[i] * found[i];
    size += bodies.mass[i] * norm(found[i]);
    if (i % 10 != 0) continue;
    double density = 0;
    for (std::size_t j = 0; j < bodies.size(); ++j)
      density += bodies.mass[j] * kernel(norm(bodies.position[j] - bodies.position[i]), bodies.gas[i].smoothing);
    ASSERT_NEAR(bodies.gas[i].density / density, 1, 0.01) << i;
  }
  EXPECT_LT(norm(momentum), 1e-6 * size);  // which a pair that only one side had found would spoil
}

// Each thin body's kernel then holds thousands of dense ones, and its cluster's box nearly all.
TEST_P(Gas, HasTheSumsOfAllPairsWhereThinGasLiesOnDense) {
  Bodies bodies = random_cloud(6000);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (i % 60 != 0)
      bodies.position[i] = {0.1 * bodies.position[i].x, 0.1 * bodies.position[i].y, 0.01 * bodies.position[i].z};
    bodies.velocity[i] = {};
  }
  bodies.type.assign(bodies.size(), BodyType::gas);
  bodies.gas.assign(bodies.size(), {1.5});
  Simulation simulation(bodies, flowing(1), device());
  expect_sums_of_all_pairs(simulation);
}

// In the one step, bodies pass many kernels' widths from the places by which they were sorted.
TEST_P(Gas, HasTheSumsOfAllPairsAfterCloudsHaveCollided) {
  for (const std::uint64_t seed : {1, 2}) {
    Bodies bodies = make_cloud(1, 1, 1, {is_slow() ? 400U : 2000U, seed});
    bodies.gas.assign(bodies.size(), {0.01});
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 side = (i % 3 == 0 ? 1.0 : -0.5) * Vec3{1, 0.2, 0};
      bodies.velocity[i] = Vec3{0, 0, 30} - 2.0 * side + cross(Vec3{0, 1, 1}, bodies.position[i]);
      bodies.position[i] += 1.5 * side;
    }
    Simulation simulation(bodies, flowing(1), device());
    simulation.step();
    expect_sums_of_all_pairs(simulation);
  }
}

TEST_P(Gas, TakesUnder400BytesABodyAndLittleForOtherBodies) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const std::size_t count = device().is_gpu ? 4'000'000 : 50'000;
  const auto bytes_with = [&](std::size_t stars, GasModel model) {
    Bodies bodies = evrard(count);
    if (stars > 0) append(bodies, random_cloud(stars), 1);
    Simulation simulation(bodies, flowing(1e-5, 1, 0.02, model), device());
    simulation.step();
    return static_cast<double>(simulation.bytes_in_use()) / static_cast<double>(count);
  };
  const double whole = bytes_with(0, GasModel::adiabatic);
  EXPECT_LT(whole, 400);
  // As many stars each pay for a slot's number, and for no column of the gas.
  const double beside_stars = bytes_with(count, GasModel::adiabatic) - bytes_with(count, GasModel::off);
  EXPECT_LE(beside_stars - (whole - bytes_with(0, GasModel::off)), 2 * sizeof(unsigned));
}

// With gamma = 5/3, Riemann's problem gives a speed of 0.8412 and a pressure of 0.2939 between the rarefaction and the
// shock, densities of 0.4797 and 0.2298 on the contact's sides, and a shock that moves at 1.8445.
TEST_P(Gas, FlowsAsInSodsTube) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  constexpr double kTime = 0.1;
  const double spacing = device().is_gpu ? 1.0 / 250 : 1.0 / 50;
  Bodies bodies;
  // Body-centred, as a simple lattice resists being stretched along its axes.
  for (const double shift : {-0.25, 0.25}) {
    const Vec3 move = shift * Vec3{spacing, spacing, spacing};
    add_block(bodies, Vec3{-0.28, -0.2, -0.2} + move, Vec3{0, 0.2, 0.2} + move, spacing, 0.5, 1.5);
    add_block(bodies, Vec3{0, -0.2, -0.2} + 2 * move, Vec3{0.36, 0.2, 0.2} + 2 * move, 2 * spacing, 0.0625, 1.2);
  }
  Simulation simulation(bodies, flowing(kTime), device());
  simulation.step();
  const Bodies end = simulation.bodies();
  const auto mean_at = [&](double speed) {
    Vec3 sum;
    double count = 0;
    for (std::size_t i = 0; i < end.size(); ++i) {
      const Vec3& place = end.position[i];
      if (std::abs(place.x - speed * kTime) > 0.01 || std::hypot(place.y, place.z) > 0.04) continue;
      sum += Vec3{end.gas[i].density, end.velocity[i].x, 2.0 / 3 * end.gas[i].density * end.gas[i].energy};
      ++count;
    }
    return sum / count;
  };
  const double tolerance = device().is_gpu ? 0.03 : 0.1;
  for (const auto& [speed, exact] : {std::pair(0.3, Vec3{0.4797, 0.8412, 0.2939}), {1.3, {0.2298, 0.8412, 0.2939}}}) {
    for (int k = 0; k < 3; ++k) EXPECT_NEAR(mean_at(speed)[k] / exact[k], 1, tolerance) << speed << " " << k;
  }
  EXPECT_GT(mean_at(1.8445 - 2 * spacing / kTime).y, 0.8412 / 2);
  EXPECT_LT(mean_at(1.8445 + 2 * spacing / kTime).y, 0.8412 / 2);
}

// Sedov's shock is at 1.1517 (E t^2 / density)^(1/5), and 71.7% of the energy is heat.
TEST_P(Gas, CarriesABlastThroughColdGasWithFewForces) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  constexpr double kTime = 0.05;
  const double spacing = device().is_gpu ? 1.0 / 101 : 1.0 / 31;
  Bodies bodies;
  add_block(bodies, {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}, spacing, 1, 0);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    bodies.gas[i].energy = norm(bodies.position[i]) < 1.8 * spacing ? 1 / (27 * bodies.mass[i]) : 0;
  Simulation simulation(bodies, flowing(kTime), device());
  Profile profile;
  simulation.step({}, &profile);
  const Diagnostics sums = simulation.diagnostics();
  EXPECT_NEAR(sums.energy(), 1, 0.02);
  // The kernel smears the shock over two supports, which would else hold a shell's share of the motion.
  const double exact_radius = 1.1517 * std::pow(kTime, 0.4);
  EXPECT_NEAR(sums.thermal_energy / sums.energy(), 0.717, std::min(0.191 * 4.8 * spacing / exact_radius, 0.06));
  const std::map<std::string, double> counts(profile.counts().begin(), profile.counts().end());
  EXPECT_LT(counts.at("gas updates"), 0.3 * counts.at("gas substeps") * static_cast<double>(bodies.size()));
  EXPECT_EQ(counts.at("substeps"), 1);  // of gravity

  const Bodies end = simulation.bodies();
  std::vector<std::size_t> order(end.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return end.gas[i].density; });
  order.resize(end.size() / 50);
  double radius = 0;
  for (const std::size_t i : order) radius += norm(end.position[i]) / static_cast<double>(order.size());
  EXPECT_NEAR(radius, exact_radius, spacing);
}

// At t = 0.8, a solution with 2,000 shells has one set of energies, and Gadget-2 with as many bodies and neighbours the
// others. Each count makes the kernel at least a quarter narrower, and a shock's error goes as that.
TEST_P(Gas, ConvergesOnEvrardsCollapse) {
  const auto energies_with = [&](int count) {
    Simulation simulation(evrard(count), flowing(0.1, 1, 0.1 / std::cbrt(count)), device());
    const Diagnostics start = simulation.diagnostics();
    for (int step = 0; step < 8; ++step) simulation.step();
    const Diagnostics end = simulation.diagnostics();
    EXPECT_LT(std::abs(energy_error(start, end)), 5e-3) << count;
    return Vec3{end.kinetic_energy, end.thermal_energy, end.potential_energy};
  };
  const Vec3 shells{0.412, 0.467, -1.495};
  std::vector<double> misses;
  for (const auto& [count, gadget] :
       {std::pair(500, Vec3{0.201, 0.319, -1.123}), {2000, {0.273, 0.362, -1.246}}, {5000, {0.315, 0.386, -1.315}}}) {
    if (is_slow() && count > 2000) break;
    const Vec3 energies = energies_with(count);
    EXPECT_LT(norm(energies - gadget), 0.1) << count;
    const double miss = norm(energies - shells);
    if (!misses.empty()) {
      EXPECT_LT(miss, 0.75 * misses.front()) << count;
      EXPECT_LT(miss, 0.8 * misses.back()) << count;
    }
    misses.push_back(miss);
  }
  if (!device().is_gpu) return;
  EXPECT_LT(norm(energies_with(100'000) - shells), 0.75 * misses.back());
}

TEST_P(Gas, KeepsItsTemperatureIfIsothermalAndHeatsWhicheverWayTimeRuns) {
  Bodies bodies = evrard(600);
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies.velocity[i] = -1.0 * bodies.position[i];
  const auto after = [&](double dt, GasModel model) {
    Simulation simulation(bodies, flowing(dt, 1, 0.02, model), device());
    simulation.step();
    return simulation.bodies();
  };
  EXPECT_THAT(after(0.5, GasModel::isothermal).gas, testing::Each(testing::Field(&GasState::energy, 0.05)));
  const Bodies forward = after(0.5, GasModel::adiabatic);
  for (Vec3& velocity : bodies.velocity) velocity = -1.0 * velocity;
  const Bodies backward = after(-0.5, GasModel::adiabatic);
  EXPECT_EQ(backward.position, forward.position);
  EXPECT_EQ(backward.gas, forward.gas);
}

TEST_P(Gas, ResumesRewindsAndSurvivesAFailureExactly) {
  Bodies bodies = evrard(500);
  append(bodies, random_cloud(300), 1);
  Physics physics = flowing(0.3, 1, 0.02);
  physics.gravity.method.solver = Solver::fmm;
  Simulation whole(bodies, physics, device());
  whole.step();
  const Checkpoint checkpoint = whole.checkpoint();
  Simulation resumed(whole.bodies(), physics, device(), 0, whole.saved());
  EXPECT_THROW(resumed.step({}, nullptr,
                            [](double done, double) {
                              if (done > 0.4) throw Error("a fault");
                            }),
               Error);
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  resumed.field();
  resumed.step();
  whole.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  whole.restore(checkpoint);
  whole.leave_device();
  whole.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
}

TEST_P(Gas, StaysFiniteAloneAndInOnePlace) {
  for (const std::size_t count : {1, 2, 200}) {
    Bodies bodies = evrard(count);
    std::ranges::fill(std::span(bodies.position).first(count * 3 / 4), Vec3{0.1, 0, 0});
    if (count == 2) bodies.position[1] = bodies.position[0];
    Simulation simulation(bodies, flowing(1e-3, 1, 0.1), device());
    simulation.step();
    EXPECT_TRUE(is_finite(simulation.diagnostics().energy())) << count;
    for (const GasState& gas : simulation.bodies().gas) ASSERT_TRUE(is_finite(gas.density) && gas.density > 0) << count;
  }
}

VIRIAL_ON_EVERY_DEVICE(Gas);

}  // namespace
}  // namespace virial::test
