#include "common/os/child.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sstream>
#include <utility>

#include "common/owner.hpp"

namespace virial::os {

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* given = std::getenv("PATH");
  std::istringstream folders(given != nullptr ? given : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    if (access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  return std::nullopt;
}

std::string how_to_install_ffmpeg() { return "install it"; }

struct Child::State {
  pid_t process = 0;
  int input = -1;
  int status = 0;
  Owner<std::FILE, std::fclose> output{fdopen(memfd_create("output", MFD_CLOEXEC), "r+")};
};

Child::Child(const std::filesystem::path& program, std::vector<std::string> arguments)
    : state_(std::make_unique<State>()) {
  arguments.insert(arguments.begin(), program.filename());
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });

  // Unlike a pipe, a socket can be written without the SIGPIPE that a dead reader would raise.
  std::array<int, 2> ends{};
  if (!state_->output || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, fileno(state_->output.get()), stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t held_back;
  sigfillset(&held_back);
  posix_spawnattr_setsigmask(&attributes, &held_back);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawn(&state_->process, program.c_str(), &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  state_->input = ends[0];
  if (failure == 0) return;
  close(ends[0]);
  throw std::system_error(failure, std::generic_category());
}

Child::~Child() { wait(); }

bool Child::write(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(state_->input, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
  return true;
}

std::string Child::wait() {
  int& status = state_->status;
  if (state_->input >= 0) {
    close(std::exchange(state_->input, -1));
    while (waitpid(state_->process, &status, 0) < 0 && errno == EINTR) {
    }
  }
  if (WIFSIGNALED(status)) return fmt::format("was killed ({})", strsignal(WTERMSIG(status)));
  return status != 0 ? "failed" : "";
}

std::string Child::output(std::size_t most) const {
  std::string text(most, '\0');
  text.resize(std::max<ssize_t>(0, pread(fileno(state_->output.get()), text.data(), most, 0)));
  return text;
}

}  // namespace virial::os
