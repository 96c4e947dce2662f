#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <stop_token>
#include <string>

namespace virial {

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong, whatever the files and devices hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A device is out of memory, lost or timed out. Another one may still serve.
class DeviceFailure : public Error {
 public:
  using Error::Error;
};

/// Work ended early because its stop token asked it to.
class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

inline std::string message_for(const std::exception& failure) {
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) return "out of host memory; try fewer bodies";
  return failure.what();
}

}  // namespace virial
