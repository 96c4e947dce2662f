// Devices that fail in the middle of a run.

#include <gmock/gmock.h>

#include "app/commands/batch_run.hpp"
#include "app/live/simulation_thread.hpp"
#include "app/start_run.hpp"
#include "render/egl_context.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

enum class Fault : std::uint8_t { out_of_memory, lost };

/// Fails after some force passes. Out of memory, it can still be read; once lost, it can do nothing.
class Faulty final : public Backend {
 public:
  Faulty(std::unique_ptr<Backend> inner, Fault fault, int passes)
      : inner_(std::move(inner)), fault_(fault), passes_(passes) {}

  void evaluate(const FieldRequest& request) override {
    if (request.quantity == Quantity::acceleration) --passes_;
    if (passes_ < 0) throw DeviceFailure("injected");
    inner_->evaluate(request);
  }

  void use(const ForceMethod& method) override { alive().use(method); }
  void kick_drift(double kick, double drift) override { alive().kick_drift(kick, drift); }
  void kick(double dt) override { alive().kick(dt); }
  void set_state(const Bodies& bodies) override { alive().set_state(bodies); }
  bool commit() override { return alive().commit(); }
  void roll_back() override { alive().roll_back(); }
  Diagnostics diagnostics() override { return alive().diagnostics(); }
  Field read_field() override { return alive().read_field(); }
  void read_state(std::vector<Vec3>& position, std::vector<Vec3>& velocity) override {
    alive().read_state(position, velocity);
  }
  std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations) override {
    return alive().read_motion(bodies, accelerations);
  }
  void write_vectors(float* vectors, const VectorRequest& request) override { alive().write_vectors(vectors, request); }
  [[nodiscard]] std::size_t bytes_in_use() const override { return inner_->bytes_in_use(); }

 private:
  Backend& alive() {
    if (passes_ < 0 && fault_ == Fault::lost) throw DeviceFailure("injected");
    return *inner_;
  }

  std::unique_ptr<Backend> inner_;
  Fault fault_;
  int passes_;
};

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
    run.simulation().wrap_backend<Faulty>(fault, 3);
    const app::CommandOptions options{.output = folder / "o.hdf5", .steps = 100};
    EXPECT_THAT([&] { app::advance_or_save(run, options, {}); },
                testing::ThrowsMessage<Error>(HasSubstr("injected. The last good state")));
    EXPECT_TRUE(read_body_file(folder / "o_last_good.hdf5").bodies == after(steps_saved));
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
    run.simulation().wrap_backend<Faulty>(fault, 3);
    try {
      while (true) run.step({});
    } catch (const DeviceFailure& failure) {
      EXPECT_THAT(run.recover(failure), HasSubstr(device().id + " failed: injected. The run goes on from time"));
    }
    EXPECT_NE(run.state().cast->device.id, device().id);
    EXPECT_EQ(run.state().spec.device, run.state().cast->device.id);
    EXPECT_TRUE(run.simulation().bodies() == after(steps_kept)) << steps_kept;
    run.step({});
    EXPECT_LT(largest_difference(run.simulation().bodies().position, after(steps_kept + 1).position), 1e-8);
  }
}

TEST_P(Faults, TheThreadKeepsRunningUntilNoDeviceIsLeft) {
  const render::EglContext context;
  std::unique_ptr<render::BodyBuffers> buffers;
  std::shared_ptr<const app::Cast> cast;
  app::SimulationThread thread(spec());
  const auto wait_until = [&](const auto& condition) {
    for (const Stopwatch waited; waited.seconds() < 60; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      app::RunStatus status = thread.status();
      if (status.cast != cast) {
        thread.revoke();
        cast = status.cast;
        buffers = std::make_unique<render::BodyBuffers>(cast->appearance->styles, app::writer_for(cast->device, true));
      }
      if (thread.collect()) buffers->take_back();
      if (!buffers->lent()) thread.lend(buffers->lend(), false, cast);
      if (!status.changing && condition(status)) return status;
    }
    throw std::runtime_error("the condition never held");
  };
  for (std::size_t left = by_preference(list_devices()).size(); left-- > 0;) {
    thread.post([](app::LiveRun& run) {
      run.simulation().wrap_backend<Faulty>(Fault::lost, 2);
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
