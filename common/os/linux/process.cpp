#include "common/os/process.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <regex>

namespace virial::os {

void prepare_program() {
  // A file that outgrows its limit is then a failed write like any other.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Under `ulimit -v`, malloc must not set 64 MB aside for each thread.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

unsigned process_id() { return getpid(); }

bool is_running(unsigned process) {
  return static_cast<pid_t>(process) > 0 && kill(static_cast<pid_t>(process), 0) == 0;
}

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

void set_default_variable(const char* name, const char* value) { setenv(name, value, 0); }

bool is_on_terminal() { return isatty(STDERR_FILENO) == 1; }

bool is_heard() { return true; }  // a desktop keeps it in its journal

void alert(const std::string& /*message*/) {}

std::string quoted_for_shell(const std::string& word) {
  if (std::regex_match(word, std::regex(R"([\w./+-]+)"))) return word;
  return fmt::format("'{}'", std::regex_replace(word, std::regex("'"), R"('\'')"));
}

}  // namespace virial::os
