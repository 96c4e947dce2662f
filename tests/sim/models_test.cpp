#include <algorithm>
#include <complex>

#include "sim/devices.hpp"
#include "sim/scene/scene.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Scene sphere_of(const std::string& keys) {
  return scene_in("bodies = 20000\nphysics = {softening = 0.01, dt = 0.05}\n[[component]]\n" + keys);
}

double radius_holding(const Bodies& bodies, double share) {
  std::vector<double> radii(bodies.size());
  std::ranges::transform(bodies.position, radii.begin(), [](const Vec3& place) { return norm(place); });
  std::ranges::sort(radii);
  return radii[static_cast<std::size_t>(share * static_cast<double>(radii.size() - 1))];
}

TEST(Spheres, HaveTheirPublishedProfiles) {
  const Bodies hernquist = sphere_of("model = 'hernquist'\nsize = 2\ncutoff = 1e4").bodies;
  EXPECT_NEAR(radius_holding(hernquist, 0.25), 2, 0.06);
  EXPECT_NEAR(radius_holding(hernquist, 0.5), 2 * (1 + std::sqrt(2.0)), 0.15);

  const Bodies nfw = sphere_of("model = 'nfw'\ncutoff = 30").bodies;
  const auto within = [&](double radius) {
    return static_cast<double>(std::ranges::count_if(nfw.position, [&](const Vec3& x) { return norm(x) < radius; }));
  };
  EXPECT_NEAR(within(1) / within(4), (std::log(2) - 0.5) / (std::log(5) - 0.8), 0.02);

  // Tidal over half-mass radius: Gürkan, Freitag and Rasio (2004), table 1.
  for (const auto& [keys, ratio] : {std::pair("w0 = 3", 3.13 / 0.839), {"w0 = 6", 5.46 / 0.804}}) {
    const Bodies king = sphere_of(std::string("model = 'king'\nsize = 2\n") + keys).bodies;
    EXPECT_NEAR(radius_holding(king, 0.5), 2, 0.04);
    EXPECT_NEAR(radius_holding(king, 1) / 2 / ratio, 0.96, 0.05);
  }
}

TEST(Spheres, StayInEquilibrium) {
  for (const char* keys : {"model = 'hernquist'", "model = 'nfw'\nmass = 2", "model = 'king'\nsize = 1.5"}) {
    const Scene scene = sphere_of(keys);
    Simulation simulation(scene.bodies, scene.info.physics, find_device("cpu"));
    const Diagnostics start = simulation.diagnostics();
    EXPECT_NEAR(-2 * start.kinetic_energy / start.potential_energy, 1, 0.02) << keys;
    for (int step = 0; step < 80; ++step) simulation.step();
    for (const double share : {0.25, 0.5, 0.9})
      EXPECT_NEAR(radius_holding(simulation.bodies(), share) / radius_holding(scene.bodies, share), 1, 0.04) << keys;
  }
}

TEST(GalaxyParts, GetTheirStatedShare) {
  const Bodies bodies = scene_in(R"(bodies = 10000
[[component]]
model = "galaxy"
disc = {mass = 1, radius = 1}
bulge = {mass = 0.25, radius = 0.2}
halo = {mass = 9, radius = 4, share = 0.8})")
                            .bodies;
  EXPECT_NEAR(std::ranges::count(bodies.type, BodyType::halo), 8000, 2);
  EXPECT_NEAR(std::ranges::count(bodies.type, BodyType::disc), 1600, 2);
  EXPECT_NEAR(global_mass(bodies), 10.25, 1e-9);
}

// Turning each body by -(A / 2) sin(phase) gives a ring the second harmonic J1(A).
TEST(GalaxyParts, StartWithArmsAndYoungStarsOnTheSameOrbits) {
  const auto galaxy = [](const std::string& arms) {
    const std::string disc = "radius = 1, share = 0.4, arms = " + arms + "}\n";
    return scene_in(R"(bodies = 50000
physics = {softening = 0.05}
gas = {internal_energy = 0.01}
[[component]]
bulge = {mass = 0.1, radius = 0.2}
disc = {mass = 1, )" +
                    disc + "gas_disc = {mass = 0.1, " + disc)
        .bodies;
  };
  const Bodies smooth = galaxy("0");
  const Bodies armed = galaxy("0.8");
  // About the middle of the bulge's first two, which mirror each other. The spurs move the centre of mass.
  const auto spin_of = [](const Bodies& bodies, std::size_t i) {
    return cross(bodies.position[i] - (bodies.position[20000] + bodies.position[20001]) / 2,
                 bodies.velocity[i] - (bodies.velocity[20000] + bodies.velocity[20001]) / 2)
        .z;
  };
  std::complex<double> harmonic;
  double ring = 0;
  for (std::size_t i = 0; i < armed.size(); ++i) {
    const Vec3& place = armed.position[i];
    ASSERT_NEAR(spin_of(armed, i), spin_of(smooth, i), 1e-12);
    ASSERT_EQ(armed.type[i] == BodyType::star, armed.gas[i].is_new_star() && armed.gas[i].birth < 0);
    if (armed.type[i] != BodyType::disc || std::abs(norm(place) - 2) > 0.15) continue;
    harmonic += std::polar(1.0, 2 * std::atan2(place.y, place.x));
    ++ring;
  }
  EXPECT_NEAR(std::abs(harmonic) / ring, std::cyl_bessel_j(1, 0.8), 3 / std::sqrt(ring));
  EXPECT_NEAR(std::ranges::count(armed.type, BodyType::star) / 20000.0, 0.08 * 0.8, 3 * std::sqrt(0.064 / 20000));
  EXPECT_EQ(std::ranges::count(smooth.type, BodyType::star), 0);
}

TEST(DefaultSteps, OfAClusterDoNotDependOnAFarMassThatItOrbits) {
  const std::string cluster = "bodies = 2000\n[[component]]\nmodel = 'plummer'\n";
  const double alone = scene_in(cluster).info.physics.dt;
  const std::string far_mass =
      "position = [2000, 0, 0]\nvelocity = [0, 70, 0]\n[[component]]\nmodel = 'body'\nmass = 1e7";
  EXPECT_EQ(scene_in(cluster + far_mass).info.physics.dt, alone);
}

}  // namespace
}  // namespace virial::test
