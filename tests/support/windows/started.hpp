#pragma once

#include "common/os/windows/win32.hpp"

#include "common/os/process.hpp"
#include "common/os/windows/command_line.hpp"

namespace virial::test {

inline void end_process(HANDLE process) {
  TerminateProcess(process, 1);
  CloseHandle(process);
}

/// It does not outlive a test that has failed.
using Process = Owner<void, end_process>;

/// Starts a program that lies beside the tests. Its streams go to these files, or else nowhere, as after a double
/// click.
inline Process start(std::vector<std::string> words, const std::string& out = {}, const std::string& err = {}) {
  words[0] = os::program_path().replace_filename(words[0]).string();
  SECURITY_ATTRIBUTES inherited{sizeof(inherited), nullptr, TRUE};
  const auto open = [&](const std::string& path) {
    return os::Handle(path.empty() ? nullptr
                                   : CreateFileA(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                                 &inherited, CREATE_ALWAYS, 0, nullptr));
  };
  const os::Handle output = open(out);
  const os::Handle errors = open(err);
  STARTUPINFOA streams{
      .cb = sizeof(streams), .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output.get(), .hStdError = errors.get()};
  PROCESS_INFORMATION started{};
  if (CreateProcessA(words[0].c_str(), os::command_line_of(words).data(), nullptr, nullptr, TRUE, DETACHED_PROCESS,
                     nullptr, nullptr, &streams, &started) == 0)
    throw std::system_error(os::last_error(), words[0]);
  CloseHandle(started.hThread);
  return Process(started.hProcess);
}

inline int status_of(const Process& process) {
  DWORD status = 0;
  WaitForSingleObject(process.get(), INFINITE);
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

}  // namespace virial::test
