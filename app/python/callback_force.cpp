#include "app/python/callback_force.hpp"

#include "app/python/dlpack.hpp"
#include "sim/compute/cuda/cuda_context.hpp"
#include "sim/modules/external/external.hpp"

namespace virial::python {
namespace {

void call_on_host(py::handle function, const ExternalArrays& arrays, bool uses_velocities) {
  const std::size_t count = arrays.position.size() / 3;
  const auto download = [&](const Array<double>& array) {
    std::vector<Vec3> rows(count);
    arrays.context.download(reinterpret_cast<double*>(rows.data()), array.data(), array.size());
    return buffer_of<double>(std::move(rows));
  };
  const Buffer position = download(arrays.position);
  const std::optional<Buffer> velocity = uses_velocities ? std::optional(download(arrays.velocity)) : std::nullopt;
  std::vector<double> acceleration;
  {
    const py::gil_scoped_acquire acquire;
    fill_column(acceleration, py::buffer(function(arrays.time, position, velocity)), 3 * count);
  }
  arrays.context.upload(arrays.acceleration.data(), acceleration.data(), acceleration.size());
}

void call_on_device(py::handle function, const ExternalArrays& arrays, bool uses_velocities) {
  const Device& device = arrays.context.device();
  if (device.kind == DeviceKind::opencl) throw UsageError("no library takes OpenCL's arrays; leave out on_device");
  const bool is_cuda = device.kind == DeviceKind::cuda;
  const DLDevice place{is_cuda ? kDLCUDA : kDLCPU, is_cuda ? device.index : 0};
  const auto count = static_cast<std::int64_t>(arrays.position.size() / 3);
  const auto lend = [&](const Array<double>& array) {
    return DeviceArray{nullptr, array.data(), place, {kDLFloat, 64, 1}, {count, 3}};
  };
  const py::gil_scoped_acquire acquire;
  const py::capsule result = function(arrays.time, lend(arrays.position),
                                      uses_velocities ? std::optional(lend(arrays.velocity)) : std::nullopt);
  const DLTensor& tensor = tensor_in(result);
  const bool is_packed =
      tensor.ndim == 2 && tensor.shape[0] == count && tensor.shape[1] == 3 &&
      (tensor.strides == nullptr || ((tensor.strides[0] == 3 || count == 1) && tensor.strides[1] == 1));
  if (!is_packed || tensor.dtype.code != kDLFloat || tensor.dtype.bits != 64 ||
      tensor.device.device_type != place.device_type || tensor.device.device_id != place.device_id)
    throw UsageError("a force must return contiguous float64 of the positions' shape, on their device");
  if (is_cuda) cuda::wait_for_all(device);
  arrays.context.copy_bytes(arrays.acceleration.data(), static_cast<const char*>(tensor.data) + tensor.byte_offset,
                            sizeof(double) * arrays.acceleration.size());
  arrays.context.wait();
}

}  // namespace

std::shared_ptr<const Module> callback_force(py::handle function, bool uses_velocities, bool on_device) {
  return external_force(
      [=](const ExternalArrays& arrays) {
        (on_device ? call_on_device : call_on_host)(function, arrays, uses_velocities);
      },
      uses_velocities);
}

}  // namespace virial::python
