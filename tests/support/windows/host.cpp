#include "tests/support/host.hpp"

#include "tests/support/windows/started.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <regex>

#include "tests/support/files.hpp"

namespace virial::test {
namespace {

[[maybe_unused]] const bool kIsPrepared = (_set_fmode(_O_BINARY), true);  // binary files, as in the program

/// Wine's drive Z: is the root.
std::string for_host(std::string word) {
  const std::size_t drive = word.find("Z:");
  if (drive == std::string::npos || word.find('\n') != std::string::npos) return word;
  std::replace(word.begin() + static_cast<std::ptrdiff_t>(drive), word.end(), '\\', '/');
  return word.erase(drive, 2);
}

std::string quoted(const std::string& word) {
  return "'" + std::regex_replace(for_host(word), std::regex("'"), R"('\'')") + "'";
}

}  // namespace

// Wine starts the machine's programs, but cannot wait for them.
Outcome run_program(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  std::string script = "unset WINELOADERNOEXEC WINEPRELOADRESERVE;";
  for (const std::string& word : command) script += " " + quoted(word);
  script += fmt::format(" </dev/null >{0}/out 2>{0}/err; echo $? >{0}/ended; mv {0}/ended {0}/status\n",
                        quoted(folder.path().string()));
  std::string line = os::command_line_of({"sh", for_host(folder.write("script", script))});
  STARTUPINFOA streams{.cb = sizeof(streams)};
  PROCESS_INFORMATION started{};
  if (CreateProcessA(R"(Z:\bin\sh)", line.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr, &streams, &started) ==
      0)
    throw std::system_error(os::last_error(), "cannot start " + command[0]);
  while (!std::filesystem::exists(folder / "status")) Sleep(2);
  return {std::stoi(read_file(folder / "status")), read_file(folder / "out"), read_file(folder / "err")};
}

std::string virial_path() { return for_host(os::program_path().replace_filename("under-wine").string()); }

Outcome run_virial(std::vector<std::string> arguments) {
  const TemporaryFolder folder;
  arguments.insert(arguments.begin(), "virial.exe");
  const int status = status_of(start(arguments, folder / "out", folder / "err"));
  return {status, read_file(folder / "out"), read_file(folder / "err")};
}

std::filesystem::path scratch_folder() { return R"(Z:\tmp)"; }

std::size_t heap_in_use() {
  std::size_t bytes = 0;
  HeapLock(GetProcessHeap());
  for (PROCESS_HEAP_ENTRY entry{}; HeapWalk(GetProcessHeap(), &entry) != 0;)
    bytes += (entry.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0 ? entry.cbData : 0;
  HeapUnlock(GetProcessHeap());
  return bytes;
}

std::shared_ptr<void> lock_file(const std::filesystem::path& path) {
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr);
  LockFile(file, 0, 0, MAXDWORD, MAXDWORD / 2);
  return {file, CloseHandle};
}

}  // namespace virial::test
