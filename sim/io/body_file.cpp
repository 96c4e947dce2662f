#include "sim/io/body_file.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>

#include "sim/core/host_memory.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/core/shares.hpp"
#include "sim/io/binary_file.hpp"

namespace virial {
/// Most codes number their bodies densely, which spares sorting them.
bool has_repeats(std::span<const std::uint64_t> ids) {
  if (ids.empty()) return false;
  const auto [low, high] = std::ranges::minmax(ids);
  if ((high - low) / 64 > ids.size()) {
    std::vector<std::uint64_t> sorted(ids.begin(), ids.end());
    tbb::parallel_sort(sorted);
    return std::ranges::adjacent_find(sorted) != sorted.end();
  }
  std::vector<bool> seen(high - low + 1);
  for (const std::uint64_t id : ids) {
    if (seen[id - low]) return true;
    seen[id - low] = true;
  }
  return false;
}

void adopt_run(BodyFile& file, const SavedRun& run) {
  const Gravity& gravity = run.physics.gravity;
  file.saved = run;
  file.units = run.units;
  file.gravity = gravity.constant;
  file.box = gravity.box;
  file.cosmos = gravity.cosmos;
  file.cosmological = gravity.expands();
  file.scale_factor = gravity.expands() ? file.bodies.time : 0;
}

std::size_t most_readable_bodies(const Ranks& ranks, std::size_t column_bytes) {
  constexpr std::size_t kCopies = 3;  // the scene's, the run's, and one to save
  return std::min(kMaxBodies,
                  host_memory_for_bodies(ranks.count_on_machine) / (kHostBytesPerBody + kCopies * column_bytes));
}

void require_readable(const std::filesystem::path& path, std::uint64_t count, const Ranks& ranks,
                      std::size_t column_bytes) {
  if (const std::size_t most = most_readable_bodies(ranks, column_bytes); count > most) {
    fail_in(path, fmt::format("it holds at least {} bodies, but no more than {} can be read with {:.1f} GB of memory",
                              count, most, 1e-9 * static_cast<double>(host_memory(ranks.count_on_machine))));
  }
}

void check_softenings(BodyFile& file) {
  std::vector<double>& lengths = file.bodies.softening;
  const auto is_possible = [](double length) { return length == kNoSoftening || (length >= 0 && is_finite(length)); };
  if (!file.bodies.ranks().all_reduce_or(!std::ranges::all_of(lengths, is_possible))) return;
  lengths.clear();
  level_domains(file.bodies);
  file.notes.emplace_back("some of its softenings are negative, not numbers or in an unknown unit, so none is used");
}

void check_bodies(const std::filesystem::path& path, BodyFile& file) {
  Bodies& bodies = file.bodies;
  if (bodies.whole_size() == 0) fail_in(path, "it holds no bodies");
  if (!is_finite(bodies.time)) fail_in(path, "its time is not a finite number");
  const auto is_bad = [&](std::size_t i) {
    return !is_finite(bodies.position[i]) || !is_finite(bodies.velocity[i]) || !is_finite(bodies.mass[i]) ||
           bodies.mass[i] < 0;
  };
  std::atomic<bool> any_bad = false;
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    if (is_bad(i)) any_bad = true;
  });
  for (std::size_t i = 0; any_bad; ++i) {
    if (is_bad(i))
      fail_in(path, fmt::format("body {} of {} has a negative mass or a value that is not finite",
                                bodies.place_of(i) + 1, bodies.whole_size()));
  }
  check_softenings(file);
  make_ids_unique(bodies);
}

void compare_with_total(double total, BodyFile& file) {
  if (!(total > static_cast<double>(file.bodies.whole_size()))) return;
  file.notes.push_back(
      fmt::format("this is only part of a snapshot: it holds {} of the {:.0f} bodies that its header counts",
                  file.bodies.whole_size(), total));
}

void rescale(BodyFile& file, double length, double speed, double mass) {
  Bodies& bodies = file.bodies;
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    bodies.mass[i] *= mass;
    bodies.position[i] = length * bodies.position[i];
    bodies.velocity[i] = speed * bodies.velocity[i];
  });
  scale_own_lengths(bodies, length);
  scale_energies(bodies, std::pow(speed / file.units.cosmic.speed, 2));
  for (GasState& gas : bodies.gas) gas.birth *= length / speed;
  for (auto& [body, globe] : bodies.globes) globe.figure.day *= length / speed;
  rescale(bodies.columns, length, length / speed, mass);
  if (file.softening) *file.softening *= length;
  file.box *= length;
  file.resumes_exactly = false;
  if (!file.saved) return;
  Physics& physics = file.saved->physics;
  physics.dt *= length / speed;
  physics.gravity.softening *= length;
  physics.gravity.box *= length;
  for (FixedField& field : physics.gravity.fields) {
    field.position = length * field.position;
    field.mass *= mass;
    field.speed *= speed;
    field.size *= length;
    field.height *= length;
    field.period *= length / speed;
  }
}

void convert_units(BodyFile& file, const Units& units) {
  const auto factor = [&](Dimension of) { return file.units.size_of(of).value_or(1) / units.size_of(of).value_or(1); };
  const double mass = factor(kOfMass);
  const double length = factor(kOfLength);
  const double speed = factor(kOfSpeed);
  if (mass == 1 && length == 1 && speed == 1) return;
  rescale(file, length, speed, mass);
  file.bodies.time = file.cosmological ? 0 : file.bodies.time * length / speed;
  file.gravity =
      file.units.cosmic.length != 1 ? units.gravity().value_or(1) : file.gravity * length * speed * speed / mass;
  if (file.saved && file.cosmological) {
    file.softening = file.saved->physics.gravity.softening;
    file.saved.reset();
  }
  file.scale_factor = 0;
  file.units = {units.length, units.time, units.mass, units.cosmic, file.units.epoch};
}

bool make_ids_unique(Bodies& bodies) {
  const Ranks& ranks = bodies.ranks();
  std::vector<std::vector<std::uint64_t>> by_checker(ranks.count);
  for (std::size_t i = 0; i < bodies.size() && ranks.are_several(); ++i)
    by_checker[Random(bodies.id[i]).bits() % ranks.count].push_back(bodies.id[i]);
  const bool repeated =
      ranks.all_reduce_or(ranks.are_several() ? has_repeats(ranks.all_to_all(by_checker)) : has_repeats(bodies.id));
  for (std::size_t i = 0; i < bodies.id.size() && repeated; ++i) bodies.id[i] = bodies.place_of(i);
  return repeated;
}

}  // namespace virial
