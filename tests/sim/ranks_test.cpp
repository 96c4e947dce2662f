#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "common/os/process.hpp"
#include "sim/compute/context.hpp"
#include "sim/core/ewald.hpp"
#include "sim/core/periodic.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/distributions.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/thread_ranks.hpp"

namespace virial::test {
namespace {

Bodies whole_of(const Bodies& share) { return gather_evenly(share, share.whole_size()).bodies; }

class OnRanks : public OnEveryDevice {
 protected:
  void SetUp() override {
    // These ranks are threads, and PoCL 3.1 may abort if two queues run one kernel at once with different sizes.
    os::set_default_variable("POCL_MAX_PTHREAD_COUNT", "1");
    OnEveryDevice::SetUp();
  }

  Field field_of(const Bodies& bodies, const Physics& physics, unsigned count) {
    if (device().kind == DeviceKind::opencl) count = std::min(count, 3U);  // each rank loads the kernels for a second
    return on_ranks(count, [&](const Ranks& ranks) {
      Simulation simulation(keep_domain(bodies, ranks), physics, device(), 1);
      Bodies carrier = simulation.bodies();
      Field own = simulation.field();
      carrier.position = std::move(own.acceleration);
      carrier.mass = std::move(own.potential);
      carrier = whole_of(carrier);
      return Field{carrier.position, carrier.mass};
    });
  }

  static void expect_class(const Field& found, const Field& exact, std::size_t stride, Accuracy accuracy) {
    const auto preset = static_cast<std::size_t>(accuracy);
    const double median = std::array{2e-3, 7e-4, 1e-4}.at(preset);
    const std::vector<double> errors = acceleration_errors(found, exact, stride);
    EXPECT_LE(percentile(errors, 50), median);
    EXPECT_LE(percentile(errors, 99), (std::array{1.4e-2, 3.5e-3, 5e-4}.at(preset)));

    EXPECT_LE(percentile(potential_errors(found, exact, stride), 99), median);
  }

  void expect_default_class(const Bodies& bodies, const Physics& physics, unsigned count) {
    const std::size_t stride = (bodies.size() / 1000) | 1U;
    expect_class(field_of(bodies, physics, count), exact_field(bodies, physics.gravity, stride), stride,
                 Accuracy::standard);
  }
};

TEST_P(OnRanks, ForcesKeepTheirClass) {
  if (device().kind == DeviceKind::opencl) return expect_default_class(plummer_sphere(6'000), multipole(1e-4), 3);
  constexpr std::size_t kStride = 15;
  for (const Distribution& distribution : kDistributions) {
    const Bodies bodies = distribution.make(24'000);
    const Field exact = exact_field(bodies, {.softening = 1e-4}, kStride);
    for (const auto& [count, accuracy] : {std::pair(2U, Accuracy::standard),
                                          {3, Accuracy::standard},
                                          {8, Accuracy::fast},
                                          {8, Accuracy::standard},
                                          {8, Accuracy::high}}) {
      SCOPED_TRACE(testing::Message() << distribution.name << " on " << count << " ranks, " << name_of(accuracy));
      expect_class(field_of(bodies, multipole(1e-4, accuracy), count), exact, kStride, accuracy);
    }
  }
}

TEST_P(OnRanks, SomeMayBeEmptyOrHoldAllTheMass) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  expect_default_class(random_cloud(3), multipole(0.01), 8);
  expect_default_class(random_cloud(5), direct(Precision::float64, 0), 8);
  expect_default_class(plummer_sphere(3'000), multipole(0.01), 70);
  Bodies bodies = uniform_cube(9'000);
  std::ranges::fill(bodies.mass, 0);
  Bodies clump = make_plummer(1, 1e-6, {1'000, 1});
  place(clump, {{0.3, 0.2, 0.9}});
  append(bodies, clump, 1);
  expect_default_class(bodies, multipole(1e-8), 8);
  std::fill_n(bodies.position.begin(), 8'000, Vec3{0.5, 0.5, 0.5});
  expect_default_class(bodies, multipole(1e-8), 8);
}

TEST_P(OnRanks, OwnSofteningsHold) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  Bodies bodies = plummer_sphere(20'000);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    bodies.softening.push_back(std::array{0.002, 0.05, 0.06, 0.3}.at(i % 4));
  Physics physics = multipole(0.01);
  physics.gravity.method.own_softening = true;
  expect_default_class(bodies, physics, 3);
  physics.gravity.method.solver = Solver::direct;
  expect_default_class(subsample(bodies, 500, 1), physics, 3);
}

TEST_P(OnRanks, APeriodicBoxAgreesWithEwaldSums) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  Bodies bodies = uniform_cube(8'000);
  append(bodies, make_plummer(1, 0.03, {12'000, 1}), 1);  // on the corner
  wrap_into_box(bodies, 1);
  const Physics physics{{.softening = 1e-3, .method = {.boundary = Boundary::periodic}, .box = 1}};
  const EwaldSum ewald(bodies, physics.gravity);
  constexpr std::size_t kStride = 41;
  Field exact;
  for (std::size_t i = 0; i < bodies.size(); i += kStride)
    exact.acceleration.push_back(ewald.acceleration_of(bodies, i));
  for (const unsigned count : {1, 2, 3, 8}) {
    const std::vector<double> errors = acceleration_errors(field_of(bodies, physics, count), exact, kStride);
    EXPECT_LT(percentile(errors, 50), 1e-3) << count;
    EXPECT_LT(percentile(errors, 99), 1e-2) << count;
  }
}

TEST_P(OnRanks, ARunFollowsTheOneOfASingleProcessAndResumesExactly) {
  const Bodies bodies = plummer_sphere(is_slow() ? 500 : 6'000);
  Physics physics = multipole(0.05);
  physics.gravity.fields = {{.mass = 1, .size = 2}};
  const auto [end, start_energy, end_energy] = on_ranks(3, [&](const Ranks& ranks) {
    Simulation run(keep_domain(bodies, ranks), physics, device(), 1);
    const double before = run.diagnostics().energy();
    for (int step = 0; step < 5; ++step) run.step();
    Simulation resumed(run.bodies(), physics, device(), 1, run.saved());
    for (int step = 5; step < 20; ++step) {
      run.step();
      resumed.step();
    }
    EXPECT_TRUE(run.bodies() == resumed.bodies());
    EXPECT_NEAR(static_cast<double>(run.own_size()) / static_cast<double>(bodies.size()), 1.0 / 3, 0.12);
    return std::tuple(whole_of(run.bodies()), before, run.diagnostics().energy());
  });
  Simulation alone(bodies, physics, device());
  EXPECT_NEAR(start_energy / alone.diagnostics().energy(), 1, 1e-4);
  EXPECT_NEAR(end_energy / start_energy, 1, 1e-4);
  for (int step = 0; step < 20; ++step) alone.step();
  EXPECT_EQ(end.id, bodies.id);
  EXPECT_LT(largest_difference(end.position, alone.bodies().position), 2e-4);
}

VIRIAL_ON_EVERY_DEVICE(OnRanks);

TEST(Ranks, MakeTheScenesThatOneProcessMakes) {
  for (const char* source :
       {"collision", "plummer", "cold-collapse", "cosmic-web", "stream", "asteroid-belt", "ring"}) {
    SCOPED_TRACE(source);
    RunSpec spec{.source = source, .bodies = 27'000, .physics = {setting::kIntegrator(Integrator::leapfrog)}};
    const Scene alone = load_scene(spec);
    const Scene shared = on_ranks(7, [&](const Ranks& ranks) {
      RunSpec own = spec;
      own.ranks = ranks;
      Scene scene = load_scene(own);
      EXPECT_LT(scene.bodies.size(), 5'000);
      scene.bodies = whole_of(scene.bodies);
      return scene;
    });
    EXPECT_TRUE(shared.info.physics == alone.info.physics);
    EXPECT_LT(largest_difference(shared.bodies.position, alone.bodies.position), 1e-11);
    EXPECT_LT(largest_difference(shared.bodies.velocity, alone.bodies.velocity), 1e-11);
    Bodies rest = shared.bodies;
    rest.position = alone.bodies.position;
    rest.velocity = alone.bodies.velocity;
    EXPECT_TRUE(rest == alone.bodies);
  }
}

// A rank's tree spans its escapers too. Were its cells a hair out of line with the splitters, those that got a sliver
// of bodies would be vast, and ask for all that the others have in them.
TEST(Ranks, EscapersDoNotMakeThemSendMore) {
  const auto ghosts_with = [](double distance) {
    Bodies bodies = plummer_sphere(150'000);
    bodies.add(0, {-distance, -distance, -distance}, {});
    bodies.add(0, {distance, distance, distance}, {});
    return on_ranks(2, [&](const Ranks& ranks) {
      Simulation run(keep_domain(bodies, ranks), multipole(1e-4), find_device("cpu"), 1);
      Profile profile;
      run.step({}, &profile);
      return ranks.all_reduce(
          std::ranges::find(profile.counts(), "ghosts", &Profile::Totals::value_type::first)->second);
    });
  };
  EXPECT_NEAR(ghosts_with(2000) / ghosts_with(30), 1, 0.02);
}

// What is on the disk at an exchange is what a kill would leave there.
TEST(Ranks, SavingOverEarlierPartsNeverLeavesNoWholeSnapshot) {
  const TemporaryFolder folder;
  const auto save = [&](std::size_t count, const std::function<void()>& watch) {
    on_ranks(3, [&](const Ranks& ranks) {
      dynamic_cast<ThreadNetwork&>(*ranks.network).at_each_exchange = watch;
      write_snapshot(folder / "a.hdf5", keep_domain(plummer_sphere(count), ranks), {});
      return 0;
    });
  };
  save(30, {});
  int mixed = 0;
  save(40, [&] {
    try {
      read_body_file(folder / "a.hdf5");
    } catch (const Error&) {
      ++mixed;
      EXPECT_EQ(read_body_file(folder / "replaced-001/a.hdf5").bodies.size(), 30);
    }
  });
  EXPECT_GT(mixed, 0);
  EXPECT_EQ(read_body_file(folder / "a.hdf5").bodies.size(), 40);
  EXPECT_FALSE(std::filesystem::exists(folder / "replaced-001"));
}

// At each kernel, copy and allocation of a step in turn.
TEST(Ranks, AFailureOnOneReachesAllWithItsCause) {
  const Bodies bodies = plummer_sphere(300);
  const Device cpu = find_device("cpu");
  int failures = 0;
  for (bool failed = true; failed; failures += 7) {
    failed = on_ranks(3, [&](const Ranks& ranks) {
      Simulation run(keep_domain(bodies, ranks), multipole(0.05), cpu, 1);
      run.context().observer = [&, calls = 0](std::string_view) mutable {
        if (ranks.own == 1 && calls++ == failures) throw DeviceFailure("lost");
      };
      try {
        run.step();
        return false;
      } catch (const std::exception& failure) {
        EXPECT_EQ(ranks.regroup(ranks.own == 1 ? failure.what() : ""), "lost");
        EXPECT_EQ(ranks.all_reduce(run.steps()), 0);
        return true;
      }
    });
  }
  EXPECT_GT(failures, 100);
}

}  // namespace
}  // namespace virial::test
