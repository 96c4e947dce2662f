#include "sim/scene/cutout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/core/numbers.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/shares.hpp"

namespace virial {
namespace {

/// Where Hubble's constant is known in the file's units.
double hubble_rate(const BodyFile& file) {
  Units units = file.units;
  if (units.cosmic.hubble == 0 && !units.length.ends_with("/h")) return 0;
  units.cosmic = {units.cosmic.hubble > 0 ? units.cosmic.hubble : 1};
  if (!(file.cosmos.matter > 0) || !units.size_of(kOfTime)) return 0;
  const Cosmos cosmos{units.convert({100, "km/s"}, kOfSpeed) / units.convert({1, "Mpc/h"}, kOfLength),
                      file.cosmos.matter, file.cosmos.lambda};
  return cosmos.reaches(file.scale_factor) ? cosmos.rate(file.scale_factor) : 0;
}

}  // namespace

void guess_box(BodyFile& file) {
  Vec3 end;
  for (const Vec3& place : file.bodies.position)
    end = {std::max(end.x, place.x), std::max(end.y, place.y), std::max(end.z, place.z)};
  for (int axis = 0; axis < 3; ++axis) end[axis] = file.bodies.ranks().all_reduce_max(end[axis]);
  const auto [least, most] = std::minmax({end.x, end.y, end.z});
  const double box = most > 0 ? round_to_two_digits(most) : 0;
  if (most > 1.001 * box || least < 0.99 * box) return;
  file.box = box;
  file.notes.push_back(fmt::format("the file gives no box; its bodies fill one of {:g} (--box sets another)", box));
}

// Even today's voids leave no empty slab across a box, and no empty quarter of its side cubed.
bool fills_its_box(const BodyFile& file) {
  constexpr int kSlabs = 32;
  if (!(file.box > 0)) return false;
  const Bodies& bodies = file.bodies;
  std::array<std::uint64_t, 4> taken{};  // slabs along each axis, and then cubes
  for (const Vec3& position : bodies.position) {
    const Vec3 place = wrapped(position, file.box);
    unsigned cube = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto slab = static_cast<unsigned>(std::min<double>(kSlabs * (place[axis] / file.box), kSlabs - 1));
      taken.at(axis) |= std::uint64_t{1} << slab;
      cube = 4 * cube + slab / (kSlabs / 4);
    }
    taken[3] |= std::uint64_t{1} << cube;
  }
  for (std::uint64_t& bits : taken) bits = bodies.ranks().all_reduce(bits, std::bit_or());
  if (bodies.whole_size() >= 32'768 && taken[3] != ~0ULL) return false;
  const double widest_gap = std::clamp(1.5 * kSlabs / std::cbrt(bodies.whole_size()), 2.0, kSlabs / 2.0);
  return std::all_of(taken.begin(), taken.end() - 1, [&](std::uint64_t slabs) {
    int gap = 0;
    for (unsigned slab = 0; slab < 2 * kSlabs && gap < widest_gap; ++slab)
      gap = (slabs >> slab % kSlabs & 1U) != 0 ? 0 : gap + 1;
    return gap < widest_gap;
  });
}

void cut_out(BodyFile& file, bool converts) {
  Bodies& bodies = file.bodies;
  if (file.box > 0) gather_round(bodies, circular_mean(bodies, file.box), file.box);
  const CosmicFactors factors = file.units.cosmic;
  if (converts) {
    const double rate = hubble_rate(file);
    rescale(file, factors.length, factors.speed, 1);
    const Vec3 centre = global_centre_of_mass(bodies);
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies.velocity[i] += rate * (bodies.position[i] - centre);
    file.made_physical = factors;
    file.units.cosmic = {factors.hubble};
  }
  file.notes.push_back(fmt::format(
      "its bodies are only a part of a cosmological box, so they run as an isolated system{} (--boundary periodic "
      "keeps the box)",
      converts && factors.length != 1
          ? fmt::format(", with the physical lengths and velocities of the scale factor {:g}", factors.length)
          : ""));
  file.scale_factor = 0;
  file.box = 0;
}

}  // namespace virial
