#include "common/os/headless_gl.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace virial::os {
namespace {

template <class Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

/// The wanted one first; then NVIDIA's, since only they can share buffers with CUDA; software last.
std::vector<EGLDeviceEXT> ranked_devices(int cuda_device, const std::string& pci_slot, unsigned turn) {
  const auto query_devices = extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto query_string = extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  if (query_devices != nullptr) query_devices(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(count);
  const auto is_wanted = [&](EGLDeviceEXT device) {
    const auto query_number = extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
    if (EGLAttrib number = 0; cuda_device >= 0 && query_number(device, EGL_CUDA_DEVICE_NV, &number) == EGL_TRUE)
      return number == cuda_device;
    const char* file = query_string(device, EGL_DRM_DEVICE_FILE_EXT);
    if (file == nullptr || pci_slot.empty()) return false;
    std::error_code unknown;
    const std::filesystem::path card = "/sys/class/drm" / std::filesystem::path(file).filename() / "device";
    return canonical(card, unknown).filename().string().starts_with(pci_slot);
  };
  const auto rank = [&](EGLDeviceEXT device) {
    if (is_wanted(device)) return -1;
    const char* text = query_string(device, EGL_EXTENSIONS);
    const std::string_view extensions = text != nullptr ? text : "";
    if (extensions.find("EGL_NV_device_cuda") != std::string_view::npos) return 0;
    return extensions.find("EGL_MESA_device_software") == std::string_view::npos ? 1 : 2;
  };
  std::ranges::stable_sort(devices, {}, rank);
  if (devices.empty()) return devices;
  const auto best = std::ranges::count(devices, rank(devices[0]), rank);
  std::rotate(devices.begin(), devices.begin() + turn % best, devices.begin() + best);
  return devices;
}

/// Which destroys its context.
void terminate_display(void* display) {
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display);
}

bool make_context_on(EGLDisplay display) {
  if (eglInitialize(display, nullptr, nullptr) != EGL_TRUE || eglBindAPI(EGL_OPENGL_API) != EGL_TRUE) return false;
  constexpr std::array<EGLint, 7> kVersion{
      EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
  return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
}

}  // namespace

std::shared_ptr<void> open_headless_gl(int cuda_device, const std::string& pci_slot, unsigned turn) {
  for (EGLDeviceEXT device : ranked_devices(cuda_device, pci_slot, turn)) {
    std::shared_ptr<void> display(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr), terminate_display);
    if (make_context_on(display.get())) return display;
  }
  throw std::runtime_error("no EGL device offers OpenGL 4.3; install the GPU's driver, or Mesa (libegl-mesa0)");
}

}  // namespace virial::os
