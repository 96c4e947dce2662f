#include "common/os/child.hpp"

#include "common/os/windows/win32.hpp"

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "common/os/process.hpp"
#include "common/os/windows/command_line.hpp"

namespace virial::os {
namespace {

Handle open_scratch_file(SECURITY_ATTRIBUTES* attributes) {
  std::array<wchar_t, MAX_PATH> name{};
  GetTempFileNameW(std::filesystem::temp_directory_path().c_str(), L"vir", 0, name.data());
  HANDLE file = CreateFileW(name.data(), GENERIC_READ | GENERIC_WRITE, 0, attributes, CREATE_ALWAYS,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (file == INVALID_HANDLE_VALUE) throw std::system_error(last_error());
  return Handle(file);
}

}  // namespace

// Unlike the system's own search, never in the current folder, which may hold a stranger's files.
std::optional<std::filesystem::path> find_program(const std::string& name) {
  const wchar_t* given = _wgetenv(L"PATH");
  std::wstring list = program_path().parent_path().wstring() + L';' + (given != nullptr ? given : L"");
  std::erase(list, L'"');
  std::wistringstream folders(list);
  for (std::wstring folder; std::getline(folders, folder, L';');) {
    const std::filesystem::path file = std::filesystem::path(folder) / (name + ".exe");
    if (std::error_code missing; file.is_absolute() && is_regular_file(file, missing)) return file;
  }
  return std::nullopt;
}

std::string how_to_install_ffmpeg() { return "run 'winget install ffmpeg', put ffmpeg.exe beside virial.exe"; }

struct Child::State {
  Handle process;
  Handle input;
  Handle output;
};

Child::Child(const std::filesystem::path& program, std::vector<std::string> arguments)
    : state_(std::make_unique<State>()) {
  constexpr DWORD kPipeBytes = 1 << 20;
  SECURITY_ATTRIBUTES inherited{sizeof(inherited), nullptr, TRUE};
  state_->output = open_scratch_file(&inherited);
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  if (CreatePipe(&reader, &writer, &inherited, kPipeBytes) == 0) throw std::system_error(last_error());
  const Handle its_end(reader);
  state_->input.reset(writer);

  // It inherits these alone. With the end of another's pipe, it would keep that one waiting.
  std::array handles{reader, state_->output.get()};
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<char> memory(bytes);
  const Owner<_PROC_THREAD_ATTRIBUTE_LIST, DeleteProcThreadAttributeList> list(
      reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory.data()));
  InitializeProcThreadAttributeList(list.get(), 1, 0, &bytes);
  UpdateProcThreadAttribute(list.get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.data(), sizeof(handles), nullptr,
                            nullptr);
  STARTUPINFOEXW start{{.cb = sizeof(start),
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = handles[0],
                        .hStdOutput = handles[1],
                        .hStdError = handles[1]},
                       list.get()};

  arguments.insert(arguments.begin(), program.string());
  std::wstring line = wide(command_line_of(arguments));
  PROCESS_INFORMATION started{};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                     CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr,
                     &start.StartupInfo, &started) == 0)
    throw std::system_error(last_error());
  CloseHandle(started.hThread);
  state_->process.reset(started.hProcess);
}

Child::~Child() { wait(); }

bool Child::write(std::span<const std::uint8_t> bytes) {
  for (DWORD written = 0; !bytes.empty(); bytes = bytes.subspan(written)) {
    if (WriteFile(state_->input.get(), bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 30), &written, nullptr) ==
        0)
      return false;
  }
  return true;
}

std::string Child::wait() {
  state_->input.reset();
  WaitForSingleObject(state_->process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(state_->process.get(), &status);
  const bool is_fault = status >> 28 == 0xc;
  return is_fault ? fmt::format("was killed (status {:#x})", status) : status != 0 ? "failed" : "";
}

std::string Child::output(std::size_t most) const {
  std::string text(most, '\0');
  OVERLAPPED from_start{};
  DWORD count = 0;
  ReadFile(state_->output.get(), text.data(), most, &count, &from_start);
  text.resize(count);
  return text;
}

}  // namespace virial::os
