#include "sim/io/body_file.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>
#include <regex>

#include "sim/io/binary_file.hpp"

namespace virial {

void check_bodies(const std::filesystem::path& path, BodyFile& file) {
  Bodies& bodies = file.bodies;
  if (bodies.size() == 0) fail_in(path, "it holds no bodies");
  if (!is_finite(bodies.time)) fail_in(path, "its time is not a finite number");
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (!is_finite(bodies.position[i]) || !is_finite(bodies.velocity[i]) || !is_finite(bodies.mass[i]) ||
        bodies.mass[i] < 0) {
      fail_in(path,
              fmt::format("body {} of {} has a negative mass or a value that is not finite", i + 1, bodies.size()));
    }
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
  std::vector<std::uint64_t> sorted = bodies.id;
  tbb::parallel_sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) std::iota(bodies.id.begin(), bodies.id.end(), 0);
}

}  // namespace virial
