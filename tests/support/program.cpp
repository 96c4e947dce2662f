#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "render/film/readback.hpp"

namespace virial::test {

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

bool has_program(const std::string& name) { return run_program({"sh", "-c", "command -v \"$0\"", name}).status == 0; }

std::string python_path() {
  const char* conda = std::getenv("CONDA_PREFIX");
  return std::string(conda != nullptr ? conda : "/usr") + "/bin/python3";
}

bool python_has(const std::string& modules) {
  return run_program({"env", python_path(), "-c", "import " + modules}).status == 0;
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
  return (std::filesystem::path(folder) / name).string();
}

}  // namespace virial::test
