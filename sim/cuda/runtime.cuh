// Owners of CUDA handles, and checked launches.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/errors.hpp"
#include "sim/core/owner.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#undef __grid_constant__
#define __grid_constant__
#endif

namespace virial::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later, innocent call would report it again
  if (status == cudaErrorMemoryAllocation) throw DeviceFailure("out of GPU memory; try fewer bodies");
  throw DeviceFailure(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size) : size_(size) {
    T* memory = nullptr;
    check(cudaMalloc(&memory, bytes()), "allocate memory");
    memory_.reset(memory);
  }

  /// Makes room for `size` items, with some to spare so that slow growth seldom allocates. Growing loses the contents.
  void fit(std::size_t size) {
    if (size <= size_) return;
    *this = {};
    *this = DeviceArray(size + size / 16);
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  std::size_t size_ = 0;
  Owner<T, cudaFree> memory_;
};

template <class... Arrays>
std::size_t bytes_of(const Arrays&... arrays) {
  return (arrays.bytes() + ...);
}

/// A value in host memory that kernels write directly, which spares a copy before the host reads it.
template <class T>
class HostValue {
 public:
  HostValue() {
    T* memory = nullptr;
    check(cudaMallocHost(&memory, sizeof(T)), "allocate pinned memory");
    memory_.reset(new (memory) T{});
  }

  [[nodiscard]] T* get() const { return memory_.get(); }
  T& operator*() const { return *memory_; }
  T* operator->() const { return get(); }

 private:
  Owner<T, cudaFreeHost> memory_;
};

template <class T>
constexpr T divide_up(T count, T size) {
  return (count + size - 1) / size;
}

inline constexpr unsigned kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;
inline constexpr unsigned kItemBlock = 256;

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Work>
__global__ void __launch_bounds__(kItemBlock) for_each_item(unsigned count, Work work) {
  if (thread_index() < count) work(thread_index());
}

/// A stream on one device, and all that is asked of it.
class Queue {
 public:
  explicit Queue(int device) : device_(device) {
    make_current();
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), "query the device");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
    for (auto& owner : slice_ends_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
      owner.reset(event);
    }
  }

  /// The current device belongs to the calling thread, which may also serve another back end.
  void make_current() const { check(cudaSetDevice(device_), "select the device"); }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] unsigned multiprocessors() const { return static_cast<unsigned>(multiprocessors_); }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, Arguments&&... arguments) {
    if (blocks == 0) return;
    kernel<<<blocks, threads, 0, stream()>>>(std::forward<Arguments>(arguments)...);
    check(cudaGetLastError(), "launch a kernel");
  }

  /// Calls the device function `work(i)` for each i below `count`.
  template <class Work>
  void for_each(unsigned count, const Work& work) {
    launch(for_each_item<Work>, divide_up(count, kItemBlock), kItemBlock, count, work);
  }

  template <class T>
  void zero(T* memory, std::size_t count) {
    check(cudaMemsetAsync(memory, 0, count * sizeof(T), stream()), "clear memory");
  }

  /// Copies in any direction, and waits.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()), "copy memory");
    wait();
  }

  template <class T>
  std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    copy(values.data(), from, count);
    return values;
  }

  void wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

  /// Ends one slice of a long pass. It waits for the slice before, so the GPU never idles, yet little work is queued
  /// when a stop is requested.
  void end_slice(const std::stop_token& stop) {
    std::swap(slice_ends_[0], slice_ends_[1]);
    check(cudaEventRecord(slice_ends_[0].get(), stream()), "record an event");
    check(cudaEventSynchronize(slice_ends_[1].get()), "finish its work");
    throw_if_stopped(stop);
  }

  void end_phase(const FieldRequest& request, std::string_view name) {
    if (request.profile == nullptr) return;
    wait();
    request.profile->end_phase(name);
  }

 private:
  int device_;
  int multiprocessors_ = 0;
  Owner<CUstream_st, cudaStreamDestroy> stream_;
  std::array<Owner<CUevent_st, cudaEventDestroy>, 2> slice_ends_;
};

}  // namespace virial::cuda
