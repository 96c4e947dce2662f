#include "common/os/process.hpp"

#include "common/os/windows/win32.hpp"

#include <fcntl.h>
#include <io.h>
#include <mmsystem.h>

#include <cstdio>
#include <cstdlib>

namespace virial::os {
namespace {

bool leads_somewhere(DWORD stream) { return GetFileType(GetStdHandle(stream)) != FILE_TYPE_UNKNOWN; }

// A program with windows has no console until it asks for its parent's. Streams that were redirected stay so.
void join_console() {
  const bool had_output = leads_somewhere(STD_OUTPUT_HANDLE);
  const bool had_errors = leads_somewhere(STD_ERROR_HANDLE);
  const char* console = AttachConsole(ATTACH_PARENT_PROCESS) != 0 ? "CONOUT$" : "NUL";
  if (!had_output) static_cast<void>(std::freopen(console, "w", stdout));
  if (!had_errors) static_cast<void>(std::freopen(console, "w", stderr));
  static_cast<void>(std::setvbuf(stderr, nullptr, _IONBF, 0));
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);

  static const UINT kCodePage = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8) == 0) return;
  static_cast<void>(std::atexit([] { SetConsoleOutputCP(kCodePage); }));
  if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0)
    SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace

void prepare_program() {
  _set_fmode(_O_BINARY);
  join_console();
  timeBeginPeriod(1);                    // or a sleep lasts a whole frame
  SetErrorMode(SEM_FAILCRITICALERRORS);  // an empty drive is an error, and no dialog
}

unsigned process_id() { return GetCurrentProcessId(); }

bool is_running(unsigned process) {
  const Handle handle(OpenProcess(SYNCHRONIZE, FALSE, process));
  return handle && WaitForSingleObject(handle.get(), 0) == WAIT_TIMEOUT;
}

std::filesystem::path program_path() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path;
}

void set_default_variable(const char* name, const char* value) {
  if (std::getenv(name) == nullptr) _putenv_s(name, value);
}

bool is_on_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

bool is_heard() { return leads_somewhere(STD_ERROR_HANDLE); }

void alert(const std::string& message) {
  MessageBoxA(nullptr, message.c_str(), "Virial", MB_OK | MB_ICONERROR | MB_SETFOREGROUND);
}

std::string quoted_for_shell(const std::string& word) {
  return word.find_first_of(" &()^;,=!'") == std::string::npos ? word : '"' + word + '"';
}

}  // namespace virial::os
