#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "sim/core/extent.hpp"
#include "sim/core/reference.hpp"
#include "sim/devices.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ParseCount, ReadsPowersOfTen) {
  EXPECT_EQ(parse_count("1"), 1);
  EXPECT_EQ(parse_count("64k"), 64'000);
  EXPECT_EQ(parse_count("1.1K"), 1100);
  EXPECT_EQ(parse_count("16.8M"), 16'800'000);
  EXPECT_EQ(parse_count("1e6"), 1'000'000);
}

TEST(ParseCount, RefusesAllElse) {
  for (const char* text : {"", "0", "-5", "1.5", "k", "12q", "1,000", "nan", "inf", "1e999", "5G"}) {
    EXPECT_THROW(parse_count(text), UsageError) << text;
  }
}

TEST(Subsample, KeepsTheMassTheOrderAndEachBodysIdentity) {
  check_property(200, [] {
    Bodies bodies = random_cloud(any_between<std::size_t>(1, 60), any_between(0, 1000));
    for (double& mass : bodies.mass) mass *= std::array{0.0, 1.0, 1.0, 100.0}.at(any_between(0, 3));
    const auto count = any_between<std::size_t>(1, bodies.size());
    const Bodies sample = subsample(bodies, count, any_between(0, 1000));
    RC_ASSERT(sample.size() == count);
    RC_ASSERT(std::abs(global_mass(sample) - global_mass(bodies)) <= 1e-13 * global_mass(bodies));
    RC_ASSERT(std::ranges::is_sorted(sample.id));
    for (std::size_t i = 0; i < count; ++i) RC_ASSERT(sample.position[i] == bodies.position[sample.id[i]]);
  });
}

TEST(Subsample, KeepsTheSun) {
  Bodies bodies = random_cloud(1000);
  bodies.mass[777] = 50;
  const Bodies sample = subsample(bodies, 10, 1);
  EXPECT_THAT(sample.id, testing::Contains(777));
  EXPECT_THAT(sample.mass, testing::Contains(50));
}

TEST(Extent, IgnoresOutliers) {
  Bodies bodies = random_cloud(10'000);
  bodies.position[0] = {1e30, 0, 0};
  const Extent extent(bodies.position);
  EXPECT_LT(norm(extent.centre()), 0.03);
  EXPECT_NEAR(extent.radius(0.5), 0.5 * 1.538, 0.02);  // the median of a Maxwell distribution
}

TEST(MeasureErrors, FindsAPlantedError) {
  const Bodies bodies = random_cloud(500);
  const Gravity gravity{.constant = 3, .softening = 0.01};
  std::vector<Vec3> accelerations = exact_field(bodies, gravity).acceleration;
  for (std::size_t i = 0; i < bodies.size(); ++i) accelerations[i] = (i % 10 == 0 ? 1.1 : 1.001) * accelerations[i];
  const ForceErrors errors = measure_errors(bodies, gravity, accelerations, 1000);
  EXPECT_NEAR(errors.median, 0.001, 1e-10);
  EXPECT_NEAR(errors.p99, 0.1, 1e-10);
}

TEST(ChooseDevice, TakesTheFirstThatWorksAndExplainsTheRest) {
  const std::vector<Device> devices{{.id = "cuda:0", .reason = "too old"}, {.id = "cuda:1"}, {.id = "cpu"}};
  EXPECT_EQ(choose_device(devices, "auto").id, "cuda:1");
  EXPECT_EQ(choose_device(devices, "cuda").id, "cuda:1");
  EXPECT_EQ(choose_device(devices, "cpu").id, "cpu");
  EXPECT_THAT([&] { choose_device(devices, "cuda:0"); }, ThrowsMessage<Error>(HasSubstr("too old")));
  EXPECT_THAT([&] { choose_device(devices, "cuda:2"); }, ThrowsMessage<Error>(HasSubstr("no such device")));
  EXPECT_THROW(choose_device(devices, "gpu"), UsageError);

  const std::vector<Device> no_driver{{.id = "cuda", .reason = "no driver"}, {.id = "cpu"}};
  EXPECT_EQ(choose_device(no_driver, "auto").id, "cpu");
  EXPECT_THAT([&] { choose_device(no_driver, "cuda:0"); }, ThrowsMessage<Error>(HasSubstr("no driver")));
}

}  // namespace
}  // namespace virial::test
