// Post-Newtonian orbits against the measured and published values. All count in SI.

#include <gtest/gtest.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/units.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/simulation.hpp"
#include "sim/scene/orbits.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;

constexpr double kSunsGm = 1.32712440018e20;  // GM, with G = 1
constexpr double kLight = 299'792'458;
constexpr double kAu = 1.495978707e11;
constexpr double kYear = 3.15576e7;

/// It starts at its apocentre, where its osculating elements are nearest to the mean ones.
class TwoBodies {
 public:
  TwoBodies(double mass, double other, const Elements& elements, Integrator integrator, double steps_in_orbit)
      : gm_(kSunsGm * (mass + other)),
        period(2 * pi * std::sqrt(std::pow(elements.semi_major_axis, 3) / gm_)),
        simulation(pair_of(kSunsGm * mass, kSunsGm * other, elements),
                   {.gravity = {.method = {.precision = Precision::float64}, .physical_units = {.light_speed = kLight}},
                    .dt = period / steps_in_orbit,
                    .integrator = integrator,
                    .relativity = true},
                   find_device("cpu")) {}

  Elements after(double orbits) {
    while (simulation.time() != orbits * period) simulation.step_toward(orbits * period);
    const Bodies end = simulation.bodies();
    return elements_from(end.position[1] - end.position[0], end.velocity[1] - end.velocity[0], gm_);
  }

 private:
  static Bodies pair_of(double mass, double other, Elements elements) {
    elements.mean_anomaly = 180;
    const auto [offset, velocity] = state_from(elements, mass + other);
    Bodies bodies;
    bodies.add(mass, {}, {});
    bodies.add(other, offset, velocity);
    move_to_rest_frame(bodies);
    return bodies;
  }

  double gm_;

 public:
  double period;
  Simulation simulation;
};

class Relativity : public testing::TestWithParam<Integrator> {};

TEST_P(Relativity, TurnsMercurysPerihelion) {
  TwoBodies mercury(1, 1.66e-7, {0.387098 * kAu, 0.205630}, GetParam(), 50);
  const Diagnostics first = mercury.simulation.diagnostics();
  EXPECT_NEAR(mercury.after(20).periapsis * 3600 * 100 * kYear / (20 * mercury.period), 42.98, 0.05);
  mercury.after(20.5);  // where the Newtonian energy differs by 1e-7
  EXPECT_LT(std::abs(energy_error(first, mercury.simulation.diagnostics())), 1e-9);
}

TEST_P(Relativity, TurnsS2sOrbit) {
  TwoBodies s2(4.297e6, 14, {1034 * kAu, 0.8846}, GetParam(), 4000);
  EXPECT_NEAR(s2.after(1).periapsis * 60, 12.1, 0.2);
}

constexpr double kPulsarPeriod = 0.322997448918 * 86400;

TwoBodies pulsar(Integrator integrator, double steps_in_orbit) {
  return {1.438,
          1.390,
          {std::cbrt(2.828 * kSunsGm * std::pow(kPulsarPeriod / (2 * pi), 2)), 0.617134},
          integrator,
          steps_in_orbit};
}

TEST_P(Relativity, TurnsTheBinaryPulsar) {
  EXPECT_NEAR(pulsar(GetParam(), 1).after(20).periapsis * kYear / (20 * kPulsarPeriod), 4.2266, 0.005);
}

// At its apocentres the first order's part of the energy is the same.
TEST_P(Relativity, ShortensTheBinaryPulsarsPeriod) {
  TwoBodies orbit = pulsar(GetParam(), GetParam() == Integrator::adaptive ? 200 : 1);
  const double before = orbit.after(0).semi_major_axis;
  const double overdue = (180 - std::fmod(orbit.after(100).mean_anomaly + 360, 360)) / 360;
  EXPECT_NEAR(1.5 * (orbit.after(100 + overdue).semi_major_axis / before - 1) / 100 / -2.402e-12, 1, 0.02);
}

// The first order changes that time by several times GM / (c^2 a).
TEST_P(Relativity, MergesBlackHolesInPeterssTime) {
  const double compactness = GetParam() == Integrator::hybrid ? 1e-4 : 1.0 / 150;
  const double axis = 60 * kSunsGm / (kLight * kLight) / compactness;
  const double time = 5 * std::pow(kLight, 5) * std::pow(axis, 4) / (256 * 30 * 30 * 60 * std::pow(kSunsGm, 3));
  TwoBodies holes(30, 30, {axis, 0}, GetParam(), 1);
  Physics physics = holes.simulation.physics();
  physics.dt = time / 200;
  holes.simulation.set_physics(physics);
  while (holes.simulation.size() == 2 && holes.simulation.time() < 2 * time) holes.simulation.step();
  EXPECT_NEAR(holes.simulation.time() / time, 1, 0.01 + 30 * compactness);
  EXPECT_DOUBLE_EQ(holes.simulation.bodies().mass[0], 60 * kSunsGm);
}

INSTANTIATE_TEST_SUITE_P(Under, Relativity, testing::Values(Integrator::adaptive, Integrator::hybrid),
                         [](const auto& test) { return name_of(test.param); });

// From rest far away, Schwarzschild's hole takes what has an angular momentum below 4 GM/c. Just above that, a body
// turns back at 3.7 GM/c², in harmonic coordinates.
TEST(ABlackHole, CapturesBelowSchwarzschildsAngularMomentum) {
  for (const double spin : {3.95, 4.05}) {
    constexpr double kStart = 1e5;
    Bodies bodies;
    bodies.add(1, {}, {});
    bodies.add(1e-12, {kStart, 0, 0}, {-std::sqrt(2 / kStart - std::pow(spin / kStart, 2)), spin / kStart, 0});
    Simulation simulation(bodies,
                          {.gravity = {.physical_units = {.light_speed = 1}},
                           .dt = 0.6 * std::pow(kStart, 1.5),
                           .integrator = Integrator::adaptive,
                           .relativity = true},
                          find_device("cpu"));
    simulation.step();
    EXPECT_EQ(simulation.size(), spin < 4 ? 1 : 2);
  }
}

TEST(TheSpeedOfLight, FollowsFromTheUnitsAndIsNeeded) {
  EXPECT_NEAR((Units{"AU", "days", "Msun"}.physical().light_speed), 173.144633, 1e-6);
  Bodies one;
  one.add(1, {}, {});
  EXPECT_THROW(Simulation(one, {.integrator = Integrator::adaptive, .relativity = true}, find_device("cpu")), Error);
}

}  // namespace
}  // namespace virial::test
