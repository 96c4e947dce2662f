#include "sim/compute/cuda/cuda_context.hpp"

#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "common/owner.hpp"
#include "sim/compute/cuda/runtime.cuh"

namespace virial::cuda {
namespace {

__global__ void copy_to_host(unsigned char* to, const unsigned char* from) { to[threadIdx.x] = from[threadIdx.x]; }

class CudaContext final : public Context {
 public:
  explicit CudaContext(const Device& device) : Context(device) {
    make_current();
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device.index), "query the device");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
    for (auto& owner : slice_ends_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
      owner.reset(event);
    }
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, kPinnedBytes), "allocate pinned memory");
    pinned_.reset(pinned);
  }
  ~CudaContext() override { drop_scratch(); }

  [[nodiscard]] cudaStream_t stream() const {
    make_current();
    return stream_.get();
  }

  [[nodiscard]] unsigned units() const override { return static_cast<unsigned>(multiprocessors_); }
  void wait() override { check(cudaStreamSynchronize(stream()), "finish its work"); }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copy memory");
  }

  void scan(unsigned* values, unsigned count) override {
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, static_cast<int>(count), stream());
    });
  }

  void sort(std::uint64_t* words, unsigned count) override {
    cub::DoubleBuffer halves(words, words + count);
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, halves, static_cast<int>(count), 32, 64, stream());
    });
    if (halves.Current() != words) copy_bytes(words, words + count, count * sizeof(*words));
  }

 private:
  static constexpr std::size_t kPinnedBytes = 256;

  /// The current device belongs to the calling thread, which may also serve another context.
  void make_current() const { check(cudaSetDevice(device().index), "select the device"); }

  /// A CUB algorithm is called once to size its scratch memory.
  template <class Algorithm>
  void run_cub(const Algorithm& algorithm) {
    std::size_t bytes = 0;
    check(algorithm(nullptr, bytes), "plan a sort or scan");
    scratch_.fit(*this, std::max<std::size_t>(bytes, 1));
    check(algorithm(scratch_.data(), bytes), "sort or scan");
  }

  void* allocate(std::size_t bytes) override {
    make_current();
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate memory");
    return memory;
  }

  void release(void* memory) noexcept override { cudaFree(memory); }

  void write(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
    copy_bytes(static_cast<char*>(to) + offset, from, bytes);
    wait();
  }

  // A step waits for a few small values. A kernel brings them to pinned memory sooner than the copy engine would.
  void read(void* to, const void* from, std::size_t offset, std::size_t bytes) override {
    const unsigned char* first = static_cast<const unsigned char*>(from) + offset;
    if (bytes == 0 || bytes > kPinnedBytes) {
      copy_bytes(to, first, bytes);
      return wait();
    }
    copy_to_host<<<1, static_cast<unsigned>(bytes), 0, stream()>>>(static_cast<unsigned char*>(pinned_.get()), first);
    check(cudaGetLastError(), "launch a kernel");
    wait();
    std::memcpy(to, pinned_.get(), bytes);
  }

  void launch(const Launch& launch) override {
    const unsigned group = launch.code.group;
    const unsigned blocks = group > 0 ? launch.items.count : divide_up(launch.items.count, kItemGroup);
    check(cudaLaunchKernel(launch.code.on_cuda, blocks, group > 0 ? group : kItemGroup, launch.places.data(), 0,
                           stream()),
          "launch a kernel");
  }

  void end_slice() override {
    std::swap(slice_ends_[0], slice_ends_[1]);
    check(cudaEventRecord(slice_ends_[0].get(), stream()), "record an event");
    check(cudaEventSynchronize(slice_ends_[1].get()), "finish its work");
  }

  int multiprocessors_ = 0;
  Owner<CUstream_st, cudaStreamDestroy> stream_;
  std::array<Owner<CUevent_st, cudaEventDestroy>, 2> slice_ends_;
  Owner<void, cudaFreeHost> pinned_;
  Array<std::byte> scratch_;
};

}  // namespace

std::unique_ptr<Context> make_context(const Device& device) { return std::make_unique<CudaContext>(device); }

cudaStream_t stream_of(Context& context) { return dynamic_cast<CudaContext&>(context).stream(); }

void wait_for_all(const Device& device) {
  check(cudaSetDevice(device.index), "select the device");
  check(cudaDeviceSynchronize(), "finish the work of other libraries");
}

}  // namespace virial::cuda
