// Features in pairs: each pair runs rightly and resumes exactly, or the table of refusals has it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/scene/run.hpp"
#include "sim/settings/refusals.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

struct Feature {
  const char* name;
  std::vector<Override> keys;
};

class Combinations : public OnEveryDevice {
 protected:
  TemporaryFolder folder;
};

TEST_P(Combinations, PairsOfFeaturesKeepTheirEnergyAndResumeExactly) {
  const std::string source = folder.write("scene.toml", R"(
bodies = 121
seed = 1687
units = {length = "pc", time = "Myr", mass = "Msun"}
physics = {dt = 0.05, softening = 10, integrator = "leapfrog"}
gas = {model = "off", temperature = 1e4, efficiency = 1}
component = [
  {model = "plummer", mass = 1e7, size = 60, position = [1000, 1000, 1000], share = 0.5},
  {model = "cloud", mass = 1e7, size = 100, position = [1000, 1000, 1000]},
  {model = "body", mass = 1e5, size = 45, position = [1020, 1000, 1000]}])");
  const std::vector<Feature> features{
      {"yoshida4", {{"physics.integrator", "yoshida4"}}},
      {"block", {{"physics.integrator", "block"}}},
      {"adaptive", {{"physics.integrator", "adaptive"}}},
      {"hybrid", {{"physics.integrator", "hybrid"}}},
      {"fmm", {{"physics.solver", "fmm"}}},
      {"double", {{"physics.precision", "double"}}},
      {"gas", {{"gas.model", "adiabatic"}}},
      {"stars", {{"gas.model", "star-forming"}}},
      {"box", {{"physics.box", "2000"}}},
      {"merging", {{"physics.merging", "true"}}},
      {"own softenings", {{"component.1.softening", "20"}}},
      {"friction",
       {{"field", "[{model = 'plummer', mass = 3e7, size = 200, position = [1000, 1000, 1000], friction = 3}]"}}},
      {"backward", {{"physics.dt", "-0.05"}}},
      {"an event",
       {{"event", "[{step = 3, gravity = 0.005, add = {model = 'body', mass = 1e5, position = [900, 1000, 1000]}}]"}}}};
  int refused = 0;
  for (std::size_t pair = 0; pair < features.size() * features.size(); ++pair) {
    const Feature& one = features[pair / features.size()];
    const Feature& other = features[pair % features.size()];
    if (&other <= &one || one.keys[0].key == other.keys[0].key) continue;
    SCOPED_TRACE(fmt::format("{} with {}", one.name, other.name));
    RunSpec spec{.source = source, .overrides = one.keys};
    spec.overrides.push_back(other.keys[0]);
    std::optional<virial::Run> run;
    try {
      run.emplace(load_scene(spec), device());
    } catch (const Error& error) {
      const std::string message = error.what();
      EXPECT_THAT(refusals_as_markdown(), testing::HasSubstr("| " + message.substr(0, message.find(", as ")) + " |"));
      ++refused;
      continue;
    }
    Simulation& simulation = run->simulation();
    const Diagnostics first = simulation.diagnostics();
    const double mass = global_mass(*simulation.constants());
    run->step();
    run->step();
    const Diagnostics then = simulation.diagnostics();
    EXPECT_LT(std::abs(then.balance() - first.balance()), 2e-3 * (first.kinetic_energy + first.thermal_energy));
    EXPECT_NEAR(global_mass(*simulation.constants()) / mass, 1, 1e-14);
    EXPECT_EQ(simulation.size() < 121, simulation.physics().merging);

    run->save(folder / "halfway.hdf5");
    const Checkpoint halfway = run->checkpoint();
    virial::Run resumed(load_scene({.source = folder / "halfway.hdf5"}), device());
    const auto finish = [](virial::Run& some) {
      some.step();
      some.step();
      const Bodies end = some.simulation().bodies();
      return std::tuple(end.position, end.velocity, end.mass, end.type);
    };
    const auto end = finish(*run);
    EXPECT_TRUE(finish(resumed) == end);
    run->restore(halfway);
    EXPECT_TRUE(finish(*run) == end);
  }
  EXPECT_EQ(refused, 9);  // gas and stars under three integrators, and a box with two of them or a field
}

TEST_P(Combinations, LeapfrogGivesGasTheSubstepsThatItNeeds) {
  const auto heat = [&](Integrator integrator) {
    virial::Run run(
        load_scene(
            {.source = "evrard", .bodies = 1000, .physics = {setting::kDt(0.25), setting::kIntegrator(integrator)}}),
        device());
    const Diagnostics first = run.simulation().diagnostics();
    Profile profile;
    for (int step = 0; step < 4; ++step) run.simulation().step({}, &profile);
    const std::map<std::string, double> counts(profile.counts().begin(), profile.counts().end());
    const Diagnostics last = run.simulation().diagnostics();
    EXPECT_LT(std::abs(energy_error(first, last)), 0.01);
    EXPECT_EQ(counts.at("forces") == 1000 * counts.at("substeps"), integrator == Integrator::leapfrog);
    return last.thermal_energy;
  };
  EXPECT_NEAR(heat(Integrator::leapfrog) / heat(Integrator::block), 1, 0.02);
}

TEST_P(Combinations, GasThatIsThrownInHasPressureUnderAChosenLeapfrog) {
  virial::Run run(
      load_scene({.source = "plummer", .bodies = 400, .physics = {setting::kIntegrator(Integrator::leapfrog)}}),
      device());
  run.apply({.add = Component{.model = Model::cloud, .mass = 0.5, .size = 1, .warmth = {.energy = 0.2}}});
  EXPECT_EQ(run.simulation().physics().integrator, Integrator::leapfrog);
  EXPECT_NEAR(run.simulation().diagnostics().thermal_energy, 0.1, 1e-12);
}

TEST_P(Combinations, AUniversesGasHasTheBaryonsMassAndFollowsTheDarkMatter) {
  const Scene scene =
      load_scene({.source = "first-light", .bodies = 2 * 16 * 16 * 16, .overrides = {{"cosmology.warm_mass", "0.03"}}});
  const Bodies& bodies = scene.bodies;
  ASSERT_EQ(global_count_of(bodies, BodyType::gas), 4096);
  EXPECT_NEAR(4096 * bodies.mass.back() / global_mass(bodies), 0.049 / 0.3111, 1e-12);
  EXPECT_NEAR(scene.info.physics.gravity.cosmos.hubble, 100, 1e-9);
  EXPECT_NEAR(thermometer_of(scene.info.physics.gravity).kelvins_of(bodies.gas.back().energy),
              2.7255 * 50 * 50 / 150 * 2.33 / 1.22, 0.1);
  // These perturbations are long, so the mean of eight neighbours is good to a tenth.
  double miss2 = 0;
  double speed2 = 0;
  for (int i = 0; i < 4096; ++i) {
    Vec3 mean;
    for (int k = 0; k < 8; ++k)
      mean += bodies.velocity[(i + k % 2) % 16 + (i / 16 + k / 2 % 2) % 16 * 16 + (i / 256 + k / 4) % 16 * 256] / 8;
    miss2 += std::pow(norm(bodies.velocity[4096 + i] - mean), 2);
    speed2 += dot(mean, mean);
  }
  EXPECT_LT(std::sqrt(miss2 / speed2), 0.1);
}

// At z = 9 the mean baryons have 1.8e-4 atoms in a cubic centimetre, and fall freely in 3.24 Gyr.
TEST_P(Combinations, StarsFormByThePhysicalDensityAsTheBoxExpands) {
  const auto start = [&](double threshold, double overdensity) {
    return virial::Run(
        load_scene({.source = "first-light",
                    .bodies = 2 * 13 * 13 * 13,
                    .physics = {setting::kDt(0.01), setting::kEfficiency(1), setting::kThreshold(threshold),
                                setting::kOverdensity(overdensity), setting::kColdTemperature(1e9)},
                    .overrides = {{"cosmology.redshift", "9"}, {"cosmology.sigma8", "1e-3"}}}),
        device());
  };
  virial::Run run = start(1.6e-4, 0.9);
  const double gas = 2197 * run.simulation().constants()->mass.back();
  const double gigayear = 1e3 * run.simulation().physics().gravity.physical_units.megayear;
  EXPECT_NEAR(gas / run.simulation().diagnostics().star_formation_rate / gigayear, 3.24, 0.05);
  EXPECT_EQ(start(2e-4, 0.9).simulation().diagnostics().star_formation_rate, 0);
  EXPECT_EQ(start(1.6e-4, 1.1).simulation().diagnostics().star_formation_rate, 0);

  run.apply(
      {.physics = {setting::kThreshold(0), setting::kColdTemperature(1e4), setting::kFeedback(0), setting::kDt(0.15)}});
  run.step();
  run.save(folder / "web.hdf5");
  virial::Run resumed(load_scene({.source = folder / "web.hdf5"}), device());
  for (virial::Run* either : {&run, &resumed}) either->step();
  const Bodies end = run.simulation().bodies();
  EXPECT_TRUE(resumed.simulation().bodies().gas == end.gas);
  // Among matter alone, the rate in ln(a) is the constant 2 / pi times the root of the baryons' fraction.
  const double expected = -2197 * std::expm1(-0.3 * 2 / std::numbers::pi * std::sqrt(0.049 / 0.3111));
  EXPECT_NEAR(static_cast<double>(global_count_of(end, BodyType::star)), expected, 3.5 * std::sqrt(expected));
  for (const GasState& state : end.gas)
    ASSERT_TRUE(!state.is_new_star() || (state.birth > 0.1 && state.birth < 1.001 * end.time));
}

VIRIAL_ON_CPU_AND_GPUS(Combinations);

}  // namespace
}  // namespace virial::test
