#include "render/film/ffmpeg.hpp"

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
#include <stdexcept>
#include <utility>

namespace virial::render {

Ffmpeg::Ffmpeg(std::vector<std::string> arguments)
    : messages_(fdopen(memfd_create("ffmpeg", MFD_CLOEXEC), "r+"), std::fclose) {
  arguments.insert(arguments.begin(), {"ffmpeg", "-hide_banner", "-nostdin", "-loglevel", "error", "-xerror", "-y"});
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });

  // Unlike a pipe, a socket can be written without the SIGPIPE that a dead reader would raise.
  std::array<int, 2> ends{};
  if (!messages_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::runtime_error(fmt::format("cannot start ffmpeg: {}", std::strerror(errno)));
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, fileno(messages_.get()), stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t held_back;
  sigfillset(&held_back);
  posix_spawnattr_setsigmask(&attributes, &held_back);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&process_, "ffmpeg", &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  input_ = ends[0];
  if (failure == 0) return;
  close(input_);
  throw std::runtime_error(fmt::format(
      "video needs the ffmpeg program, which cannot be started ({}); install it, or record PNG frames to a folder",
      std::strerror(failure)));
}

Ffmpeg::~Ffmpeg() { wait(); }

void Ffmpeg::write(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail(wait());
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
}

void Ffmpeg::finish() {
  const int status = wait();
  // Some versions exit with 0 after they could not write the file's end.
  if (status != 0 || lseek(fileno(messages_.get()), 0, SEEK_END) > 0) fail(status);
}

int Ffmpeg::wait() {
  int status = 0;
  if (process_ == 0) return status;
  close(std::exchange(input_, -1));
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

void Ffmpeg::fail(int status) {
  std::string said(400, '\0');
  said.resize(std::max<ssize_t>(0, pread(fileno(messages_.get()), said.data(), said.size(), 0)));
  said.erase(said.find_last_not_of(" \n") + 1);
  std::ranges::replace(said, '\n', ' ');
  const std::string ending =
      WIFSIGNALED(status) ? fmt::format("was killed ({})", strsignal(WTERMSIG(status))) : "failed";
  throw std::runtime_error(fmt::format("ffmpeg {}: {}", ending, said.empty() ? "it gave no reason" : said));
}

}  // namespace virial::render
