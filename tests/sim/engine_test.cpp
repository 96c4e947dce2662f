// The context, the store, the tree and the force terms, on every device.

#include "sim/engine/engine.hpp"

#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/modules/gravity/gravity.hpp"
#include "sim/modules/modules.hpp"
#include "tests/sim/probe_kernels.inl"
#include "tests/support/distributions.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

constexpr ForceMethod kTree{Solver::fmm};

template <class T>
std::vector<T> values_of(Context& context, const T* values, std::size_t count) {
  std::vector<T> copy(count);
  context.download(copy.data(), values, count);
  return copy;
}

template <class T>
Array<T> array_of(Context& context, const std::vector<T>& values) {
  Array<T> array(context, values.size());
  context.upload(array.data(), values.data(), values.size());
  return array;
}

void shuffle_rows(Store& store) {
  std::vector<unsigned> rows(store.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [](unsigned row) { return Random(row).bits(); });
  const Array<unsigned> listed = array_of(store.context(), rows);
  store.reorder(listed.data());
  store.context().wait();
}

FieldRequest request_for(const Bodies& bodies, double softening, const ForceMethod& method) {
  return {.gravity = {1, softening, method}, .frame = fit_frame(bodies)};
}

using Engines = OnEveryDevice;

TEST_P(Engines, SortStablyAndScan) {
  const std::unique_ptr<Context> context = make_context(device());
  for (const auto& [count, bits] :
       {std::pair(1U, 32), {1000, 3}, {4096, 32}, {4097, 22}, {70'001, 32}, {device().is_gpu ? 5'000'003 : 3, 9}}) {
    std::vector<std::uint64_t> words(2 * count);
    for (unsigned i = 0; i < count; ++i) words[i] = Random(i / 2).bits() >> (64 - bits) << 32U | (count - i);
    const Array<std::uint64_t> sorted = array_of(*context, words);
    context->sort(sorted.data(), count);
    words.resize(count);
    std::ranges::stable_sort(words, {}, [](std::uint64_t word) { return word >> 32U; });
    EXPECT_EQ(values_of(*context, sorted.data(), count), words);

    const std::vector<unsigned> order(words.begin(), words.end());
    const Array<unsigned> values = array_of(*context, order);
    context->scan(values.data(), count);
    std::vector<unsigned> sums(count);
    std::exclusive_scan(order.begin(), order.end(), sums.begin(), 0U);
    EXPECT_EQ(values_of(*context, values.data(), count), sums);
  }
}

TEST_P(Engines, GiveTheSameBitsInAnyOrderOfTheRows) {
  Bodies bodies = random_cloud(3000);
  for (const std::size_t places : {3000, 1000, 20}) {  // no ties, short runs of them, and runs longer than a leaf
    for (std::size_t i = 0; i < bodies.size(); ++i)
      bodies.position[i] = bodies.position[i % places] + Vec3{1e-14 * static_cast<double>(i % 7), 0, 0};
    for (const ForceMethod& method : {kTree, ForceMethod{Solver::direct}}) {
      Engine plain(make_context(device()), bodies, method, terms_of({gravity_module()}));
      Engine shuffled(make_context(device()), bodies, method, terms_of({gravity_module()}));
      shuffle_rows(shuffled.store());
      const FieldRequest request = request_for(bodies, 0.01, method);
      plain.evaluate(request);
      shuffled.evaluate(request);
      EXPECT_TRUE(plain.read_field().acceleration == shuffled.read_field().acceleration) << places;
      EXPECT_EQ(plain.diagnostics(request).energy(), shuffled.diagnostics(request).energy());
    }
  }
}

// With enough bodies, CUDA has a kernel of its own for this.
TEST_P(Engines, SumTheFarPartOfEachPair) {
  constexpr double kChangeover = 0.2;
  const Bodies bodies = random_cloud(device().is_gpu ? 30'001 : 1001);
  const ForceMethod method{Solver::direct};
  Engine engine(make_context(device()), bodies, method, terms_of({gravity_module()}));
  FieldRequest request = request_for(bodies, 0, method);
  request.changeover = kChangeover;
  engine.evaluate(request);
  const std::vector<Vec3> found = engine.read_field().acceleration;
  for (std::size_t i = 0; i < bodies.size(); i += 101) {
    Vec3 exact;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      // Within the changeover, y^2 times the first five terms of y^-3.5 about 1.
      const Vec3 offset = bodies.position[j] - bodies.position[i];
      const double y = dot(offset, offset) / (kChangeover * kChangeover);
      double series = 1;
      for (int k = 4; k > 0; --k) series = 1 + series * (1 - y) * (2.5 + k) / k;
      exact += bodies.mass[j] * (y < 1 ? y * y * series : std::pow(y, -1.5)) / std::pow(kChangeover, 3) * offset;
    }
    EXPECT_LT(norm(found[i] - exact), 3e-4 * norm(exact)) << i;
  }
}

// The last drift packs the bodies into so few of the old bins that those overflow.
TEST_P(Engines, OweNothingToTheLastOrderOfTheBodies) {
  Bodies bodies = random_cloud(3000);
  std::fill_n(bodies.position.begin() + 10, 20, bodies.position[9]);
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies.velocity[i] = -1.0 * bodies.position[i];
  for (const double side : {-1, 1}) bodies.add(1e-3, Vec3{30 * side, 30 * side, 30 * side}, {});
  Engine moved(make_context(device()), bodies, kTree, terms_of({gravity_module()}));
  const FieldRequest request = request_for(bodies, 0.01, kTree);
  moved.evaluate(request);
  moved.sort_rows();
  std::map<std::string, int> launches;
  moved.context().observer = [&](std::string_view name) { ++launches[std::string(name)]; };
  for (const auto& [drift, is_filed, quick_sorts] : {std::tuple(0.01, true, 0), {0.01, false, 0}, {0.97, true, 1}}) {
    moved.kick_drift(0, drift, is_filed ? &request : nullptr);
    moved.evaluate(request);
    ASSERT_TRUE(moved.commit());
    EXPECT_EQ(launches["settle_ties"], quick_sorts);
    bodies.position = moved.transfer().read(Vectors::positions);
    Engine fresh(make_context(device()), bodies, kTree, terms_of({gravity_module()}));
    fresh.evaluate(request);
    EXPECT_TRUE(moved.read_field().acceleration == fresh.read_field().acceleration) << drift;
  }
  EXPECT_EQ(launches["settle_bins"], 3);
  EXPECT_EQ(launches["file_bodies"], 1);
}

TEST_P(Engines, AddAndRemoveBodiesOnTheDevice) {
  Bodies all = random_cloud(700);
  Engine engine(make_context(device()), all, kTree, terms_of({gravity_module()}));
  shuffle_rows(engine.store());
  engine.add(random_cloud(300, 2), kTree);
  append(all, random_cloud(300, 2), 1);

  Removal removal;
  for (std::uint32_t body = 0; body < all.size(); body += 3) removal.lost.push_back(body);
  Bodies rest;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % 3 != 0) rest.add(all.mass[i], all.position[i], all.velocity[i]);
  }
  engine.remove(removal, rest, kTree);
  EXPECT_TRUE(engine.transfer().read(Vectors::velocities) == rest.velocity);
  Engine fresh(make_context(device()), rest, kTree, terms_of({gravity_module()}));
  for (Engine* either : {&engine, &fresh}) either->evaluate(request_for(rest, 0.01, kTree));
  EXPECT_TRUE(engine.read_field().acceleration == fresh.read_field().acceleration);
}

TEST_P(Engines, TakeANewTermAndColumnForTheActiveBodies) {
  const Bodies bodies = random_cloud(500);
  std::vector<float> stiffness(bodies.size());
  std::vector<unsigned> active(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    stiffness[i] = static_cast<float>(1 + i % 4);
    active[i] = i % 2;
  }
  const Modules modules{gravity_module(), std::make_shared<Springs>()};
  constexpr Column<unsigned> kActive{"active"};
  for (const ForceMethod& method :
       {ForceMethod{Solver::fmm, Precision::float32, Accuracy::high}, {Solver::direct, Precision::float64}}) {
    Engine engine(make_context(device()), bodies, method, terms_of(modules), columns_of(modules));
    Store& store = engine.store();
    store.require(kActive);
    engine.context().upload(store[kStiffness], stiffness.data(), bodies.size());
    engine.context().upload(store[kActive], active.data(), bodies.size());
    shuffle_rows(store);
    FieldRequest request = request_for(bodies, 0.05, method);
    request.active = store[kActive];
    engine.evaluate(request);
    const std::vector<Vec3> found = engine.read_field().acceleration;

    Field exact = exact_field(bodies, request.gravity);
    double energy = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3& x = bodies.position[i];
      exact.acceleration[i] = active[i] * (exact.acceleration[i] - stiffness[i] * x);
      energy += bodies.mass[i] * (exact.potential[i] + stiffness[i] * dot(x, x)) / 2;
    }
    const double tolerance = method.solver == Solver::fmm ? 1e-3 : 1e-12;
    EXPECT_LT(largest_difference(found, exact.acceleration), tolerance);
    request.active = nullptr;
    EXPECT_NEAR(engine.diagnostics(request).potential_energy, energy, tolerance);
  }
}

VIRIAL_ON_EVERY_DEVICE(Engines);

}  // namespace
}  // namespace virial::test
