#include "sim/compute/cuda/cuda_context.hpp"

#include <bit>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <map>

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
  ~CudaContext() override {
    scratch_ = {};
    drop_scratch();
    free_idle_blocks();
  }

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
  static constexpr std::size_t kLargestIdle = 16 << 20;
  static constexpr std::size_t kMostIdle = 128 << 20;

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

  // A merger makes dozens of small arrays anew, and the driver takes longer over each than a step's kernels do. The
  // stream's order makes it safe to hand a block out again at once.
  void* allocate(std::size_t bytes) override {
    make_current();
    if (const std::size_t grain = std::bit_ceil(bytes + 4096) / 16; bytes <= kLargestIdle)
      bytes = divide_up(bytes, grain) * grain;
    void* memory = nullptr;
    if (const auto idle = idle_blocks_.find(bytes); idle != idle_blocks_.end()) {
      idle_bytes_ -= bytes;
      return idle_blocks_.extract(idle).mapped();
    }
    if (bytes > kLargestIdle) free_idle_blocks();
    check(cudaMalloc(&memory, bytes), "allocate memory");
    if (bytes <= kLargestIdle) small_blocks_[memory] = bytes;
    return memory;
  }

  void release(void* memory) noexcept override {
    const auto small = small_blocks_.find(memory);
    if (small == small_blocks_.end()) return void(cudaFree(memory));
    if (idle_bytes_ > kMostIdle) free_idle_blocks();
    idle_bytes_ += small->second;
    idle_blocks_.emplace(small->second, memory);
  }

  void free_idle_blocks() noexcept {
    for (const auto& [bytes, memory] : std::exchange(idle_blocks_, {})) {
      small_blocks_.erase(memory);
      cudaFree(memory);
    }
    idle_bytes_ = 0;
  }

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
  std::map<void*, std::size_t> small_blocks_;
  std::multimap<std::size_t, void*> idle_blocks_;
  std::size_t idle_bytes_ = 0;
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
