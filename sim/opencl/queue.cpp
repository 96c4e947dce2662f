#include "sim/opencl/queue.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "sim/core/errors.hpp"

namespace virial::opencl {
namespace {

std::string_view source_of(std::string_view file_name) {
  static const std::map<std::string_view, std::string_view> kSources{
#include "kernels.inc"
  };
  return kSources.at(file_name);
}

cl_device_id find(const Device& device) {
  const std::vector<cl_device_id> devices = all_devices();
  if (std::cmp_greater_equal(device.index, devices.size())) throw DeviceFailure(fmt::format("{} is gone", device.id));
  return devices[device.index];
}

}  // namespace

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE) {
    throw DeviceFailure("out of OpenCL device memory; try fewer bodies");
  }
  throw DeviceFailure(fmt::format("OpenCL failed to {} (error {})", action, status));
}

std::vector<cl_device_id> all_devices() {
  constexpr cl_uint kMost = 64;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(kMost, platforms.data(), &platform_count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices;
  for (cl_uint i = 0; i < std::min(platform_count, kMost); ++i) {
    std::array<cl_device_id, kMost> found{};
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms.at(i), CL_DEVICE_TYPE_ALL, kMost, found.data(), &count) != CL_SUCCESS) continue;
    devices.insert(devices.end(), found.begin(), found.begin() + std::min(count, kMost));
  }
  return devices;
}

Kernel make_kernel(const Program& program, const char* name) {
  cl_int status = CL_SUCCESS;
  Kernel kernel(clCreateKernel(program.get(), name, &status));
  check(status, "find a kernel");
  return kernel;
}

Queue::Queue(const Device& device) : device_(device), id_(find(device)) {
  cl_int status = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status));
  check(status, "open the device");
  queue_.reset(clCreateCommandQueue(context_.get(), id_, 0, &status));
  check(status, "make a queue");
}

Queue::~Queue() { clFinish(queue_.get()); }

unsigned Queue::compute_units() const { return std::max(1U, device_value<cl_uint>(id_, CL_DEVICE_MAX_COMPUTE_UNITS)); }

unsigned Queue::group_size() const {
  return std::bit_floor(std::clamp<std::size_t>(device_value<std::size_t>(id_, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1, 128));
}

Program Queue::build(std::initializer_list<const char*> files, Precision real, const std::string& options) const {
  std::string source = fmt::format("{}{}", source_of("prelude.cl"), source_of("wide.cl"));
  for (const char* file : files) source += source_of(file);
  const bool single = real == Precision::float32;
  const std::string all_options =
      fmt::format("-cl-std=CL1.2 -w -cl-denorms-are-zero -DReal={0} -DReal4={0}4 -DGROUP={1} {2} {3} {4}",
                  single ? "float" : "double", group_size(), device_.has_float64 ? "-DHAS_FLOAT64" : "",
                  device_.is_gpu && single ? "-DNATIVE_ROOT" : "", options);
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Program program(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
  check(status, "load its kernels");
  if (clBuildProgram(program.get(), 1, &id_, all_options.c_str(), nullptr, nullptr) == CL_SUCCESS) return program;

  std::size_t size = 0;
  clGetProgramBuildInfo(program.get(), id_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::vector<char> log(size + 1);
  clGetProgramBuildInfo(program.get(), id_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw DeviceFailure(fmt::format("{} cannot compile its kernels: {:.1500}", device_.id, log.data()));
}

Buffer Queue::allocate(std::size_t bytes, bool pinned) const {
  cl_int status = CL_SUCCESS;
  Buffer buffer{.bytes = bytes};
  buffer.memory.reset(clCreateBuffer(context_.get(), CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0), bytes,
                                     nullptr, &status));
  check(status, "allocate memory");
  return buffer;
}

void Queue::fit(Buffer& buffer, std::size_t bytes) const {
  if (bytes <= buffer.bytes) return;
  buffer = {};
  buffer = allocate(bytes + bytes / 16);
}

void Queue::write(const Buffer& to, const void* from, std::size_t bytes) const {
  check(clEnqueueWriteBuffer(queue_.get(), to.memory.get(), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
        "copy memory");
}

void Queue::read(const Buffer& from, void* to, std::size_t bytes) const {
  check(clEnqueueReadBuffer(queue_.get(), from.memory.get(), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr),
        "finish its work");
}

std::shared_ptr<const void> Queue::fetch(const Buffer& from, const Buffer& pinned, std::size_t bytes) const {
  cl_int status = CL_SUCCESS;
  cl_mem memory = pinned.memory.get();
  if (&from != &pinned) {
    check(clEnqueueCopyBuffer(queue_.get(), from.memory.get(), memory, 0, 0, bytes, 0, nullptr, nullptr),
          "copy memory");
  }
  void* mapped = clEnqueueMapBuffer(queue_.get(), memory, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, &status);
  check(status, "finish its work");
  return {mapped, [queue = queue_.get(), memory](void* place) {
            clEnqueueUnmapMemObject(queue, memory, place, 0, nullptr, nullptr);
          }};
}

void Queue::set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer) {
  const std::array handle{buffer.memory.get()};
  set_argument(kernel, index, handle);
}

void Queue::end_slice(const std::stop_token& stop) {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &marker), "mark its work");
  const auto before = std::exchange(slice_end_, decltype(slice_end_)(marker));
  check(clFlush(queue_.get()), "start its work");
  if (cl_event event = before.get()) check(clWaitForEvents(1, &event), "finish its work");
  throw_if_stopped(stop);
}

void Queue::end_phase(const FieldRequest& request, std::string_view name) const {
  if (request.profile == nullptr) return;
  check(clFinish(queue_.get()), "finish its work");
  request.end_phase(name);
}

}  // namespace virial::opencl
