// Forces on arrays that other libraries hold, through DLPack.

#include <fmt/format.h>

#include "app/command_line.hpp"
#include "app/python/dlpack.hpp"
#include "sim/compute/cuda/cuda_context.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/force_calculator.hpp"

namespace virial::python {
namespace {

ForeignArray foreign_array(const DLTensor& tensor, const char* name) {
  if (tensor.dtype.code != kDLFloat || tensor.dtype.lanes != 1 || (tensor.dtype.bits != 32 && tensor.dtype.bits != 64))
    throw UsageError(fmt::format("on a device, {} must be float32 or float64", name));
  ForeignArray array{static_cast<char*>(tensor.data) + tensor.byte_offset, tensor.dtype.bits == 64,
                     tensor.ndim == 2 ? 3 : 1};
  if (tensor.strides != nullptr)
    array = {array.data, array.is_float64, tensor.strides[0], tensor.strides[tensor.ndim - 1]};
  return array;
}

/// For one count on one device. Results that are still in use keep it alive.
struct Workshop {
  Workshop(const Device& device, std::size_t bodies) : calculator(device, bodies), count(bodies) {}

  ForceCalculator calculator;
  std::size_t count;
  /// Never freed alone, as their last user may let go on any thread. Idle ones serve again.
  std::vector<std::shared_ptr<Array<float>>> results;

  std::shared_ptr<Array<float>> result(std::size_t floats) {
    for (const std::shared_ptr<Array<float>>& array : results) {
      if (array.use_count() == 1 && array->size() == floats) return array;
    }
    if (results.size() > 6) std::erase_if(results, [](const auto& array) { return array.use_count() == 1; });
    return results.emplace_back(std::make_shared<Array<float>>(calculator.context(), floats));
  }
};

class DeviceForces {
 public:
  std::pair<DeviceArray, DeviceArray> compute(Words words, const py::capsule& mass_capsule,
                                              const py::capsule& position_capsule) {
    const Claim claim(busy_);
    const DLTensor& mass = tensor_in(mass_capsule);
    const DLTensor& position = tensor_in(position_capsule);
    if (mass.ndim != 1 || position.ndim != 2 || position.shape[0] != mass.shape[0] || position.shape[1] != 3)
      throw UsageError("mass must have the shape (N,), and position (N, 3)");
    const DLDevice place = position.device;
    if (mass.device.device_type != place.device_type || mass.device.device_id != place.device_id ||
        (place.device_type != kDLCUDA && place.device_type != kDLCPU))
      throw UsageError("mass and position must both be on one CUDA device, or both on the host");
    const std::string id = place.device_type == kDLCUDA ? fmt::format("cuda:{}", place.device_id) : "cpu";
    if (words != words_) spec_ = app::read_request(words).spec;  // which takes a millisecond
    words_ = std::move(words);
    const RunSpec& spec = spec_;
    if (spec != RunSpec{.source = spec.source, .physics = spec.physics, .device = spec.device} ||
        (spec.device != "auto" && !id.starts_with(spec.device)))
      throw UsageError(
          fmt::format("these arrays are on {}, and take plain numbers for gravity and softening, and a solver, "
                      "accuracy or precision",
                      id));
    const std::int64_t count = mass.shape[0];
    const std::size_t floats = count * position.dtype.bits / 32;
    const ForeignArray masses = foreign_array(mass, "mass");
    const ForeignArray positions = foreign_array(position, "position");
    std::pair<DeviceArray, DeviceArray> results;
    interruptibly(py::none(), [&](const std::stop_token& stop, const Report&) {
      if (workshop_ &&
          (std::cmp_not_equal(workshop_->count, count) || workshop_->calculator.context().device().id != id))
        workshop_.reset();
      if (!workshop_) workshop_ = std::make_shared<Workshop>(find_device(id), count);
      const auto lend = [&](std::size_t size, std::vector<std::int64_t> shape) {
        // In this order, as the values must go before the workshop does.
        const auto held = std::make_shared<std::pair<std::shared_ptr<Workshop>, std::shared_ptr<Array<float>>>>(
            workshop_, workshop_->result(size));
        return DeviceArray{held, held->second->data(), place, position.dtype, std::move(shape)};
      };
      results = {lend(3 * floats, {count, 3}), lend(floats, {count})};
      if (place.device_type == kDLCUDA) cuda::wait_for_all(workshop_->calculator.context().device());
      workshop_->calculator.compute(spec.physics.over(Physics()).gravity, masses, positions, results.first.data,
                                    results.second.data, stop);
    });
    return results;
  }

 private:
  std::shared_ptr<Workshop> workshop_;
  Words words_;
  RunSpec spec_;
  bool busy_ = false;
};

}  // namespace

void bind_device_arrays(py::module_& module) {
  py::class_<DeviceArray>(module, "DeviceArray")
      .def("__dlpack__",
           [](const DeviceArray& result, const py::args&, const py::kwargs&) { return capsule_of(result); })
      .def("__dlpack_device__", [](const DeviceArray& result) {
        return std::pair(static_cast<int>(result.device.device_type), result.device.device_id);
      });
  py::class_<DeviceForces>(module, "DeviceForces").def(py::init<>()).def("compute", &DeviceForces::compute);
}

}  // namespace virial::python
