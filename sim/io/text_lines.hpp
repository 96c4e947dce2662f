#pragma once

#include <fmt/format.h>

#include <istream>
#include <optional>
#include <string>

#include "common/errors.hpp"

namespace virial {

/// Hands out the lines that are not blank, whichever way they end, and knows where it is.
class Lines {
 public:
  Lines(std::istream& text, std::string name) : text_(*text.rdbuf()), name_(std::move(name)) {}

  std::optional<std::string_view> next() {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    constexpr std::size_t kLongestLine = 1 << 16;
    while (text_.sgetc() != EOF) {
      ++number_;
      line_.clear();
      int c = text_.sbumpc();
      for (; c != EOF && c != '\n' && c != '\r'; c = text_.sbumpc()) {
        if (c == 0) fail("this is not UTF-8 text; save the table as UTF-8");
        if (line_.size() == kLongestLine) fail(fmt::format("the line is longer than {} bytes", kLongestLine));
        line_ += static_cast<char>(c);
      }
      if (c == '\r' && text_.sgetc() == '\n') text_.sbumpc();
      if (line_.starts_with(kByteOrderMark)) line_.erase(0, kByteOrderMark.size());
      if (line_.find_first_not_of(" \t,;|\"-=+:`\x1a") != std::string::npos) return line_;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t number() const { return number_; }

  [[noreturn]] void fail(std::string_view message) const { fail_at(number_, message); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view message) const {
    throw Error(fmt::format("{}:{}: {}", name_, std::max<std::size_t>(line, 1), message));
  }

 private:
  std::streambuf& text_;
  std::string name_;
  std::string line_;
  std::size_t number_ = 0;
};

}  // namespace virial
