#pragma once

#include <memory>

namespace virial {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    static_cast<void>(Release(handle));
  }
};

/// Owns a C library's handle, which is a pointer to T.
template <class T, auto Release>
using Owner = std::unique_ptr<T, Releaser<Release>>;

}  // namespace virial
