// The program as Windows starts and ends it.

#include "tests/support/windows/started.hpp"

#include <gmock/gmock.h>

#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

template <class Condition>
auto wait_for(const Condition& condition) {
  for (int tries = 0; tries < 6000; ++tries, Sleep(10)) {
    if (const auto found = condition()) return found;
  }
  throw std::runtime_error("the condition never held");
}

HWND window_of(const Process& process, const char* kind) {
  return wait_for([&] {
    HWND window = nullptr;
    for (DWORD owner = 0; owner != GetProcessId(process.get()); GetWindowThreadProcessId(window, &owner)) {
      window = FindWindowExA(nullptr, window, kind, nullptr);
      if (window == nullptr) break;
    }
    return window;
  });
}

class EndlessRun : public testing::Test {
 protected:
  void SetUp() override {
    wait_for([&] { return std::ranges::count(read_file(folder / "log.csv"), '\n') > 3; });
  }

  /// On a new thread in the process, as the console does it. Returns when the program has answered.
  void send(std::uintptr_t event) const {
    const auto routine = reinterpret_cast<LPTHREAD_START_ROUTINE>(
        reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine")));
    const os::Handle thread(
        CreateRemoteThread(process.get(), nullptr, 0, routine, std::bit_cast<void*>(event), 0, nullptr));
    ASSERT_TRUE(thread);
    WaitForSingleObject(thread.get(), INFINITE);
  }

  void expect_it_saved() const {
    status_of(process);
    const BodyFile file = read_body_file(folder / "end_last_good.hdf5");
    EXPECT_EQ(file.bodies.size(), 20'000);
    EXPECT_GT(file.bodies.time, 0);
  }

  const TemporaryFolder folder;
  const Process process = start({"virial.exe", "run", "plummer", "--bodies", "20k", "--device", "cpu", "--until", "1e5",
                                 "--log", folder / "log.csv", "--log-every", "0.01", "-o", folder / "end.hdf5"},
                                folder / "out", folder / "err");
};

TEST_F(EndlessRun, IsSavedAtCtrlC) {
  send(CTRL_C_EVENT);
  expect_it_saved();
}

TEST_F(EndlessRun, IsSavedBeforeItsConsoleCloses) {
  send(CTRL_CLOSE_EVENT);
  TerminateProcess(process.get(), 1);
  expect_it_saved();
}

TEST_F(EndlessRun, IsSavedBeforeTheUserIsLoggedOff) {
  HWND window = window_of(process, "VirialListener");
  EXPECT_EQ(SendMessageA(window, WM_QUERYENDSESSION, 0, ENDSESSION_LOGOFF), TRUE);
  SendMessageA(window, WM_ENDSESSION, TRUE, ENDSESSION_LOGOFF);
  TerminateProcess(process.get(), 1);
  expect_it_saved();
}

/// Which it then closes.
std::string text_of_message_box(const Process& process) {
  HWND box = window_of(process, "#32770");
  wait_for([&] { return IsWindowVisible(box) != 0; });
  std::string text(1000, '\0');
  text.resize(SendDlgItemMessageA(box, 0xffff, WM_GETTEXT, text.size(), reinterpret_cast<LPARAM>(text.data())));
  PostMessageA(box, WM_CLOSE, 0, 0);
  return text;
}

TEST(DoubleClick, OnABadFileSaysWhyInAMessageBox) {
  const TemporaryFolder folder;
  const Process process = start({"virial.exe", folder.write("naïve 星.toml", "bodies = [")});
  EXPECT_THAT(text_of_message_box(process), HasSubstr("naïve 星.toml"));
  EXPECT_EQ(status_of(process), 1);
}

TEST(Terminal, WaitsForTheProgramAndGetsItsWordsAndStatus) {
  const TemporaryFolder folder;
  EXPECT_EQ(status_of(start({"virial.com", "run", "--no-such-flag"}, folder / "out", folder / "err")), 2);
  EXPECT_EQ(status_of(start({"virial.com", "info", R"(no "such" filé\)"}, folder / "out", folder / "err")), 1);
  EXPECT_THAT(read_file(folder / "err"), HasSubstr(R"(no "such" filé\)"));
  EXPECT_EQ(status_of(start({"virial.com", "--version"}, folder / "out", folder / "err")), 0);
  EXPECT_THAT(read_file(folder / "out"), testing::AllOf(testing::StartsWith("virial "), testing::Not(HasSubstr("\r"))));
}

}  // namespace
}  // namespace virial::test
