#include "render/film/ffmpeg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace virial::render {

std::string lack_of_ffmpeg() {
  if (os::find_program("ffmpeg")) return {};
  return fmt::format("video needs the ffmpeg program: {}, or record PNG frames to a folder",
                     os::how_to_install_ffmpeg());
}

Ffmpeg::Ffmpeg(std::vector<std::string> arguments) {
  const std::optional<std::filesystem::path> program = os::find_program("ffmpeg");
  if (!program) throw std::runtime_error(lack_of_ffmpeg());
  arguments.insert(arguments.begin(), {"-hide_banner", "-nostdin", "-loglevel", "error", "-xerror", "-y"});
  try {
    child_ = std::make_unique<os::Child>(*program, std::move(arguments));
  } catch (const std::system_error& failure) {
    throw std::runtime_error(fmt::format("cannot start {}: {}", program->string(), failure.what()));
  }
}

void Ffmpeg::write(std::span<const std::uint8_t> bytes) {
  if (!child_->write(bytes)) fail();
}

// Some versions exit with 0 after they could not write the file's end.
void Ffmpeg::finish() {
  if (!child_->wait().empty() || !child_->output(1).empty()) fail();
}

void Ffmpeg::fail() {
  const std::string ending = child_->wait();
  std::string said = child_->output(400);
  std::erase(said, '\r');
  said.erase(said.find_last_not_of(" \n") + 1);
  std::ranges::replace(said, '\n', ' ');
  throw std::runtime_error(
      fmt::format("ffmpeg {}: {}", ending.empty() ? "failed" : ending, said.empty() ? "it gave no reason" : said));
}

}  // namespace virial::render
