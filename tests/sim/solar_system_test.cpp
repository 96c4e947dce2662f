// Dates, elements and the ephemeris, against JPL's DE440 and what was observed.

#include <gmock/gmock.h>

#include <fmt/format.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/primaries.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/scene/run.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/sky/solar_system.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;

Bodies run_until(const Scene& scene, double end, const Device& device = find_device("cpu")) {
  Run run(scene, device);
  while (run.simulation().time() != end) run.step({}, end);
  return run.simulation().bodies();
}

Vec3 offset_in(const Bodies& bodies, const char* body, const char* origin) {
  return bodies.position[body_named(bodies, body)] - bodies.position[body_named(bodies, origin)];
}

TEST(Calendar, ReadsDatesAsPeopleWriteThem) {
  for (const char* text : {"2029-04-13", "2029/4/13", "13 April 2029", "13th Apr. 2029", "April 13, 2029", "13.4.2029",
                           "A.D. 2029-Apr-13 00:00:00.0000 TDB", "JD2462239.5", "jd 2462239.5", "MJD62239"})
    EXPECT_EQ(parse_date(text), 2462239.5) << text;
  EXPECT_EQ(parse_date("2029-04-13T18:00"), 2462240.25);
  EXPECT_EQ(parse_date("2029-04-13.75"), 2462240.25);
  EXPECT_EQ(parse_date("J2000"), 2451545);
  EXPECT_EQ(format_date(date_named("2024-04-08T18:17:20Z")), "2024-04-08 18:18:29");
  for (const char* text :
       {"", "100", "2029", "04/05/2029", "2029-02-29", "1900-02-29", "2029-13-01", "2029-04-13T24:01", "10 yr"})
    EXPECT_FALSE(parse_date(text)) << text;
  check_property(200, [] {
    const double date = kFirstDate + any_between(0, 146'000'000) / 1000.0;
    RC_ASSERT(parse_date(exact_date(date)) == date);
  });
}

TEST(Elements, AnyConicByItsPericentreAgreesWithIntegration) {
  for (const double e : {0.0, 0.6, 1 - 1e-6, 1 - 1e-9, 1.0, 1 + 1e-9, 1 + 1e-6, 3.0}) {
    const Elements orbit{0, e, 109, 258, 208, 0, 0.7, 2};
    Bodies bodies;
    bodies.add(1, {}, {});
    const auto [position, velocity] = state_from(orbit, 1, 0);
    bodies.add(0, position, velocity);
    const Scene scene{bodies, {.physics = {.dt = 1, .integrator = Integrator::adaptive}}};
    EXPECT_NEAR(norm(run_until(scene, 2).position[1]), 0.7, 1e-7) << e;
    const Bodies end = run_until(scene, 3.5);
    EXPECT_LT(norm(end.position[1] - state_from(orbit, 1, 3.5).first), 1e-7) << e;
    const Elements found = all_elements_from(end.position[1], end.velocity[1], 1, 3.5);
    EXPECT_NEAR(found.pericentre.value_or(0), 0.7, 1e-7) << e;
    EXPECT_TRUE(e == 0 || std::abs(found.pericentre_time.value_or(0) - 2) < 1e-6) << e;
  }
}

TEST(Elements, AnOrbitOutsideAPairGoesRoundBoth) {
  const auto planet_with = [](const std::string& keys) {
    const Bodies bodies = scene_in(R"(component = [{model = "body", name = "A", mass = 3},
      {model = "body", name = "B", mass = 1, elements = {semi_major_axis = 1}},
      {model = "body", mass = 0, )" +
                                   keys + "}]")
                              .bodies;
    return std::pair(bodies, osculating_orbits(bodies, 1)[2]);
  };
  for (const char* around : {"", R"(, around = ["A", "b"])"}) {
    const auto [bodies, orbit] =
        planet_with(std::string("elements = {semi_major_axis = 4, mean_anomaly = 30}") + around);
    EXPECT_NEAR(norm(bodies.position[2]), 4, 1e-12);
    EXPECT_NEAR(norm(bodies.velocity[2]), 1, 1e-12);
    EXPECT_NEAR(orbit.numbers[0], 4, 1e-12);
    EXPECT_EQ(orbit.primary, 0);
  }
  const auto [inside, orbit] = planet_with(R"(elements = {semi_major_axis = 0.1}, around = "B")");
  EXPECT_EQ(orbit.primary, 1);
  EXPECT_NEAR(orbit.numbers[0], 0.1, 1e-12);
  const Bodies near_first = planet_with("elements = {semi_major_axis = 0.12}").first;
  EXPECT_NEAR(norm(near_first.velocity[2] - near_first.velocity[0]), 5, 1e-12);
  EXPECT_THROW(planet_with("elements = {semi_major_axis = 1, eccentricity = 1}"), Error);
}

// DE440 on the first days of 1950 and 2050: the planets from the Sun, and the Moon from the Earth.
using Places = std::array<Vec3, kEphemerisNames.size() - 1>;
constexpr Places kIn1950{{{0.320881513, 0.099195238, -0.021396531},
                          {0.094277941, 0.713888794, 0.004209010},
                          {-0.182717127, 0.966117231, 0.000108038},
                          {-1.395553775, 0.904396431, 0.053378683},
                          {3.406606568, -3.760530075, -0.060891431},
                          {-9.007365273, 2.500429421, 0.313989357},
                          {-1.241444804, 18.904538442, 0.086479526},
                          {-29.092624134, -8.409026602, 0.843380229},
                          {0.001246754, 0.002355767, 0.000176453},
                          {-26.534058444, 24.284121619, 5.074429868}}};
constexpr Places kIn2050{{{-0.179514042, 0.267811770, 0.038348303},
                          {0.141782224, -0.713384216, -0.018025668},
                          {-0.171612168, 0.968258820, -0.000109967},
                          {-1.543231688, -0.503589520, 0.027201933},
                          {-2.391046345, 4.664074051, 0.033965642},
                          {4.766225421, -8.773719933, -0.037876765},
                          {-17.823236415, 4.071483017, 0.245850341},
                          {17.398198811, 24.197783986, -0.899241813},
                          {0.002403648, 0.000779258, 0.000149650},
                          {37.454944700, -15.132862662, -9.214711214}}};

void expect_at(const Bodies& bodies, const Places& truth) {
  for (std::size_t i = 1; i < kEphemerisNames.size(); ++i) {
    const double miss = norm(bodies.position[i] - bodies.position[i == kMoon ? kEarth : kSun] - truth.at(i - 1));
    EXPECT_LT(miss / kKilometre, i == kMoon ? 1500 : 500) << kEphemerisNames.at(i);
  }
}

TEST(SolarSystem, KeepsToJplByDateAndByRunning) {
  expect_at(load_scene({.source = "solar-system", .date = date_named("1950-01-01")}).bodies, kIn1950);
  const Scene scene = load_scene({.source = "solar-system"});
  expect_at(run_until(scene, scene.info.units.time_at(date_named("2050-01-01"))), kIn2050);
  EXPECT_THROW(load_scene({.source = "solar-system", .date = date_named("1799-12-31")}), UsageError);
  EXPECT_THROW(load_scene({.source = "plummer", .date = kJ2000}), UsageError);
}

TEST(SolarSystem, ItsBodiesHaveTheirKindsAndTilts) {
  const Bodies bodies = solar_system_at(kJ2000);
  const auto tilt_of = [&](std::size_t i) {
    const Vec3 spin = cross(bodies.position[i] - bodies.position[0], bodies.velocity[i] - bodies.velocity[0]);
    return std::acos(dot(spin, bodies.globes.at(i).figure.pole) / norm(spin)) / kDegree;
  };
  // NASA's planetary fact sheets.
  const std::array kTilts{0.03, 177.36, 23.44, 25.19, 3.13, 26.73, 97.77, 28.32};
  const std::array kHours{1407.6, 5832.5, 23.934, 24.623, 9.925, 10.656, 17.24, 16.11};
  for (std::size_t i = 1; i <= kTilts.size(); ++i) {
    EXPECT_NEAR(tilt_of(i), kTilts.at(i - 1), i == 8 ? 0.7 : 0.03) << i;  // Neptune's pole circles by that much
    EXPECT_NEAR(24 * bodies.globes.at(i).figure.day / kHours.at(i - 1), 1, 0.01) << i;
    EXPECT_EQ(bodies.globes.at(i).kind, BodyKind::planet);
  }
  EXPECT_EQ(bodies.globes.at(kMoon).kind, BodyKind::moon);
  EXPECT_NEAR(1 / bodies.globes.at(kEarth).figure.flattening, 298.257, 0.01);
}

/// The date and the least value of a measure, over some steps.
template <class Measure>
std::pair<double, double> least_of(const RunSpec& spec, int steps, const Measure& measure) {
  Run run(load_scene(spec), find_device("cpu"));
  std::pair least(HUGE_VAL, 0.0);
  for (int step = 0; step < steps; ++step) {
    run.step();
    least = std::min(least, {measure(run.simulation().bodies()), run.simulation().time()});
  }
  return {run.info()->units.date_at(least.second).value_or(0), least.first};
}

TEST(SolarSystem, TheMoonsShadowFallsAsItDidIn2024) {
  const auto [date, miss] =
      least_of({.source = "earth-moon", .physics = {setting::kDt(0.001)}, .date = date_named("2024-04-08")}, 1000,
               [](const Bodies& bodies) {
                 const Vec3 sun = offset_in(bodies, "Sun", "Moon");
                 return norm(cross(offset_in(bodies, "Moon", "Earth"), sun)) / norm(sun);
               });
  EXPECT_NEAR(date, date_named("2024-04-08T18:17:20Z"), 2 / 1440.0);
  EXPECT_NEAR(miss / kKilometre / 6378.137, 0.3431, 0.005);  // its gamma
}

TEST(SolarSystem, ApophisAndHalleyComeWhenJplHasThem) {
  const auto [passing, distance] = least_of(
      {.source = "apophis"}, 800, [](const Bodies& bodies) { return norm(offset_in(bodies, "Apophis", "Earth")); });
  EXPECT_NEAR(passing, date_named("2029-04-13T21:46"), 5 / 1440.0);
  EXPECT_NEAR(distance / kKilometre, 38'012, 1000);
  const auto [perihelion, nearest] = least_of(
      {.source = "halley"}, 900, [](const Bodies& bodies) { return norm(offset_in(bodies, "Halley", "Sun")); });
  EXPECT_NEAR(perihelion, date_named("2061-07-28"), 5);
  EXPECT_NEAR(nearest, 0.593, 0.001);
}

/// The greatest departure from 180 degrees of a sum of three successive mean longitudes.
double libration_in(const char* source, std::size_t first, std::array<int, 3> factors) {
  Run run(load_scene({.source = source, .physics = {setting::kDt(5)}}), find_device("cpu"));
  double most = 0;
  for (int step = 0; step < 200; ++step) {
    run.step();
    const auto orbits = osculating_orbits(run.simulation().bodies(), run.simulation().physics().gravity.constant);
    double angle = -180;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto& numbers = orbits[first + i].numbers;
      angle += factors.at(i) * (numbers[3] + numbers[4] + numbers[5]);
    }
    most = std::max(most, std::abs(std::remainder(angle, 360)));
  }
  EXPECT_THAT(run.simulation().warnings(), testing::IsEmpty());
  return most;
}

TEST(SolarSystem, ResonancesHold) {
  EXPECT_LT(libration_in("jupiter-moons", 1, {1, -3, 2}), 1);
  EXPECT_LT(libration_in("trappist-1", 5, {1, -2, 1}), 10);
}

TEST(SolarSystem, AnotherIntegratorNeedsNoFurtherFlag) {
  const Scene scene = load_scene({.source = "solar-system"});
  virial::Run run(scene, find_device("cpu"));
  EXPECT_TRUE(run.simulation().physics().relativity);
  run.apply({.physics = {setting::kIntegrator(Integrator::leapfrog)}});
  EXPECT_FALSE(run.simulation().physics().relativity);
  EXPECT_EQ(run_virial({"run", "solar-system", "--integrator", "yoshida4", "--steps", "1"}).status, 0);

  virial::Run belted(scene, find_device("cpu"));
  belted.apply({.add = Component{.model = Model::belt, .share = 200, .belt = {2, 3}}});
  EXPECT_TRUE(belted.simulation().physics().integrator == Integrator::wisdom_holman &&
              belted.simulation().physics().relativity);
}

TEST(SolarSystem, SnapshotsAndScenesKeepTheDateAndTheFigures) {
  const TemporaryFolder folder;
  report_of({"run", "apophis", "--steps", "7", "-o", folder / "part.hdf5"});
  const auto whole = report_of({"run", "apophis", "--steps", "12", "-o", folder / "whole.csv"});
  report_of({"run", folder / "part.hdf5", "--steps", "5", "-o", folder / "rest.csv"});
  EXPECT_EQ(read_file(folder / "rest.csv"), read_file(folder / "whole.csv"));
  EXPECT_EQ(report_of({"info", folder / "whole.csv"})["date"], "2029-04-13 00:25:55");
  EXPECT_EQ(whole["date"], "2029-04-13 00:25:55");
  EXPECT_EQ(load_scene({.source = folder / "part.hdf5"}).bodies.globes,
            load_scene({.source = "apophis"}).bodies.globes);
  expect_failure({"info", folder / "part.hdf5", "--date", "2030-01-01"}, 2, "--until");
  expect_failure({"run", "plummer", "--bodies", "50", "--until", "2030-01-01"}, 2, "no date");
}

class Corrections : public OnEveryDevice {
 protected:
  /// Of a tracer round one body, under the integrators that have them.
  std::array<Elements, 3> after(const std::string& centre, const std::string& physics, const std::string& elements,
                                double time) {
    std::array<Elements, 3> found;
    for (const int i : {0, 1, 2}) {
      const Scene scene = scene_in(
          fmt::format("units = {{length = 'km', time = 's', mass = 'kg'}}\nphysics = {{integrator = '{}', {}}}\n"
                      "component = [{{model = 'body', {}}}, {{model = 'body', mass = 0, elements = {{{}}}}}]",
                      std::array{"adaptive", "wisdom-holman", "hybrid"}.at(i), physics, centre, elements));
      const Bodies end = run_until(scene, time, device());
      found.at(i) = elements_from(end.position[1] - end.position[0], end.velocity[1] - end.velocity[0],
                                  scene.info.physics.gravity.constant * end.mass[0]);
    }
    return found;
  }
};
VIRIAL_ON_EVERY_DEVICE(Corrections);

TEST_P(Corrections, TheEarthsBulgeKeepsAnOrbitInStepWithTheSun) {
  if (!device().has_float64) GTEST_SKIP() << "needs float64";
  // Landsat's orbit turns once in a year. Its osculating axis at the node is 9 km above the mean one.
  for (const Elements& orbit :
       after("mass = '1 Mearth', size = 6378.137, figure = {j2 = 1.08263e-3}", "dt = 600, accuracy = 'high'",
             "semi_major_axis = 7087, inclination = 98.2", 5 * 86400))
    EXPECT_NEAR(orbit.node, 5 * 360 / 365.25, 0.03);
}

TEST_P(Corrections, AProlateBodyTurnsAnOrbitTheOtherWay) {
  if (!device().has_float64) GTEST_SKIP() << "needs float64";
  for (const Elements& orbit :
       after("mass = '1 Mearth', size = 6378.137, figure = {j2 = -1.08263e-3}", "dt = 600, accuracy = 'high'",
             "semi_major_axis = 7069, inclination = 98.2", 86400))
    EXPECT_NEAR(std::remainder(orbit.node, 360), -360 / 365.25, 0.015);
}

TEST_P(Corrections, ATracersPericentreAdvancesAsEinsteinFound) {
  if (!device().has_float64) GTEST_SKIP() << "needs float64";
  const double period = 2 * pi * std::sqrt(1e18 / 1.3271244e11);
  const double advance = 10 * 1080 * 1.476625 / (1e6 * (1 - 0.25));
  for (const Elements& orbit : after("mass = '1 Msun'", "dt = 500, relativity = true, accuracy = 'high'",
                                     "semi_major_axis = 1e6, eccentricity = 0.5, mean_anomaly = 180", 10 * period))
    EXPECT_NEAR(orbit.periapsis / advance, 1, 0.01);
}

/// In Landsat's orbit under `hybrid`, each with a node of its own.
class Satellites : public OnEveryDevice {
 protected:
  static constexpr double kTime = 86400 / 4.0;

  /// Returns the relative error of the energy.
  double expect_in_step_with_the_sun(int count, double mass, const std::string& physics,
                                     const std::string& others = "") {
    const double speed = std::sqrt((398600.44 + 6.6743e-20 * mass) / 7087);
    const double tilt = 98.2 * pi / 180;
    std::string table = "mass,radius,x,y,z,vx,vy,vz\n";
    for (int i = 0; i < count; ++i) {
      const double node = 2 * pi * i / count;
      const double along = speed * std::cos(tilt);
      table +=
          fmt::format("{},{},{},{},0,{},{},{}\n", mass, mass > 0 ? 0.01 : 0, 7087 * std::cos(node),
                      7087 * std::sin(node), -along * std::sin(node), along * std::cos(node), speed * std::sin(tilt));
    }
    const TemporaryFolder folder;
    const Scene scene =
        scene_in(fmt::format("units = {{length = 'km', time = 's', mass = 'kg'}}\nphysics = {{{}}}\ncomponent = ["
                             "{{model = 'body', mass = '1 Mearth', size = 6378.137, figure = {{j2 = 1.08263e-3}}}}, "
                             "{{model = 'file', file = '{}'}}, {}]",
                             physics, folder.write("satellites.csv", table), others));
    EXPECT_EQ(scene.info.physics.integrator, Integrator::hybrid);
    virial::Run run(scene, device());
    while (run.simulation().time() != kTime) run.step({}, kTime);
    const Bodies end = run.simulation().bodies();
    for (int i = 0; i < count; ++i) {
      const Elements orbit = elements_from(end.position[i + 1] - end.position[0], end.velocity[i + 1] - end.velocity[0],
                                           scene.info.physics.gravity.constant * end.mass[0]);
      // The node also swings by 0.006 degrees, twice in an orbit.
      EXPECT_NEAR(std::remainder(orbit.node - 360.0 * i / count, 360), 90 / 365.25, 0.01) << i << " of " << count;
    }
    const auto energy_of = [&](const Bodies& bodies) {
      return sum_on_host(bodies, scene.info.physics.gravity).energy();
    };
    return std::abs((energy_of(end) - run.simulation().diagnostics().work) / energy_of(scene.bodies) - 1);
  }
};
VIRIAL_ON_EVERY_DEVICE(Satellites);

// The bulge holds a thousandth of the energy.
TEST_P(Satellites, HundredsOfMoonletsFeelTheBulgeWithNoFlags) {
  EXPECT_LT(expect_in_step_with_the_sun(300, 1e9, ""), 1e-6);
}

TEST_P(Satellites, ABulgeActsBeyondTheChangeoverAndWithinIt) {
  const std::string sun = "{model = 'body', mass = '1 Msun', position = [0, 0, 1.5e9]},";
  std::string far_apart = sun;
  for (int i = 1; i <= 30; ++i) far_apart += fmt::format("{{model = 'body', mass = 1e9, position = [{}e5, 0, 0]}},", i);
  const std::string physics = "integrator = 'hybrid', precision = 'double', dt = 600";
  expect_in_step_with_the_sun(12, 0, physics, sun);
  expect_in_step_with_the_sun(12, 0, physics, far_apart);  // in shells
  expect_in_step_with_the_sun(1, 0, physics, far_apart);   // by extrapolation
  // With no sun, the pair would be a Kepler binary.
  EXPECT_LT(
      expect_in_step_with_the_sun(1, 1e21, physics, "{model = 'body', mass = '1 Mearth', position = [0, 0, 1e7]}"),
      1e-6);
}

// Over the pole the bulge holds a thousandth of the potential. The kicks miss it for at most one step of the fall, in
// which it changes by a hundredth.
TEST_P(Satellites, AFallOntoTheBulgeKeepsTheBalanceOfEnergy) {
  constexpr double kPotential = 398600.44 / 6378.137;
  const std::string sun = "{model = 'body', mass = '2 Mearth', position = [0, 1e9, 0]}";
  for (const auto& [mass, others] : {std::pair<double, std::string>{0, ""}, {1e23, ""}, {1e23, sun}}) {
    const Scene scene =
        scene_in(fmt::format("units = {{length = 'km', time = 's', mass = 'kg'}}\n"
                             "physics = {{integrator = 'hybrid', precision = 'double', dt = 2}}\ncomponent = ["
                             "{{model = 'body', mass = '1 Mearth', size = 6378.137, figure = {{j2 = 1.08263e-3}}}}, "
                             "{{model = 'body', mass = {}, size = 1, position = [0, 0, 9000]}}, {}]",
                             mass, others));
    virial::Run run(scene, device());
    const auto balance = [&, mass = mass] {
      const Diagnostics kept = run.simulation().diagnostics();
      const Diagnostics now = sum_on_host(run.simulation().bodies(), scene.info.physics.gravity);
      return mass > 0 ? (now.energy() - kept.work) / mass : now.of_tracers().energy() - kept.tracer_work;
    };
    const double first = balance();
    // A tracer takes its energy with it, so it is stopped short of the ground, which it meets after 980 s.
    while (run.simulation().time() < (mass > 0 ? 1100 : 960)) run.step({});
    EXPECT_EQ(run.simulation().size(), scene.bodies.size() - (mass > 0 ? 1 : 0));
    EXPECT_NEAR(balance(), first, 2e-5 * kPotential) << mass << others;
  }
}

}  // namespace
}  // namespace virial::test
