#include "sim/io/body_file.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <regex>

#include "sim/core/host_memory.hpp"
#include "sim/core/parallel.hpp"
#include "sim/io/binary_file.hpp"

namespace virial {
namespace {

/// Most codes number their bodies densely, which spares sorting them.
bool has_repeats(const std::vector<std::uint64_t>& ids) {
  const auto [low, high] = std::ranges::minmax(ids);
  if ((high - low) / 64 > ids.size()) {
    std::vector<std::uint64_t> sorted = ids;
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

}  // namespace

std::size_t most_readable_bodies() { return std::min(kMaxBodies, host_memory_for_bodies() / kHostBytesPerBody); }

void require_readable(const std::filesystem::path& path, std::uint64_t count) {
  if (const std::size_t most = most_readable_bodies(); count > most) {
    fail_in(path, fmt::format("it holds at least {} bodies, but no more than {} can be read with {:.1f} GB of memory",
                              count, most, 1e-9 * static_cast<double>(host_memory())));
  }
}

void check_bodies(const std::filesystem::path& path, BodyFile& file) {
  Bodies& bodies = file.bodies;
  if (bodies.size() == 0) fail_in(path, "it holds no bodies");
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
      fail_in(path,
              fmt::format("body {} of {} has a negative mass or a value that is not finite", i + 1, bodies.size()));
  }
  make_ids_unique(bodies);
}

std::filesystem::path part_of_snapshot(const std::filesystem::path& path, int part, int parts) {
  const std::string name = path.filename();
  std::smatch pieces;
  if (!std::regex_match(name, pieces, std::regex(R"((.*\.)\d+(\.[^.]*[^.\d][^.]*)?)"))) {
    fail_in(path, fmt::format("it is one of {} parts, which must be named NAME.0, NAME.1 and so on", parts));
  }
  std::filesystem::path other = path.parent_path() / fmt::format("{}{}{}", pieces.str(1), part, pieces.str(2));
  if (!std::filesystem::is_regular_file(other))
    fail_in(other, fmt::format("this part of a snapshot in {} files is missing", parts));
  return other;
}

void make_ids_unique(Bodies& bodies) {
  if (has_repeats(bodies.id)) std::iota(bodies.id.begin(), bodies.id.end(), 0);
}

}  // namespace virial
