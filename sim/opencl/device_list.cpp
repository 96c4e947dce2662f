#include <CL/cl_ext.h>
#include <fmt/format.h>

#include "sim/opencl/opencl_backend.hpp"
#include "sim/opencl/queue.hpp"

namespace virial::opencl {
namespace {

std::string device_text(cl_device_id id, cl_device_info what) {
  return device_value<std::array<char, 1024>>(id, what).data();
}

Device describe(cl_device_id id, int index) {
  Device device{.kind = DeviceKind::opencl,
                .index = index,
                .id = fmt::format("opencl:{}", index),
                .name = device_text(id, CL_DEVICE_NAME),
                .memory = device_value<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                .is_gpu = (device_value<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                .is_integrated = device_value<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
                .has_float64 = device_value<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                .vendor = device_value<cl_uint>(id, CL_DEVICE_VENDOR_ID)};
  cl_device_pci_bus_info_khr bus{};
  if (clGetDeviceInfo(id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof(bus), &bus, nullptr) == CL_SUCCESS) {
    device.pci_slot = pci_slot_name(bus.pci_domain, bus.pci_bus, bus.pci_device);
  }
  const std::string language = device_text(id, CL_DEVICE_OPENCL_C_VERSION);
  if (device_value<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE) {
    device.reason = "its driver reports it as unavailable";
  } else if (device_value<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    device.reason = "its driver has no compiler";
  } else if (language < "OpenCL C 1.2") {
    device.reason = fmt::format("its driver has {}, and 1.2 is needed", language);
  }
  return device;
}

}  // namespace

std::vector<Device> list_devices() {
  std::vector<Device> devices;
  for (cl_device_id id : all_devices()) devices.push_back(describe(id, static_cast<int>(devices.size())));
  return devices;
}

}  // namespace virial::opencl
