#include "app/live/simulation_thread.hpp"

#include <gmock/gmock.h>

#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"

#include <future>

namespace virial::test {
namespace {

using app::RunStatus;
using testing::HasSubstr;

/// Plays the window's part, with plain memory for a buffer.
class Threaded : public testing::Test {
 protected:
  void start(const RunSpec& spec, bool paused) { thread_ = std::make_unique<app::SimulationThread>(spec, paused); }
  void quit() { thread_.reset(); }
  app::SimulationThread& thread() { return *thread_; }
  [[nodiscard]] const std::vector<std::uint64_t>& frames() const { return frames_; }

  template <class Condition>
  RunStatus wait_until(const Condition& condition) {
    for (const Stopwatch waited; waited.seconds() < 60; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      RunStatus status = thread_->status();
      const auto instant = thread_->collect();
      if (instant) frames_.push_back(instant->step);
      if (instant) shown_time = instant->time;
      if (instant && vertices_.back() != kUntouched) throw std::runtime_error("it wrote past the buffer's end");
      if (instant || status.shown_bodies != shown_bodies_) {
        if (!instant) thread_->revoke();
        shown_bodies_ = status.shown_bodies;
        vertices_.assign(3 * status.bodies() + 1, kUntouched);
        thread_->lend(vertices_.data(), {}, shown_bodies_);
      }
      if (!status.changing && condition(status)) return status;
    }
    throw std::runtime_error("the condition never held");
  }

  template <class Edit>
  RunStatus change(const Edit& edit) {
    RunSpec spec = thread_->status().spec;
    edit(spec);
    thread_->submit(spec);
    return wait_until([](const RunStatus&) { return true; });
  }

  double shown_time = 0;

 private:
  static constexpr float kUntouched = 12345;
  std::vector<float> vertices_;
  std::vector<std::uint64_t> frames_;
  std::shared_ptr<const app::ShownBodies> shown_bodies_;
  std::unique_ptr<app::SimulationThread> thread_;
};

const RunSpec kSmall{.source = "plummer", .bodies = 200, .device = "cpu"};

TEST_F(Threaded, StepsOnceAndResets) {
  start(kSmall, true);
  thread().step_once();
  thread().step_once();
  const RunStatus status = wait_until([&](auto& now) {
    return now.steps == 2 && now.energy_error.value_or(0) != 0 && !frames().empty() && frames().back() == 2;
  });
  EXPECT_EQ(status.time, 2.0 / 128);
  EXPECT_LT(std::abs(status.energy_error.value_or(1)), 1e-3);
  thread().reset();
  EXPECT_EQ(wait_until([](auto&) { return true; }).time, 0);
}

TEST_F(Threaded, LockstepFramesAreEvenlySpaced) {
  start({.source = "plummer", .bodies = 6000, .device = "cpu"}, true);
  thread().set_speed(5);
  thread().set_lockstep(true);
  thread().set_paused(false);
  wait_until([&](auto&) { return frames().size() == 4; });
  EXPECT_THAT(frames(), testing::ElementsAre(0, 5, 10, 15));
}

TEST_F(Threaded, ALongBlockStepIsShownOnItsWayAndTakenBackByAPause) {
  start({.source = "plummer",
         .bodies = 3000,
         .physics = {setting::kDt(1000), setting::kIntegrator(Integrator::block)},
         .device = "cpu"},
        false);
  EXPECT_EQ(wait_until([&](auto&) { return frames().size() > 3 && shown_time > 0; }).steps, 0);
  thread().set_paused(true);
  EXPECT_EQ(wait_until([&](auto&) { return shown_time == 0; }).steps, 0);
}

TEST_F(Threaded, ALongBlockStepIsShownWithTheBodiesThatItsEventAdds) {
  const TemporaryFolder folder;
  start({.source = folder.write("grows.toml",
                                "bodies = 2000\nphysics = {dt = 1000, integrator = 'block'}\n"
                                "component = [{model = 'plummer'}]\n"
                                "event = [{step = 0, add = {model = 'plummer', share = 0.5}}]"),
         .device = "cpu"},
        false);
  const RunStatus status = wait_until([&](auto&) { return shown_time > 0; });
  EXPECT_EQ(status.steps, 0);
  EXPECT_EQ(status.bodies(), 3000);
}

TEST_F(Threaded, SavesKeepTheirPlaceAmongResetsAndQuitting) {
  const TemporaryFolder folder;
  start(kSmall, true);
  thread().step_once();
  wait_until([](auto& now) { return now.steps == 1; });
  std::promise<void> all_asked;
  thread().post([asked = all_asked.get_future().share()](app::LiveRun&) {
    asked.wait();
    return std::filesystem::path();
  });
  thread().save_snapshot([&] { return folder / "before.hdf5"; });
  thread().reset();
  thread().save_snapshot([&] { return folder / "after.hdf5"; });
  thread().reset();
  all_asked.set_value();
  quit();
  EXPECT_EQ(read_body_file(folder / "before.hdf5").bodies.time, 1.0 / 128);
  EXPECT_EQ(read_body_file(folder / "after.hdf5").bodies.time, 0);
}

TEST_F(Threaded, ANewSceneGetsItsCountOnThisThread) {
  start({.source = "figure-eight", .device = "cpu"}, true);
  const RunStatus status = change([](RunSpec& spec) { spec.source = "plummer"; });
  EXPECT_EQ(status.spec.bodies, status.bodies());
  EXPECT_EQ(change([](RunSpec& spec) { spec.bodies.reset(); }).info, status.info);
}

TEST_F(Threaded, AFailedChangeLeavesTheRunGoing) {
  start(kSmall, false);
  wait_until([](auto& now) { return now.steps > 3; });
  EXPECT_THAT(change([](RunSpec& spec) { spec.device = "cuda:99"; }).error, HasSubstr("cannot use cuda:99"));
  EXPECT_THAT(change([](RunSpec& spec) { spec.bodies = kMaxBodies; }).error, HasSubstr("use at most"));
  EXPECT_THAT(change([](RunSpec& spec) { spec.physics.set(setting::kSoftening, -1); }).error, HasSubstr("softening"));
  const RunStatus status = change([](RunSpec& spec) { spec.source = "missing.csv"; });
  EXPECT_THAT(status.error, HasSubstr("missing.csv"));
  EXPECT_EQ(status.spec.device, "cpu");
  EXPECT_EQ(status.bodies(), 200);
  EXPECT_GT(status.steps, 3);
  wait_until([&](auto& now) { return now.steps > status.steps; });
}

TEST_F(Threaded, ARunThatGoesNonFinitePausesAndCanGoOn) {
  start(kSmall, false);
  wait_until([](auto& now) { return now.steps > 3; });
  change([](RunSpec& spec) { spec.physics.set(setting::kDt, 1e200); });
  const RunStatus stopped = wait_until([](auto& now) { return now.paused; });
  EXPECT_THAT(stopped.error, HasSubstr("not finite"));
  EXPECT_LT(stopped.time, 1e3);
  change([](RunSpec& spec) { spec.physics.set(setting::kDt, 0.01); });
  thread().set_paused(false);
  EXPECT_EQ(wait_until([&](auto& now) { return now.steps > stopped.steps + 3; }).error, "");
}

TEST_F(Threaded, AChangeInterruptsAPassThatWouldTakeHours) {
  start({.source = "plummer", .bodies = 4'000'000, .physics = {setting::kSolver(Solver::direct)}, .device = "cpu"},
        false);
  wait_until([&](auto&) { return !frames().empty(); });
  change([](RunSpec& spec) { spec.bodies = 100; });
  EXPECT_EQ(wait_until([](auto& now) { return now.steps > 0; }).bodies(), 100);
}

TEST_F(Threaded, ANewStepSizeInterruptsAnAdaptiveStepThatWouldTakeYears) {
  start({.source = "figure-eight",
         .physics = {setting::kDt(1e12), setting::kIntegrator(Integrator::adaptive)},
         .device = "cpu"},
        false);
  const Stopwatch started;
  wait_until([&](auto& now) { return !now.marks->empty() && started.seconds() > 0.2; });
  change([](RunSpec& spec) { spec.physics.set(setting::kDt, 0.01); });
  EXPECT_LT(wait_until([](auto& now) { return now.steps > 0; }).time, 1e6);
}

TEST_F(Threaded, AFilesCountGoesDownAndUpAgain) {
  const TemporaryFolder folder;
  start({.source = folder.write("b.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 0 0\n1 0 1 0 0 0 0\n"), .device = "cpu"}, true);
  EXPECT_EQ(change([](RunSpec& spec) { spec.bodies = 2; }).bodies(), 2);
  EXPECT_EQ(change([](RunSpec& spec) { spec.bodies = 3; }).bodies(), 3);
  EXPECT_THAT(change([](RunSpec& spec) { spec.bodies = 4; }).error, HasSubstr("holds 3 bodies"));
}

}  // namespace
}  // namespace virial::test
