#include <algorithm>
#include <string>

#include "sim/compute/cuda/cuda_context.hpp"
#include "sim/compute/cuda/runtime.cuh"

namespace virial::cuda {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string why_no_devices(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return kNoNvidiaDriver;
  if (status == cudaErrorInsufficientDriver) {
    return "driver too old for this build: it supports CUDA " + version_text(driver) + ", and the build needs " +
           version_text(CUDART_VERSION);
  }
  return cudaGetErrorString(status);
}

/// Creates no context, which would take memory on GPUs that are never used.
Device describe(int index) {
  Device device{.kind = DeviceKind::cuda, .index = index, .id = "cuda:" + std::to_string(index)};
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, index); status != cudaSuccess) {
    device.reason = cudaGetErrorString(status);
    return device;
  }
  device.name = properties.name;
  device.memory = properties.totalGlobalMem;
  device.is_gpu = true;
  device.is_integrated = properties.integrated != 0;
  device.pci_slot = pci_slot_name(properties.pciDomainID, properties.pciBusID, properties.pciDeviceID);
  if (100 * properties.major + 10 * properties.minor < std::min({__CUDA_ARCH_LIST__})) {
    device.reason = "compute capability " + std::to_string(properties.major) + "." + std::to_string(properties.minor) +
                    " is older than this build supports";
  }
  return device;
}

}  // namespace

std::vector<Device> list_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    return {{.kind = DeviceKind::cuda, .id = "cuda", .name = "NVIDIA CUDA", .reason = why_no_devices(status)}};
  }
  std::vector<Device> devices;
  for (int index = 0; index < count; ++index) devices.push_back(describe(index));
  return devices;
}

}  // namespace virial::cuda
