#include "tests/support/program.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "render/film/readback.hpp"

namespace virial::test {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "virial-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

render::Image read_png(const std::filesystem::path& path) { return render::decode_png(read_file(path)); }

render::Image read_picture(const render::Picture& picture) {
  render::Readback readback;
  readback.start(picture);
  const render::HostPicture frame = readback.take();
  render::Image image{frame.format.size};
  std::vector<std::uint8_t> scratch(frame.format.row_bytes());
  for (int y = 0; y < image.size.y; ++y) {
    const auto* row = reinterpret_cast<const glm::u8vec4*>(frame.row(y, scratch.data()));
    image.pixels.insert(image.pixels.end(), row, row + image.size.x);
  }
  return image;
}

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

bool has_program(const std::string& name) { return run_program({"sh", "-c", "command -v \"$0\"", name}).status == 0; }

std::string python_path() {
  const char* conda = std::getenv("CONDA_PREFIX");
  return std::string(conda != nullptr ? conda : "/usr") + "/bin/python3";
}

std::string virial_path() { return std::filesystem::read_symlink("/proc/self/exe").replace_filename("virial"); }

Outcome run_virial(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "XDG_RUNTIME_DIR", virial_path()});
  return run_program(arguments);
}

nlohmann::json report_of(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = run_virial(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

void expect_failure(const std::vector<std::string>& arguments, int status, const std::string& message) {
  const Outcome outcome = run_virial(arguments);
  EXPECT_EQ(outcome.status, status) << testing::PrintToString(arguments);
  EXPECT_THAT(outcome.err, testing::HasSubstr(message));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  EXPECT_EQ(outcome.out, "");
}

std::optional<std::string> real_input(const std::string& name) {
  const char* folder = std::getenv("VIRIAL_TEST_DATA");
  if (folder == nullptr) return std::nullopt;
  return std::filesystem::path(folder) / name;
}

}  // namespace virial::test
