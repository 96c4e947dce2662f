#pragma once

#include "common/os/child.hpp"

namespace virial::render {

/// One line that says how to get ffmpeg; empty if it is there.
std::string lack_of_ffmpeg();

/// The ffmpeg program. It ends only with its input, so a film is finished in good order when a whole job is told to
/// stop. Failures throw with what it printed.
class Ffmpeg {
 public:
  explicit Ffmpeg(std::vector<std::string> arguments);

  /// To its standard input.
  void write(std::span<const std::uint8_t> bytes);
  /// Ends the input and waits.
  void finish();

 private:
  [[noreturn]] void fail();

  std::unique_ptr<os::Child> child_;
};

}  // namespace virial::render
