#include "common/os/headless_gl.hpp"

#include "common/os/windows/win32.hpp"

#include <GL/gl.h>
#include <GL/wglext.h>

#include <array>
#include <stdexcept>

namespace virial::os {
namespace {

/// Windows has no context without a window, but that need never be shown.
struct HiddenWindow {
  Owner<HWND__, DestroyWindow> window;
  Owner<HGLRC__, wglDeleteContext> context;
};

}  // namespace

std::shared_ptr<void> open_headless_gl(int /*cuda_device*/, const std::string& /*pci_slot*/, unsigned /*turn*/) {
  const WNDCLASSW kind{.style = CS_OWNDC, .lpfnWndProc = DefWindowProcW, .lpszClassName = L"VirialHidden"};
  RegisterClassW(&kind);
  auto hidden = std::make_shared<HiddenWindow>();
  hidden->window.reset(
      CreateWindowExW(0, kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, nullptr, nullptr));
  HDC surface = GetDC(hidden->window.get());
  const PIXELFORMATDESCRIPTOR format{.nSize = sizeof(format),
                                     .nVersion = 1,
                                     .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                     .cColorBits = 24};
  SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);

  // Only an old kind of context tells how to make a new one.
  const Owner<HGLRC__, wglDeleteContext> old(wglCreateContext(surface));
  wglMakeCurrent(surface, old.get());
  const auto create = reinterpret_cast<PFNWGLCREATECONTEXTATTRIBSARBPROC>(
      reinterpret_cast<void*>(wglGetProcAddress("wglCreateContextAttribsARB")));
  constexpr std::array kVersion{
      WGL_CONTEXT_MAJOR_VERSION_ARB,    4, WGL_CONTEXT_MINOR_VERSION_ARB, 3, WGL_CONTEXT_PROFILE_MASK_ARB,
      WGL_CONTEXT_CORE_PROFILE_BIT_ARB, 0};
  if (create != nullptr) hidden->context.reset(create(surface, nullptr, kVersion.data()));
  if (!hidden->context || wglMakeCurrent(surface, hidden->context.get()) == 0)
    throw std::runtime_error("no GPU here offers OpenGL 4.3; install the graphics driver of the GPU's maker");
  return hidden;
}

}  // namespace virial::os
