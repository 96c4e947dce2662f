#include <fmt/format.h>

#include "common/cuda_driver.hpp"
#include "sim/compute/cuda/cuda_context.hpp"

namespace virial::cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// Empty if it serves.
std::string fault_of_driver() {
  int version = 0;
  if (os::find_function(os::Driver::cuda, "cuInit") != nullptr) CUDA_DRIVER(cuDriverGetVersion)(&version);
  if (version == 0) return kNoNvidiaDriver;
  if (version / 1000 < CUDA_VERSION / 1000) {
    return fmt::format("driver too old for this build: it supports CUDA {}, and the build needs {}",
                       version_text(version), version_text(CUDA_VERSION / 1000 * 1000));
  }
  const CUresult status = CUDA_DRIVER(cuInit)(0);
  return status == CUDA_SUCCESS ? "" : text_of(status);
}

/// Creates no context, which would take memory on GPUs that are never used.
Device describe(int index) {
  Device device{.kind = DeviceKind::cuda, .index = index, .id = fmt::format("cuda:{}", index), .vendor = os::kNvidia};
  try {
    const auto attribute = [&](CUdevice_attribute which) { return attribute_of(index, which); };
    device.name = name_of_device(index);
    check(CUDA_DRIVER(cuDeviceTotalMem)(&device.memory, device_at(index)), "query the device");
    device.is_gpu = true;
    device.is_integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    device.pci_slot =
        pci_slot_name(attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                      attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (10 * major + minor < VIRIAL_OLDEST_GPU)
      device.reason = fmt::format("compute capability {}.{} is older than this build supports", major, minor);
  } catch (const DeviceFailure& failure) {
    device.reason = failure.what();
  }
  return device;
}

}  // namespace

std::vector<Device> list_devices() {
  if (const std::string fault = fault_of_driver(); !fault.empty())
    return {{.kind = DeviceKind::cuda, .id = "cuda", .name = "NVIDIA CUDA", .reason = fault}};
  int count = 0;
  check(CUDA_DRIVER(cuDeviceGetCount)(&count), "count the devices");
  std::vector<Device> devices(count);
  for (int index = 0; index < count; ++index) devices[index] = describe(index);
  return devices;
}

}  // namespace virial::cuda
