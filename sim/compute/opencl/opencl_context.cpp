#include "sim/compute/opencl/opencl_context.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "common/errors.hpp"
#include "sim/compute/opencl/one_kernel.hpp"
#include "sim/compute/opencl/programs.hpp"
#include "sim/compute/opencl/radix_kernels.inl"

namespace virial::opencl {
namespace {

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE) {
    throw DeviceFailure("out of OpenCL device memory; try fewer bodies");
  }
  throw DeviceFailure(fmt::format("OpenCL failed to {} (error {})", action, status));
}

template <class Object, class... Arguments>
Object make(const char* action, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  check(status, action);
  return object;
}

cl::Device find(const Device& device) {
  const std::vector<cl::Device> devices = all_devices();
  if (std::cmp_greater_equal(device.index, devices.size())) throw DeviceFailure(fmt::format("{} is gone", device.id));
  return devices[device.index];
}

/// An array's address is its buffer's handle, so it passes to a kernel like any value.
cl::Buffer buffer_of(const void* address) { return cl::Buffer(static_cast<cl_mem>(const_cast<void*>(address)), true); }

class OpenClContext final : public Context {
 public:
  explicit OpenClContext(const Device& device)
      : Context(device),
        found_(find(device)),
        context_(make<cl::Context>("open the device", found_, nullptr, nullptr, nullptr)),
        queue_(make<cl::CommandQueue>("make a queue", context_, found_, cl_command_queue_properties{0})),
        units_(std::max(1U, found_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())) {}

  ~OpenClContext() override {
    queue_.finish();
    drop_scratch();
  }

  [[nodiscard]] unsigned units() const override { return units_; }
  void wait() override { check(queue_.finish(), "finish its work"); }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(queue_.enqueueCopyBuffer(buffer_of(from), buffer_of(to), 0, 0, bytes), "copy memory");
  }

  void sort(std::uint64_t* words, unsigned count) override {
    const unsigned tiles = divide_up(count, kernels::kRadixTile);
    places_.fit(*this, tiles * kernels::kRadixDigits);
    unsigned from = 0;
    for (int shift = 32; shift < 64; shift += kernels::kRadixBits, from = count - from) {
      run(kernels::count_digits, tiles, words, from, count, shift, places_);
      scan(places_.data(), tiles * kernels::kRadixDigits);
      run(kernels::place_by_digit, tiles, words, from, count, shift, places_.data());
    }
  }

  void fill_foreign(float* memory, std::size_t count, const std::function<void(float*)>& queue) override {
    const std::size_t bytes = count * sizeof(float);
    if (bytes > pinned_bytes_) {
      pinned_ = make<cl::Buffer>("allocate memory", context_, cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr);
      pinned_bytes_ = bytes;
    }
    queue(reinterpret_cast<float*>(pinned_()));
    cl_int status = CL_SUCCESS;
    void* mapped = queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ, 0, bytes, nullptr, nullptr, &status);
    check(status, "finish its work");
    std::memcpy(memory, mapped, bytes);
    check(queue_.enqueueUnmapMemObject(pinned_, mapped), "finish its work");
  }

 private:
  void* allocate(std::size_t bytes) override {
    auto buffer = make<cl::Buffer>("allocate memory", context_, cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
    return std::exchange(buffer(), nullptr);
  }

  void release(void* memory) noexcept override { clReleaseMemObject(static_cast<cl_mem>(memory)); }

  void write(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
    check(queue_.enqueueWriteBuffer(buffer_of(to), CL_TRUE, offset, bytes, from), "copy memory");
  }

  void read(void* to, const void* from, std::size_t offset, std::size_t bytes) override {
    check(queue_.enqueueReadBuffer(buffer_of(from), CL_TRUE, offset, bytes, to), "finish its work");
  }

  const cl::Program& program_for(const KernelCode& code) {
    const char* text = code.program->text;
    if (builds_one_by_one(found_, device()))
      return programs_[code.name] = build_program(context_, found_, device(), with_one_kernel(text, code.name));
    if (const auto built = programs_.find(text); built != programs_.end()) return built->second;
    return programs_[text] = build_program(context_, found_, device(), text);
  }

  void launch(const Launch& launch) override {
    constexpr std::size_t kUsualGroup = 64;
    const KernelCode& code = launch.code;
    cl::Kernel& kernel = kernels_[&code];
    if (kernel() == nullptr) kernel = make<cl::Kernel>("find a kernel", program_for(code), code.name);
    for (cl_uint i = 0; i < launch.places.size(); ++i) {
      check(kernel.setArg(i, launch.sizes[i], launch.places[i]), "set a kernel's argument");
    }
    const std::size_t group = code.group > 0 ? code.group : kUsualGroup;
    const std::size_t groups = code.group > 0 ? launch.items.count : divide_up<std::size_t>(launch.items.count, group);
    check(queue_.enqueueNDRangeKernel(kernel, cl::NullRange, groups * group, group), "launch a kernel");
  }

  void end_slice() override {
    const cl::Event before = std::exchange(slice_end_, {});
    check(queue_.enqueueMarkerWithWaitList(nullptr, &slice_end_), "mark its work");
    check(queue_.flush(), "start its work");
    if (before() != nullptr) check(before.wait(), "finish its work");
  }

  cl::Device found_;
  cl::Context context_;
  cl::CommandQueue queue_;
  unsigned units_;
  std::map<const char*, cl::Program> programs_;
  std::map<const KernelCode*, cl::Kernel> kernels_;
  cl::Event slice_end_;
  cl::Buffer pinned_;
  std::size_t pinned_bytes_ = 0;
  Array<unsigned> places_;
};

}  // namespace

std::unique_ptr<Context> make_context(const Device& device) { return std::make_unique<OpenClContext>(device); }

}  // namespace virial::opencl
