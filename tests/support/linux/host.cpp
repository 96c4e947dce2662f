#include "tests/support/host.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/os/process.hpp"
#include "tests/support/files.hpp"

namespace virial::test {

Outcome run_program(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  const std::string out = folder / "out";
  const std::string err = folder / "err";
  std::vector<std::string> words = command;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

std::string virial_path() { return os::program_path().replace_filename("virial"); }

Outcome run_virial(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "XDG_RUNTIME_DIR", virial_path()});
  return run_program(arguments);
}

std::filesystem::path scratch_folder() { return std::filesystem::temp_directory_path(); }

std::size_t heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return heap.uordblks + heap.hblkhd;
}

std::shared_ptr<void> lock_file(const std::filesystem::path& path) {
  const std::shared_ptr<std::FILE> file(std::fopen(path.c_str(), "r+e"), std::fclose);
  if (flock(fileno(file.get()), LOCK_EX) != 0) throw std::system_error(errno, std::generic_category(), "flock");
  return file;
}

}  // namespace virial::test
