#pragma once

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

#include <cstddef>

namespace virial {

/// Calls `work(i)` for each i below `count`. No thread is woken for `grain` items or fewer.
template <class Work>
void parallel_for(std::size_t count, std::size_t grain, const Work& work) {
  const auto run = [&work](const tbb::blocked_range<std::size_t>& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) work(i);
  };
  const tbb::blocked_range<std::size_t> all(0, count, grain);
  if (count <= grain) return run(all);
  tbb::parallel_for(all, run);
}

/// The grain for work of a few nanoseconds an item.
inline constexpr std::size_t kLightWork = 4096;

}  // namespace virial
