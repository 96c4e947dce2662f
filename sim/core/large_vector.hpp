#pragma once

#include <algorithm>
#include <vector>

#include "common/os/memory.hpp"

namespace virial {

template <class T>
void resize_large(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) {
    values.reserve(std::max(count, values.size() + values.size() / 2));  // a snapshot may come in thousands of parts
    os::prefer_huge_pages(values.data(), count * sizeof(T));
  }
  values.resize(count);
}

}  // namespace virial
