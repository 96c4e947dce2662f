#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace virial::os {

/// On the PATH, and on Windows first beside this program.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A few words for the user.
std::string how_to_install_ffmpeg();

/// Another program, started without a shell or a window. It is deaf to Ctrl-C and to signals, and ends with its input.
class Child {
 public:
  /// Throws std::system_error if it cannot be started.
  Child(const std::filesystem::path& program, std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// To its standard input. False if it no longer reads.
  bool write(std::span<const std::uint8_t> bytes);
  /// Ends its input and waits. Returns how it failed, or nothing.
  std::string wait();
  /// The start of what it has printed.
  [[nodiscard]] std::string output(std::size_t most) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace virial::os
