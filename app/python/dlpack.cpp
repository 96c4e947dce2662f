#include "app/python/dlpack.hpp"

namespace virial::python {

const DLTensor& tensor_in(const py::capsule& capsule) {
  const void* managed = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
  if (managed == nullptr) throw py::error_already_set();
  return static_cast<const DLManagedTensor*>(managed)->dl_tensor;
}

py::capsule capsule_of(const DeviceArray& array) {
  struct Export {
    DeviceArray array;
    std::array<std::int64_t, 2> strides;
    DLManagedTensor managed;
  };
  auto made = std::make_unique<Export>(Export{array, {array.shape.size() == 2 ? 3 : 1, 1}});
  made->managed.dl_tensor = {array.data,
                             array.device,
                             static_cast<int>(array.shape.size()),
                             array.type,
                             made->array.shape.data(),
                             made->strides.data(),
                             0};
  made->managed.manager_ctx = made.get();
  made->managed.deleter = [](DLManagedTensor* managed) {
    const std::unique_ptr<Export> owner(static_cast<Export*>(managed->manager_ctx));
  };
  // A consumer renames the capsule, and then frees the tensor itself.
  const PyCapsule_Destructor free_unless_taken = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor") == 0) return;
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    managed->deleter(managed);
  };
  return py::capsule(&made.release()->managed, "dltensor", free_unless_taken);
}

}  // namespace virial::python
