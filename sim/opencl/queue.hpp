// OpenCL 1.2 with owned handles, and failures as DeviceFailure.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"
#include "sim/core/owner.hpp"

namespace virial::opencl {

void check(cl_int status, const char* action);

using Program = Owner<_cl_program, clReleaseProgram>;
using Kernel = Owner<_cl_kernel, clReleaseKernel>;

struct Buffer {
  Owner<_cl_mem, clReleaseMemObject> memory;
  std::size_t bytes = 0;
};

template <class... Buffers>
std::size_t bytes_of(const Buffers&... buffers) {
  return (buffers.bytes + ...);
}

/// In the order that gives them their indices.
std::vector<cl_device_id> all_devices();

template <class T>
T device_value(cl_device_id device, cl_device_info what) {
  T value{};
  clGetDeviceInfo(device, what, sizeof(value), &value, nullptr);
  return value;
}

Kernel make_kernel(const Program& program, const char* name);

/// An in-order queue on one device, and all that is asked of it.
class Queue {
 public:
  explicit Queue(const Device& device);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] unsigned compute_units() const;
  /// The items in a group of a kernel that shares a tile; its source knows it as GROUP.
  [[nodiscard]] unsigned group_size() const;

  /// Files of sim/physics and kernels/, after prelude.cl and wide.cl.
  [[nodiscard]] Program build(std::initializer_list<const char*> files, Precision real,
                              const std::string& options = {}) const;

  /// Pinned buffers are for map().
  [[nodiscard]] Buffer allocate(std::size_t bytes, bool pinned = false) const;
  /// With some room to spare, so that slow growth seldom allocates. Growing loses the contents.
  void fit(Buffer& buffer, std::size_t bytes) const;

  /// Both wait.
  void write(const Buffer& to, const void* from, std::size_t bytes) const;
  void read(const Buffer& from, void* to, std::size_t bytes) const;
  /// Copies to a pinned buffer, which is mapped until the result is dropped.
  [[nodiscard]] std::shared_ptr<const void> fetch(const Buffer& from, const Buffer& pinned, std::size_t bytes) const;

  /// An item for each i below `count`, which the kernel gets as its first argument.
  template <class... Arguments>
  void for_each(const Kernel& kernel, std::size_t count, const Arguments&... arguments) const {
    const std::size_t group = std::min(group_size(), 64U);
    launch(kernel, {(count + group - 1) / group * group, 1}, group, static_cast<cl_uint>(count), arguments...);
  }

  template <class... Arguments>
  void launch(const Kernel& kernel, std::array<std::size_t, 2> items, std::size_t group,
              const Arguments&... arguments) const {
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    const std::array<std::size_t, 2> group_items{group, 1};
    if (items[0] == 0) return;
    check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 2, nullptr, items.data(), group_items.data(), 0, nullptr,
                                 nullptr),
          "launch a kernel");
  }

  /// Ends one slice of a long pass. It waits for the slice before, so the device never idles, yet little work is
  /// queued when a stop is requested.
  void end_slice(const std::stop_token& stop);
  void end_phase(const FieldRequest& request, std::string_view name) const;

 private:
  template <class T>
  static void set_argument(const Kernel& kernel, cl_uint index, const T& value) {
    check(clSetKernelArg(kernel.get(), index, sizeof(value), &value), "set a kernel's argument");
  }
  static void set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer);

  Device device_;
  cl_device_id id_;
  Owner<_cl_context, clReleaseContext> context_;
  Owner<_cl_command_queue, clReleaseCommandQueue> queue_;
  Owner<_cl_event, clReleaseEvent> slice_end_;
};

}  // namespace virial::opencl
