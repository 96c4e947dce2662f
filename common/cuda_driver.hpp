// CUDA's driver API, which the simulation and the renderer both call. Only a build with CUDA includes this.
#pragma once

#include <cuda.h>

#include <map>
#include <mutex>
#include <string>

#include "common/os/drivers.hpp"

// cuda.h turns many names into those of later versions, which takes the second macro.
#define CUDA_DRIVER(function) CUDA_DRIVER_VERSIONED(function)
#define CUDA_DRIVER_VERSIONED(function) \
  ::virial::os::LateBound<::virial::os::Driver::cuda, #function, decltype(function)>::call

namespace virial::cuda {

inline std::string text_of(CUresult status) {
  const char* text = nullptr;
  CUDA_DRIVER(cuGetErrorString)(status, &text);
  return text != nullptr ? text : "error " + std::to_string(status);
}

inline void check(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw DeviceFailure("out of GPU memory; try fewer bodies");
  throw DeviceFailure(std::string("CUDA failed to ") + action + ": " + text_of(status));
}

inline CUdevice device_at(int index) {
  CUdevice device = 0;
  check(CUDA_DRIVER(cuInit)(0), "start");
  check(CUDA_DRIVER(cuDeviceGet)(&device, index), "find the device");
  return device;
}

inline int attribute_of(int index, CUdevice_attribute attribute) {
  int value = 0;
  check(CUDA_DRIVER(cuDeviceGetAttribute)(&value, attribute, device_at(index)), "query the device");
  return value;
}

inline std::string name_of_device(int index) {
  std::string name(256, '\0');
  check(CUDA_DRIVER(cuDeviceGetName)(name.data(), static_cast<int>(name.size()), device_at(index)), "query the device");
  return name.substr(0, name.find('\0'));
}

/// The one that all libraries in a process share. It is kept, since making it again takes a large part of a second.
inline CUcontext primary_context(int index) {
  static std::mutex mutex;
  static std::map<int, CUcontext> contexts;
  const std::lock_guard lock(mutex);
  CUcontext& context = contexts[index];
  if (context == nullptr) check(CUDA_DRIVER(cuDevicePrimaryCtxRetain)(&context, device_at(index)), "open the device");
  return context;
}

/// For the calling thread, which may also serve another device.
inline void make_current(CUcontext context) { check(CUDA_DRIVER(cuCtxSetCurrent)(context), "select the device"); }

inline CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

inline void* memory_at(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): the driver's form of a pointer
}

}  // namespace virial::cuda
