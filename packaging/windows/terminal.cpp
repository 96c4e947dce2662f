// virial.com, which a shell finds before virial.exe. A shell does not wait for a program with windows, so this does.

#include <windows.h>

#include <cstdio>
#include <cwchar>

int main() {
  static wchar_t path[UNICODE_STRING_MAX_CHARS];
  const DWORD length = GetModuleFileNameW(nullptr, path, UNICODE_STRING_MAX_CHARS);
  std::wmemcpy(path + length - 3, L"exe", 3);

  // The program hears these events itself. Once this one has ended, the console closes.
  SetConsoleCtrlHandler(
      [](DWORD event) -> BOOL {
        if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
        return TRUE;
      },
      TRUE);

  STARTUPINFOW streams{.cb = sizeof(streams),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION started{};
  if (CreateProcessW(path, GetCommandLineW(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &streams, &started) == 0) {
    static_cast<void>(std::fputs("virial: cannot start virial.exe, which must be in the same folder\n", stderr));
    return 1;
  }
  DWORD status = 1;
  WaitForSingleObject(started.hProcess, INFINITE);
  GetExitCodeProcess(started.hProcess, &status);
  return static_cast<int>(status);
}
