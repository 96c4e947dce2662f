#include "sim/compute/opencl/programs.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "common/errors.hpp"
#include "common/os/files.hpp"
#include "common/output_file.hpp"

namespace virial::opencl {
namespace {

namespace fs = std::filesystem;

/// A driver may crash on a damaged binary, so each is kept after its hash.
std::string seal_of(std::string_view binary) { return fmt::format("{:016x}", std::hash<std::string_view>()(binary)); }

cl::Program::Binaries read_binary(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string kept = std::move(bytes).str();
  const std::string_view binary = std::string_view(kept).substr(std::min(kept.size(), seal_of("").size()));
  if (binary.empty() || !kept.starts_with(seal_of(binary))) return {};
  return {{binary.begin(), binary.end()}};
}

void keep_binary(const fs::path& path, const cl::Program& program) {
  const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (binaries.empty()) return;
  const std::string binary(binaries[0].begin(), binaries[0].end());
  try {
    create_directories(path.parent_path());
    OutputFile file(path);
    file.write(seal_of(binary) + binary);
    file.commit(false);
  } catch (const std::runtime_error&) {
    return;  // the next start builds it again
  }
}

bool is_of_mesa(const cl::Device& found) {
  return cl::Platform(found.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>() == "rusticl";
}

}  // namespace

bool builds_one_by_one(const cl::Device& found, const Device& device) { return device.is_gpu && !is_of_mesa(found); }

cl::Program build_program(const cl::Context& context, const cl::Device& found, const Device& device,
                          const std::string& text) {
  const cl::Platform platform(found.getInfo<CL_DEVICE_PLATFORM>());
  // Mesa links SPIR-V in quadratic time, which is minutes for kernels that have all their functions inlined.
  const bool is_mesa = is_of_mesa(found);
  const std::string options =
      fmt::format("-cl-std=CL1.2 -w -cl-denorms-are-zero {} {} {}", device.has_float64 ? "-DHAS_FLOAT64" : "",
                  device.is_gpu ? "-DIS_GPU" : "", is_mesa ? "-DLINKS_SLOWLY" : "");
  // PoCL keeps its own, and would have to compile every kernel to give one.
  const bool is_cached = (device.is_gpu || is_mesa) && !os::cache_folder().empty();
  const fs::path path =
      os::cache_folder() / (seal_of(text + options + found.getInfo<CL_DEVICE_NAME>() +
                                    found.getInfo<CL_DRIVER_VERSION>() + platform.getInfo<CL_PLATFORM_VERSION>()) +
                            ".opencl");
  const std::vector devices{found};
  if (const cl::Program::Binaries binaries = is_cached ? read_binary(path) : cl::Program::Binaries();
      !binaries.empty()) {
    cl::Program program(context, devices, binaries);
    if (program() != nullptr && program.build(devices, options.c_str()) == CL_SUCCESS) return program;
  }
  cl::Program program(context, text, false);
  if (program.build(devices, options.c_str()) != CL_SUCCESS) {
    throw DeviceFailure(fmt::format("{} cannot compile its kernels: {:.1500}", device.id,
                                    program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(found)));
  }
  if (is_cached) keep_binary(path, program);
  return program;
}

}  // namespace virial::opencl
