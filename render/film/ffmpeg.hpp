#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace virial::render {

/// The ffmpeg program, started without a shell. It is deaf to signals and ends with its input, so a film is finished in
/// good order when a whole job is told to stop. Failures throw with what it printed.
class Ffmpeg {
 public:
  explicit Ffmpeg(std::vector<std::string> arguments);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg();

  /// To its standard input.
  void write(std::span<const std::uint8_t> bytes);
  /// Ends the input and waits.
  void finish();

 private:
  int wait();
  [[noreturn]] void fail(int status);

  pid_t process_ = 0;
  int input_ = -1;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> messages_;
};

}  // namespace virial::render
