#include <gmock/gmock.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/scene/run.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using Point = std::array<long double, 3>;

/// The textbook's potentials, with G = 1.
long double potential_of(const FixedField& field, const Point& place) {
  const long double x = place[0] - field.position.x;
  const long double y = place[1] - field.position.y;
  const long double z = place[2] - field.position.z;
  const long double r = std::hypot(x, y, z);
  const long double a = field.size;
  switch (field.model) {
    case FieldModel::hernquist:
      return -field.mass / (r + a);
    case FieldModel::nfw:
      return -field.mass * std::log1p(r / a) / r;
    case FieldModel::miyamoto_nagai:
      return -field.mass / std::hypot(x, y, a + std::hypot(z, static_cast<long double>(field.height)));
    case FieldModel::logarithmic:
      return field.speed * field.speed / 2 * std::log1p((x * x + y * y + std::pow(z / field.flattening, 2)) / (a * a));
    case FieldModel::bar: {
      const long double angle = field.angle * std::numbers::pi_v<long double> / 180;
      const long double along = x * std::cos(angle) + y * std::sin(angle);
      const long double across = std::sqrt(r * r - along * along + field.height * field.height);
      return -field.mass / (2 * a) * (std::asinh((along + a) / across) - std::asinh((along - a) / across));
    }
    default:
      return -field.mass / std::hypot(r, a);
  }
}

Vec3 pull_of(const FixedField& field, const Vec3& place) {
  const long double step = 2e-5 * norm(place - field.position);
  Vec3 pull;
  for (int axis = 0; axis < 3; ++axis) {
    Point low{place.x, place.y, place.z};
    Point high = low;
    low.at(axis) -= step;
    high.at(axis) += step;
    pull[axis] = static_cast<double>((potential_of(field, low) - potential_of(field, high)) / (2 * step));
  }
  return pull;
}

Physics with_field(Physics physics, const FixedField& field) {
  physics.gravity.fields = {field};
  return physics;
}

Bodies tracers_at(std::initializer_list<Vec3> places) {
  Bodies bodies;
  for (const Vec3& place : places) bodies.add(0, place, {});
  return bodies;
}

constexpr FixedField kMilkyWay{.model = FieldModel::milky_way, .speed = 220, .size = 8};

using FixedFields = OnEveryDevice;

TEST_P(FixedFields, AreTheGradientsOfTheirPotentials) {
  Bodies bodies = random_cloud(60);
  const Vec3 centre{0.1, -0.2, 0.05};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies.mass[i] = 0;
    bodies.position[i] = centre + std::pow(10.0, static_cast<double>(i % 4) - 1.5) * bodies.position[i];
  }
  for (const auto& [precision, tolerance] : {std::pair(Precision::float32, 1e-5), {Precision::float64, 1e-8}}) {
    Simulation simulation(bodies, direct(precision, 0), device());
    for (int model = 0; model < static_cast<int>(FieldModel::milky_way); ++model) {
      const FixedField field{static_cast<FieldModel>(model), true, 1,   centre, 3, 1.5,
                             model == 0 ? 0 : 0.7,           0.1,  0.8, 30};
      simulation.set_physics(with_field(direct(precision, 0), field));
      const Field found = simulation.field();
      for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Vec3& place = bodies.position[i];
        const auto potential = static_cast<double>(potential_of(field, {place.x, place.y, place.z}));
        const Vec3 pull = pull_of(field, place);
        ASSERT_NEAR(found.potential[i], potential, tolerance * std::abs(potential)) << name_of(field.model);
        ASSERT_LT(norm(found.acceleration[i] - pull), tolerance * norm(pull)) << name_of(field.model) << " " << i;
      }
    }
  }
}

// galpy's values for MWPotential2014.
TEST_P(FixedFields, GiveTheMilkyWaysCircularSpeeds) {
  const Bodies bodies = tracers_at({{1, 0, 0}, {4, 0, 0}, {8, 0, 0}, {16, 0, 0}, {50, 0, 0}, {0, 0, 0}});
  const std::array speeds{140.461, 222.696, 220.0, 202.789, 176.058, 0.0};
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    const Field found = Simulation(bodies, with_field(direct(precision, 0), kMilkyWay), device()).field();
    for (std::size_t i = 0; i < speeds.size(); ++i)
      EXPECT_NEAR(std::sqrt(-found.acceleration[i].x * bodies.position[i].x), speeds.at(i), 1e-3);
  }
}

TEST_P(FixedFields, CarryAStarAsGalpyDoes) {
  Bodies star;
  star.add(0, {8, 0, 0}, {22, 242, 22});
  constexpr double kGyr = 1.0227122;
  for (const auto& [integrator, steps] : {std::pair(Integrator::yoshida4, 2000), {Integrator::adaptive, 4}}) {
    Physics physics = with_field(direct(Precision::float64, 0, kGyr / steps), kMilkyWay);
    physics.integrator = integrator;
    Simulation simulation(star, physics, device());
    const Diagnostics start = simulation.diagnostics();
    for (int step = 0; step < steps; ++step) simulation.step();
    EXPECT_LT(norm(simulation.bodies().position[0] - Vec3{6.6837, -6.2344, -0.3091}), 5e-4);
    EXPECT_NE(telling(start, start).first.energy(), 0);
    EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 1e-6);
  }
}

TEST_P(FixedFields, CountInTheEnergyOfALiveSystemAndScale) {
  const Bodies bodies = random_cloud(300);
  FixedField field{.model = FieldModel::hernquist, .strength = 2, .mass = 5, .size = 1};
  double energy = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) energy -= 10 * bodies.mass[i] / (1 + norm(bodies.position[i]));
  for (const Solver solver : {Solver::direct, Solver::fmm}) {
    const Physics plain{.gravity = {1, 0.05, {solver}}, .dt = 0.005};
    const double own = Simulation(bodies, plain, device()).diagnostics().potential_energy;
    Simulation simulation(bodies, with_field(plain, field), device());
    const Diagnostics start = simulation.diagnostics();
    EXPECT_NEAR(start.potential_energy, own + energy, 1e-5);
    FixedField off = field;
    off.on = false;
    simulation.set_physics(with_field(plain, off));
    EXPECT_NEAR(simulation.diagnostics().potential_energy, own, 1e-5);
    simulation.set_physics(with_field(plain, field));
    for (int step = 0; step < 40; ++step) simulation.step();
    EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 1e-4);
  }
}

TEST_P(FixedFields, ATurningBarKeepsJacobisIntegral) {
  Bodies star;
  star.add(0, {1.2, 0.3, 0.1}, {-0.1, 0.8, 0});
  const FixedField bar{.model = FieldModel::bar, .mass = 1, .size = 1, .height = 0.3, .period = 9};
  for (const Integrator integrator : {Integrator::yoshida4, Integrator::adaptive}) {
    Physics physics = with_field(direct(Precision::float64, 0, 0.02), bar);
    physics.integrator = integrator;
    Simulation simulation(star, physics, device());
    const auto integrals = [&] {
      const Bodies now = simulation.bodies();
      const double energy = simulation.diagnostics().of_tracers().energy();
      return std::pair(energy, energy - 2 * std::numbers::pi / 9 * cross(now.position[0], now.velocity[0]).z);
    };
    const auto [energy, jacobi] = integrals();
    for (int step = 0; step < 300; ++step) simulation.step();
    EXPECT_NEAR(integrals().second, jacobi, 1e-6);
    EXPECT_GT(std::abs(integrals().first - energy), 1e-2);
  }
}

// Binney and Tremaine (2008), equation 8.11: r dr/dt = -0.428 ln(Lambda) G M / v in an isothermal sphere.
TEST_P(FixedFields, FrictionSinksASatelliteAtChandrasekharsRate) {
  Bodies bodies;
  bodies.add(1e-3, {3, 0, 0}, {0, 2, 0});
  const FixedField halo{.model = FieldModel::logarithmic, .speed = 2, .size = 1e-3, .friction = 10};
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    Physics physics = with_field(direct(precision, 0, 0.1), halo);
    physics.gravity.constant = 3;
    Simulation simulation(bodies, physics, device());
    for (int step = 0; step < 1000; ++step) simulation.step();
    const double radius = simulation.diagnostics().angular_momentum.z / 2e-3;
    EXPECT_NEAR((9 - radius * radius) / 2 / 100, 0.428 * 10 * 3e-3 / 2, 1e-4);
  }
}

/// Of a mass at this speed and two scale radii from the centre of a unit Hernquist sphere, with its dispersion from
/// Hernquist (1990), equation 10.
double hernquist_friction(double mass, double speed) {
  const double r = 2;
  const double variance =
      (12 * r * std::pow(1 + r, 3) * std::log((1 + r) / r) - r / (1 + r) * (25 + r * (52 + r * (42 + 12 * r)))) / 12;
  const double x = speed / std::sqrt(2 * variance);
  const double slower = std::erf(x) - 2 * x * std::exp(-x * x) * std::numbers::inv_sqrtpi;
  return 2 * mass / (r * std::pow(1 + r, 3)) * slower / (speed * speed);
}

TEST_P(FixedFields, FrictionHasJeanssDispersionAndASatellitesBoundMass) {
  const auto loss = [&](Bodies bodies) {
    place(bodies, {{2, 0, 0}, {0, 0.3, 0}});
    const auto speed_under = [&](double friction) {
      Simulation simulation(bodies,
                            with_field(direct(Precision::float64, 1e-4, 1e-4),
                                       {.model = FieldModel::hernquist, .mass = 1, .size = 1, .friction = friction}),
                            device());
      simulation.step();
      return simulation.diagnostics().momentum.y;
    };
    return (speed_under(0) - speed_under(1)) / 1e-4;
  };
  Bodies single;
  single.add(1e-3, {}, {});
  EXPECT_NEAR(loss(single) / (1e-3 * hernquist_friction(1e-3, 0.3)), 1, 0.01);
  Bodies satellite = make_plummer(1e-3, 0.01, {600, 1});
  move_to_rest_frame(satellite);
  EXPECT_NEAR(loss(satellite) / (1e-3 * hernquist_friction(1e-3, 0.3)), 1, 0.06);
  // As much again has been stripped, and neither adds to the friction nor feels it.
  for (int i = 0; i < 600; ++i) satellite.add(1e-3 / 600, {0, 0.2 + 1e-3 * i, 0}, {i % 2 == 0 ? 0.5 : -0.5, 0, 0});
  EXPECT_NEAR(loss(satellite) / (1e-3 * hernquist_friction(1e-3, 0.3)), 1, 0.06);
}

constexpr const char* kFieldScene = R"(
bodies = 200
units = {length = "pc", time = "Myr", mass = "Msun"}
[[field]]
model = "milky-way"
friction = 3
[[field]]
model = "bar"
mass = 1e10
size = "3 kpc"
period = "0.16 Gyr"
[[component]]
model = "king"
mass = 1e5
size = 10
position = "5 kpc"
velocity = "0, 220, 0 km/s"
[[event]]
step = 7
field = [{model = "milky-way", strength = 0.5}]
)";

TEST_P(FixedFields, ResumeExactlyFromASnapshot) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("scene.toml", kFieldScene);
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", device().id, "-o", folder / output});
    return load_scene({.source = folder / output});
  };
  const Scene whole = run(scene, "10", "whole.hdf5");
  EXPECT_EQ(run(scene, "4", "part.hdf5").info.physics.gravity.fields.size(), 2);
  EXPECT_TRUE(run(folder / "part.hdf5", "6", "rest.hdf5").bodies == whole.bodies);
  ASSERT_EQ(whole.info.physics.gravity.fields.size(), 1);
  EXPECT_DOUBLE_EQ(whole.info.physics.gravity.fields[0].size, 8000);
}

VIRIAL_ON_EVERY_DEVICE(FixedFields);

TEST(FieldKeys, AreWrittenAsTheyAreRead) {
  const TemporaryFolder folder;
  const Description scene = parse_scene(kFieldScene, "scene");
  write_scene_file(folder / "again.toml", scene);
  EXPECT_TRUE(read_scene_file(folder / "again.toml") == scene);
}

TEST(FieldKeys, ThatCannotWorkAreNamed) {
  const TemporaryFolder folder;
  for (const auto& [keys, message] : {std::pair("mass = 1", "needs a model"),
                                      {"model = 'nfw'\nmass = 1", "needs a size"},
                                      {"model = 'logarithmic'\nsize = 1", "needs a speed"},
                                      {"model = 'plummer'\nmass = -1\nsize = 1", "mass"},
                                      {"model = 'point-mass'\nmass = 1\nfriction = 3", "friction"},
                                      {"model = 'Milky Way'", "needs [units]"}}) {
    const std::string scene =
        folder.write("bad.toml", std::string("[[component]]\nmodel = 'body'\n[[field]]\n") + keys);
    expect_failure({"info", scene}, 1, message);
  }
}

}  // namespace
}  // namespace virial::test
