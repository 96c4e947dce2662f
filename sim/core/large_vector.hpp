#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace virial {

/// Resizes onto huge pages where the kernel has them. Otherwise page faults take longer than filling the vector does.
template <class T>
void resize_large(std::vector<T>& values, std::size_t count) {
  constexpr std::size_t kHugePage = 1 << 21;
  if (count > values.capacity() && count * sizeof(T) > 2 * kHugePage) {
    values.reserve(std::max(count, values.size() + values.size() / 2));  // a snapshot may come in thousands of parts
    char* start = reinterpret_cast<char*>(values.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
    madvise(start + skipped, (count * sizeof(T) - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  values.resize(count);
}

}  // namespace virial
