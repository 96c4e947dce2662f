#include <fmt/format.h>

#include "sim/compute/opencl/bindings.hpp"
#include "sim/compute/opencl/opencl_context.hpp"

namespace virial::opencl {
namespace {

Device describe(const cl::Device& found, int index) {
  Device device{.kind = DeviceKind::opencl,
                .index = index,
                .id = fmt::format("opencl:{}", index),
                .name = found.getInfo<CL_DEVICE_NAME>(),
                .memory = found.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                .is_gpu = (found.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0,
                .has_float64 = found.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos,
                .vendor = found.getInfo<CL_DEVICE_VENDOR_ID>()};
  cl_bool shares_memory = CL_FALSE;
  found.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory);
  device.is_integrated = shares_memory != CL_FALSE;
  if (cl_device_pci_bus_info_khr bus{}; found.getInfo(CL_DEVICE_PCI_BUS_INFO_KHR, &bus) == CL_SUCCESS) {
    device.pci_slot = pci_slot_name(bus.pci_domain, bus.pci_bus, bus.pci_device);
  }
  const std::string language = found.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (found.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) {
    device.reason = "its driver reports it as unavailable";
  } else if (found.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) {
    device.reason = "its driver has no compiler";
  } else if (language < "OpenCL C 1.2") {
    device.reason = fmt::format("its driver has {}, and 1.2 is needed", language);
  }
  return device;
}

}  // namespace

std::vector<cl::Device> all_devices() {
  if (os::find_function(os::Driver::opencl, "clGetPlatformIDs") == nullptr) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    devices.insert(devices.end(), found.begin(), found.end());
  }
  return devices;
}

std::vector<Device> list_devices() {
  std::vector<Device> devices;
  for (const cl::Device& found : all_devices()) devices.push_back(describe(found, static_cast<int>(devices.size())));
  return devices;
}

}  // namespace virial::opencl
