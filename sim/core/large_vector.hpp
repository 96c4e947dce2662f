#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace virial {

/// Where the kernel has them. Otherwise page faults take longer than filling the memory does.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = 1 << 21;
  if (bytes <= 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

template <class T>
void resize_large(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) {
    values.reserve(std::max(count, values.size() + values.size() / 2));  // a snapshot may come in thousands of parts
    prefer_huge_pages(values.data(), count * sizeof(T));
  }
  values.resize(count);
}

}  // namespace virial
