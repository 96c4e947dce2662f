// Devices that fail in the middle of a run.

#include <gmock/gmock.h>

#include "app/commands/batch_run.hpp"
#include "app/live/simulation_thread.hpp"
#include "app/start/start_run.hpp"
#include "render/headless_context.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

enum class Fault : std::uint8_t { out_of_memory, lost };

/// Fails after some steps. Out of memory, it can still be read; once lost, it can do nothing.
void inject(Simulation& simulation, Fault fault, int steps) {
  simulation.context().observer = [fault, steps](std::string_view work) mutable {
    const bool starts_step = work.starts_with("kick_and_drift");
    if (starts_step) --steps;
    if (steps < 0 && (starts_step || fault == Fault::lost)) throw DeviceFailure("injected");
  };
}

class Faults : public OnEveryDevice {
 protected:
  [[nodiscard]] RunSpec spec() const { return {.source = "plummer", .bodies = 300, .device = device().id}; }

  [[nodiscard]] Bodies after(int steps) const {
    Simulation simulation = app::prepare_run(spec()).simulation();
    while (steps-- > 0) simulation.step();
    return simulation.bodies();
  }

  TemporaryFolder folder;
};

TEST_P(Faults, ABatchRunSavesWhatIsLeftAndFails) {
  for (const auto& [fault, steps_saved] : {std::pair(Fault::out_of_memory, 5), {Fault::lost, 2}}) {
    virial::Run run = app::prepare_run(spec()).run();
    run.step();
    run.step();
    inject(run.simulation(), fault, 3);
    const app::CommandOptions options{.output = folder / "o.hdf5", .steps = 100};
    EXPECT_THAT([&] { app::advance_or_save(run, options, {}); },
                testing::ThrowsMessage<Error>(HasSubstr("injected. The last good state")));
    EXPECT_TRUE(read_body_file(folder / "o_last_good.hdf5").bodies == after(steps_saved));
  }
}

TEST_P(Faults, AnyAllocationMayFailAndTheRunGoesOnExactly) {
  const Bodies bodies = random_cloud(3000);
  const Physics physics{{1, 0.01, {.solver = Solver::fmm, .accuracy = Accuracy::high}}};
  const auto troubled = [&](int& allocations) {
    Simulation simulation(bodies, direct(Precision::float64, 0.01), device());
    simulation.context().observer = [&](std::string_view work) {
      if (work == "allocate" && --allocations == 0) throw DeviceFailure("injected");
    };
    const auto twice_if_need_be = [](const auto& action) {
      try {
        action();
      } catch (const DeviceFailure&) {
        action();
      }
    };
    twice_if_need_be([&] { simulation.set_physics(physics); });
    twice_if_need_be([&] { simulation.step(); });
    twice_if_need_be([&] { simulation.add(random_cloud(100, 2)); });
    twice_if_need_be([&] { simulation.step(); });
    return simulation.bodies();
  };
  int never = 0;
  const Bodies untroubled = troubled(never);
  ASSERT_LT(never, -20);
  const int stride = device().kind == DeviceKind::opencl ? 7 : 1;  // each run builds its programs
  for (int failing = 1; failing <= -never; failing += stride) {
    int allocations = failing;
    EXPECT_TRUE(troubled(allocations) == untroubled) << failing;
  }
}

TEST_P(Faults, ALiveRunGoesOnElsewhereFromWhatIsLeft) {
  if (by_preference(list_devices()).size() < 2) GTEST_SKIP() << "needs a second device";
  for (const auto& [fault, budget, steps_kept] :
       {std::tuple(Fault::out_of_memory, 1e6, 5), {Fault::lost, 1e6, 2}, {Fault::lost, 0, 0}}) {
    app::LiveRun run(spec(), static_cast<std::size_t>(budget));
    run.step({});
    run.step({});
    run.keep_checkpoint();
    inject(run.simulation(), fault, 3);
    try {
      while (true) run.step({});
    } catch (const DeviceFailure& failure) {
      EXPECT_THAT(run.recover(failure), HasSubstr(device().id + " failed: injected. The run goes on from time"));
    }
    EXPECT_NE(run.state().shown_bodies->device.id, device().id);
    EXPECT_EQ(run.state().spec.device, run.state().shown_bodies->device.id);
    EXPECT_TRUE(run.simulation().bodies() == after(steps_kept)) << steps_kept;
    run.step({});
    EXPECT_LT(largest_difference(run.simulation().bodies().position, after(steps_kept + 1).position), 1e-8);
  }
}

TEST_P(Faults, TheThreadKeepsRunningUntilNoDeviceIsLeft) {
  const render::HeadlessContext context;
  std::unique_ptr<render::BodyBuffers> buffers;
  std::shared_ptr<const app::ShownBodies> shown_bodies;
  app::SimulationThread thread(spec());
  const auto wait_until = [&](const auto& condition) {
    for (const Stopwatch waited; waited.seconds() < 60; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      app::RunStatus status = thread.status();
      if (status.shown_bodies != shown_bodies) {
        thread.revoke();
        shown_bodies = status.shown_bodies;
        buffers = std::make_unique<render::BodyBuffers>(shown_bodies->appearance->styles,
                                                        app::writer_for(shown_bodies->device, true));
      }
      if (thread.collect()) buffers->take_back();
      if (!buffers->lent()) thread.lend(buffers->lend(), {}, shown_bodies);
      if (!status.changing && condition(status)) return status;
    }
    throw std::runtime_error("the condition never held");
  };
  for (std::size_t left = by_preference(list_devices()).size(); left-- > 0;) {
    thread.post([](app::LiveRun& run) {
      inject(run.simulation(), Fault::lost, 2);
      return std::filesystem::path();
    });
    const app::RunStatus told = wait_until([](auto& now) { return !now.error.empty(); });
    EXPECT_THAT(told.error, HasSubstr(left > 0 ? "The run goes on" : "No other device"));
    EXPECT_EQ(told.paused, left == 0);
    if (left > 0) wait_until([&](auto& now) { return now.steps > told.steps + 2; });
  }
}

VIRIAL_ON_EVERY_DEVICE(Faults);

}  // namespace
}  // namespace virial::test
