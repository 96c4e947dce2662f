#include <set>

#include "sim/core/random.hpp"
#include "sim/modules/gravity/multipole/walk.inl"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using kernels::kLocalTerms;
using kernels::kMultipoleTerms;

std::array<float, 3> floats(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// The relative error of body to multipole to local to shifted local to field, for cells of this size a unit apart.
double chain_error(double size, double softening) {
  Bodies bodies = random_cloud(7);
  move_to_rest_frame(bodies);
  std::array<float, kMultipoleTerms> multipole{static_cast<float>(global_mass(bodies))};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies.position[i] = size * bodies.position[i];
    kernels::add_body_to_multipole(multipole.data(), static_cast<float>(bodies.mass[i]),
                                   floats(-bodies.position[i]).data());
  }
  const Vec3 sink{0.48, -0.6, 0.64};
  const Vec3 to_child = size * Vec3{0.3, 0.4, -0.2};
  const Vec3 to_body = size * Vec3{-0.1, 0.3, 0.5};
  kernels::Local local{};
  kernels::Local child{};
  std::array<float, 4> field{};
  kernels::add_multipole_to_local(local.terms, kLocalTerms, multipole.data(), floats(sink).data(),
                                  static_cast<float>(softening * softening), 0.0F, static_cast<const float*>(nullptr));
  kernels::shift_local(child.terms, kLocalTerms, local.terms, 1.0F, floats(to_child).data());
  kernels::shift_local(field.data(), 4, child.terms, 1.0F, floats(to_body).data());

  bodies.add(0, sink + to_child + to_body, {});
  const Vec3 exact = exact_field(bodies, {.softening = softening}).acceleration.back();
  return norm(Vec3{field[1], field[2], field[3]} - exact) / norm(exact);
}

TEST(Expansion, TheForceErrorFallsWithTheFourthPowerOfSize) {
  for (const double softening : {0.0, 0.7}) {
    EXPECT_LT(chain_error(0.05, softening), 1e-4);
    EXPECT_NEAR(std::log2(chain_error(0.1, softening) / chain_error(0.05, softening)), 4, 0.3);
  }
}

TEST(Expansion, MergingChildrenEqualsSummingTheirBodies) {
  Bodies bodies = random_cloud(9);
  move_to_rest_frame(bodies);
  const Vec3 parent_centre{0.3, -0.7, 0.2};
  std::array<float, kMultipoleTerms> child{static_cast<float>(global_mass(bodies))};
  std::array<float, kMultipoleTerms> summed{};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto mass = static_cast<float>(bodies.mass[i]);
    kernels::add_body_to_multipole(child.data(), mass, floats(-bodies.position[i]).data());
    kernels::add_body_to_multipole(summed.data(), mass, floats(parent_centre - bodies.position[i]).data());
  }
  std::array<float, kMultipoleTerms> merged{};
  kernels::add_child_to_multipole(merged.data(), child.data(), floats(parent_centre).data());
  for (int k = kernels::kFirstQuadrupole; k < kMultipoleTerms; ++k) EXPECT_NEAR(merged.at(k), summed.at(k), 1e-6) << k;
}

/// The plain recursive definition: split a range at its highest differing bit until it fits.
void split_until(const std::vector<std::uint64_t>& keys, unsigned begin, unsigned end, std::uint64_t capacity,
                 std::set<unsigned>& starts) {
  starts.insert(begin);
  if (end - begin <= capacity) return;
  const bool tied = keys[begin] == keys[end - 1];
  const auto value = [&](unsigned i) { return tied ? i : keys[i]; };
  const std::uint64_t bit = std::bit_floor(value(begin) ^ value(end - 1));
  unsigned middle = begin;
  while ((value(middle) & bit) == 0) ++middle;
  split_until(keys, begin, middle, capacity, starts);
  split_until(keys, middle, end, capacity, starts);
}

TEST(TreeLevels, AreTheLargestRadixNodesThatFit) {
  check_property(60, [] {
    Random random(any_between(0, 1000));
    const int least_shift = any_between(1, 63);
    std::vector<std::uint64_t> keys(any_between(1, 3000));
    for (std::uint64_t& key : keys) key = random.bits() >> (least_shift + random.bits() % (64 - least_shift));
    std::ranges::sort(keys);
    std::vector<std::uint64_t> words(keys.size());
    words.insert(words.end(), keys.begin(), keys.end());
    const kernels::SortedKeys sorted{words.data(), static_cast<unsigned>(keys.size()), 0};
    for (unsigned plane = 0; plane < 4; ++plane) {
      std::set<unsigned> starts;
      split_until(keys, 0, sorted.count, kernels::tree_level_capacity(plane), starts);
      for (unsigned i = 1; i < sorted.count; ++i)
        RC_ASSERT((tree_levels_starting_at(sorted, i) > plane) == starts.contains(i));
    }
  });
}

}  // namespace
}  // namespace virial::test
