#include "common/os/files.hpp"

#include "common/os/windows/win32.hpp"

#include <io.h>
#include <shlwapi.h>

#include <array>
#include <cerrno>

namespace virial::os {
namespace {

std::filesystem::path own_folder(const wchar_t* variable) {
  const wchar_t* given = _wgetenv(variable);
  return given != nullptr && given[0] != 0 ? std::filesystem::path(given) / "Virial" : "";
}

}  // namespace

bool is_stream(const std::filesystem::path& path) {
  std::array<wchar_t, MAX_PATH> whole{};
  GetFullPathNameW(path.c_str(), whole.size(), whole.data(), nullptr);  // NUL is \\.\NUL
  return std::wstring_view(whole.data()).starts_with(LR"(\\.\)");
}

std::FILE* open_to_write(const std::filesystem::path& path, bool appends) {
  return _wfopen(path.c_str(), appends ? L"abN" : L"wbN");
}

bool reserve(std::FILE* file, std::uint64_t bytes) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
  auto* const handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));  // NOLINT(performance-no-int-to-ptr)
  if (SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof(end)) != 0) return true;
  errno = ENOSPC;
  return false;
}

bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

// Virus scanners and indexers hold a new file open for a moment.
std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to) {
  for (DWORD pause = 1; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0; pause *= 2) {
    const DWORD cause = GetLastError();
    if (pause > 1000 || (cause != ERROR_SHARING_VIOLATION && cause != ERROR_ACCESS_DENIED)) return last_error();
    Sleep(pause);
  }
  return {};
}

std::filesystem::path settings_folder() { return own_folder(L"APPDATA"); }

std::filesystem::path cache_folder() { return own_folder(L"LOCALAPPDATA"); }

std::vector<std::filesystem::path> roots() {
  std::vector<std::filesystem::path> drives;
  const DWORD present = GetLogicalDrives();
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    if ((present >> (letter - 'A') & 1) != 0) drives.emplace_back(std::string{letter, ':', '\\'});
  }
  return drives;
}

bool sorts_before(const std::string& a, const std::string& b) {
  return StrCmpLogicalW(wide(a).c_str(), wide(b).c_str()) < 0;
}

}  // namespace virial::os
