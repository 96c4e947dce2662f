#include "common/os/interrupt.hpp"

#include "common/os/windows/win32.hpp"

#include <chrono>
#include <cstdlib>
#include <future>
#include <mutex>

namespace virial::os {
namespace {

/// The console's handler is given no argument, so what it needs is kept here.
class Requests {
 public:
  static Requests& of_process() {
    static auto* const kRequests = new Requests;  // a handler may outlive main()
    return *kRequests;
  }

  void listen(const std::stop_source& source, const std::stop_token& done) {
    const std::lock_guard lock(mutex_);
    source_ = source;
    done_ = done;
  }

  /// Returns the time since the first request.
  std::chrono::steady_clock::duration make() {
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (source_.request_stop()) first_ = now;
    return now - first_;
  }

  /// Windows ends the process as soon as it has an answer.
  void make_and_wait() {
    make();
    while (!is_done()) Sleep(10);
  }

 private:
  bool is_done() {
    const std::lock_guard lock(mutex_);
    return done_.stop_requested();
  }

  std::mutex mutex_;
  std::stop_source source_;
  std::stop_token done_;
  std::chrono::steady_clock::time_point first_;
};

// Only a window hears of the end of a session, and only one with a reason is waited for.
LRESULT CALLBACK hear_session(HWND window, UINT message, WPARAM ends, LPARAM details) {
  if (message == WM_QUERYENDSESSION) ShutdownBlockReasonCreate(window, L"Virial is saving its work");
  if (message == WM_CLOSE) return Requests::of_process().make(), 0;  // from taskkill
  if (message != WM_ENDSESSION) return DefWindowProcW(window, message, ends, details);
  if (ends != 0) Requests::of_process().make_and_wait();
  ShutdownBlockReasonDestroy(window);
  return 0;
}

}  // namespace

Interrupt::Interrupt() {
  static constexpr PHANDLER_ROUTINE kHearConsole = [](DWORD event) -> BOOL {
    constexpr int kInterrupted = 130;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
      Requests::of_process().make_and_wait();
    } else if (Requests::of_process().make() > kTimeToThink) {
      std::_Exit(kInterrupted);
    }
    return TRUE;
  };
  constexpr DWORD kFirstToEnd = 0x3ff;  // while ffmpeg still runs
  SetProcessShutdownParameters(kFirstToEnd, 0);

  std::promise<void> listening;
  const std::future<void> is_listening = listening.get_future();
  listener_ = std::jthread([this, listening = std::move(listening)](const std::stop_token& done) mutable {
    Requests::of_process().listen(source_, done);
    const WNDCLASSW kind{.lpfnWndProc = hear_session, .lpszClassName = L"VirialListener"};
    RegisterClassW(&kind);
    const Owner<HWND__, DestroyWindow> window(
        CreateWindowExW(0, kind.lpszClassName, L"Virial's run", 0, 0, 0, 0, 0, nullptr, nullptr, nullptr, nullptr));
    SetConsoleCtrlHandler(kHearConsole, TRUE);
    listening.set_value();
    while (!done.stop_requested()) {
      MsgWaitForMultipleObjects(0, nullptr, FALSE, 20, QS_ALLINPUT);
      for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE) != 0;) DispatchMessageW(&message);
    }
    SetConsoleCtrlHandler(kHearConsole, FALSE);
  });
  is_listening.wait();
}

}  // namespace virial::os
