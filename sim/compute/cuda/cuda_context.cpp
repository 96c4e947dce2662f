#include "sim/compute/cuda/cuda_context.hpp"

#include <bit>
#include <cstring>
#include <unordered_map>

#include "common/cuda_driver.hpp"
#include "common/owner.hpp"
#include "sim/compute/context_kernels.inl"
#include "sim/compute/cuda/context_kernels_cuda.inl"

namespace virial::cuda {
namespace {

/// Loaded once for all devices, and kept as their contexts are.
CUlibrary library_of(const KernelProgram& program) {
  static std::mutex mutex;
  static std::map<const KernelProgram*, CUlibrary> libraries;
  const std::lock_guard lock(mutex);
  if (const auto loaded = libraries.find(&program); loaded != libraries.end()) return loaded->second;
  CUlibrary library = nullptr;
  check(CUDA_DRIVER(cuLibraryLoadData)(&library, program.fatbin, nullptr, nullptr, 0, nullptr, nullptr, 0),
        "load its kernels");
  return libraries[&program] = library;
}

class CudaContext final : public Context {
 public:
  explicit CudaContext(const Device& device)
      : Context(device),
        context_(primary_context(device.index)),
        multiprocessors_(attribute_of(device.index, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) {
    make_current(context_);
    CUstream stream = nullptr;
    check(CUDA_DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
    stream_.reset(stream);
    for (auto& owner : slice_ends_) {
      CUevent event = nullptr;
      check(CUDA_DRIVER(cuEventCreate)(&event, CU_EVENT_DISABLE_TIMING), "create an event");
      owner.reset(event);
    }
    void* pinned = nullptr;
    check(CUDA_DRIVER(cuMemAllocHost)(&pinned, kItemGroup), "allocate pinned memory");
    pinned_.reset(pinned);
    // The programs that saving a run takes must not wait until memory has run out.
    function_of(*kernels::write_zeros.code);
    function_of(*kernels::copy_to_host.code);
  }
  ~CudaContext() override {
    posts_ = {};
    totals_ = {};
    drop_scratch();
    free_idle_blocks();
  }

  [[nodiscard]] unsigned units() const override { return multiprocessors_; }
  void wait() override { check(CUDA_DRIVER(cuStreamSynchronize)(stream()), "finish its work"); }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(CUDA_DRIVER(cuMemcpyAsync)(address_of(to), address_of(from), bytes, stream()), "copy memory");
  }

  void scan(unsigned* values, unsigned count) override {
    const unsigned tiles = divide_up(count, kernels::kPostedTile);
    const unsigned epoch = next_epoch(tiles);
    run(kernels::scan_tiles, tiles, values, count, posts_, epoch);
  }

  void sort(std::uint64_t* words, unsigned count) override {
    const unsigned tiles = divide_up(count, kernels::kPostedTile);
    if (tiles <= 1) return run(kernels::sort_few, tiles, words, count);
    constexpr unsigned kTotals = kernels::kSortPasses * kItemGroup;
    totals_.fit(*this, kTotals);
    zero_words(totals_.data(), kTotals);
    run(kernels::total_digits, std::min(4 * tiles, 8 * units()), words, count, totals_);
    std::uint64_t* other = words + count;
    for (unsigned pass = 0; pass < kernels::kSortPasses; ++pass, std::swap(words, other)) {
      const unsigned epoch = next_epoch(std::size_t{tiles} * kItemGroup);
      run(kernels::move_by_digit, tiles, words, other, count, pass, totals_, posts_, epoch);
    }
  }

  unsigned resident_groups(const KernelCode& code) {
    int groups = 0;
    make_current(context_);
    check(CUDA_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&groups, function_of(code),
                                                                   static_cast<int>(code.group), 0),
          "load its kernels");
    return groups * multiprocessors_;
  }

 private:
  static constexpr std::size_t kLargestIdle = 16 << 20;
  static constexpr std::size_t kMostIdle = 128 << 20;

  [[nodiscard]] CUstream stream() const {
    make_current(context_);
    return stream_.get();
  }

  /// The context must be current.
  CUfunction function_of(const KernelCode& code) {
    if (const auto found = functions_.find(&code); found != functions_.end()) return found->second;
    CUkernel kernel = nullptr;
    CUfunction function = nullptr;
    check(CUDA_DRIVER(cuLibraryGetKernel)(&kernel, library_of(*code.program), code.name), "load its kernels");
    check(CUDA_DRIVER(cuKernelGetFunction)(&function, kernel), "load its kernels");
    return functions_[&code] = function;
  }

  /// One that none of so many posts has.
  unsigned next_epoch(std::size_t posts) {
    if (posts > posts_.size()) epoch_ = 0;
    if (epoch_ == 0) {
      posts_.fit(*this, posts);
      zero_words(posts_.data(), 2 * posts_.size());
    }
    const unsigned epoch = epoch_ + 1;
    epoch_ = epoch % (1U << 30U);
    return epoch;
  }

  // A merger makes dozens of small arrays anew, and the driver takes longer over each than a step's kernels do. The
  // stream's order makes it safe to hand a block out again at once.
  void* allocate(std::size_t bytes) override {
    make_current(context_);
    if (const std::size_t grain = std::bit_ceil(bytes + 4096) / 16; bytes <= kLargestIdle)
      bytes = divide_up(bytes, grain) * grain;
    if (const auto idle = idle_blocks_.find(bytes); idle != idle_blocks_.end()) {
      idle_bytes_ -= bytes;
      return idle_blocks_.extract(idle).mapped();
    }
    if (bytes > kLargestIdle) free_idle_blocks();
    CUdeviceptr address = 0;
    check(CUDA_DRIVER(cuMemAlloc)(&address, bytes), "allocate memory");
    void* memory = memory_at(address);
    if (bytes <= kLargestIdle) small_blocks_[memory] = bytes;
    return memory;
  }

  void release(void* memory) noexcept override {
    const auto small = small_blocks_.find(memory);
    if (small == small_blocks_.end()) return free_block(memory);
    if (idle_bytes_ > kMostIdle) free_idle_blocks();
    idle_bytes_ += small->second;
    idle_blocks_.emplace(small->second, memory);
  }

  void free_block(void* memory) noexcept {
    CUDA_DRIVER(cuCtxSetCurrent)(context_);
    CUDA_DRIVER(cuMemFree)(address_of(memory));
  }

  void free_idle_blocks() noexcept {
    for (const auto& [bytes, memory] : std::exchange(idle_blocks_, {})) {
      small_blocks_.erase(memory);
      free_block(memory);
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
    if (bytes == 0 || bytes > kItemGroup) {
      copy_bytes(to, first, bytes);
      return wait();
    }
    run(kernels::copy_to_host, 1, static_cast<unsigned char*>(pinned_.get()), first, bytes);
    wait();
    std::memcpy(to, pinned_.get(), bytes);
  }

  void launch(const Launch& launch) override {
    const unsigned group = launch.code.group;
    const unsigned blocks = group > 0 ? launch.items.count : divide_up(launch.items.count, kItemGroup);
    CUstream queue = stream();
    check(CUDA_DRIVER(cuLaunchKernel)(function_of(launch.code), blocks, 1, 1, group > 0 ? group : kItemGroup, 1, 1, 0,
                                      queue, launch.places.data(), nullptr),
          "launch a kernel");
  }

  void end_slice() override {
    std::swap(slice_ends_[0], slice_ends_[1]);
    check(CUDA_DRIVER(cuEventRecord)(slice_ends_[0].get(), stream()), "record an event");
    check(CUDA_DRIVER(cuEventSynchronize)(slice_ends_[1].get()), "finish its work");
  }

  CUcontext context_;
  unsigned multiprocessors_;
  Owner<CUstream_st, CUDA_DRIVER(cuStreamDestroy)> stream_;
  std::array<Owner<CUevent_st, CUDA_DRIVER(cuEventDestroy)>, 2> slice_ends_;
  Owner<void, CUDA_DRIVER(cuMemFreeHost)> pinned_;
  std::unordered_map<const KernelCode*, CUfunction> functions_;
  std::map<void*, std::size_t> small_blocks_;
  std::multimap<std::size_t, void*> idle_blocks_;
  std::size_t idle_bytes_ = 0;
  Array<std::uint64_t> posts_;
  Array<unsigned> totals_;
  unsigned epoch_ = 0;  // the last; zero while the posts must be cleared
};

}  // namespace

std::unique_ptr<Context> make_context(const Device& device) { return std::make_unique<CudaContext>(device); }

unsigned resident_groups(Context& context, const KernelCode& code) {
  return dynamic_cast<CudaContext&>(context).resident_groups(code);
}

void wait_for_all(const Device& device) {
  make_current(primary_context(device.index));
  check(CUDA_DRIVER(cuCtxSynchronize)(), "finish the work of other libraries");
}

}  // namespace virial::cuda
