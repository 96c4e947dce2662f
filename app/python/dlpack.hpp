// Arrays that cross to and from other libraries without a copy.
#pragma once

#include <dlpack/dlpack.h>

#include "app/python/binding.hpp"

namespace virial::python {

/// Packed, with one or three values in a row.
struct DeviceArray {
  std::shared_ptr<const void> owner;
  void* data = nullptr;
  DLDevice device{};
  DLDataType type{};
  std::vector<std::int64_t> shape;
};

py::capsule capsule_of(const DeviceArray& array);
/// The capsule keeps it, and is left for its owner to free.
const DLTensor& tensor_in(const py::capsule& capsule);

}  // namespace virial::python
