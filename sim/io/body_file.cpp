#include "sim/io/body_file.hpp"

#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>

namespace virial {

void make_ids_unique(Bodies& bodies) {
  std::vector<std::uint64_t> sorted = bodies.id;
  tbb::parallel_sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) std::iota(bodies.id.begin(), bodies.id.end(), 0);
}

}  // namespace virial
