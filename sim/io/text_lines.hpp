#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <optional>
#include <span>
#include <string>

#include "common/errors.hpp"

namespace virial {

/// Hands out the lines that are not blank, whichever way they end, and knows where it is.
class Lines {
 public:
  Lines(std::istream& text, std::string name) : text_(*text.rdbuf()), name_(std::move(name)) {}

  std::optional<std::string_view> next() {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    while (refill()) {
      ++number_;
      std::string_view line = first_line();
      while (join_quoted_cell(line)) line = first_line();
      if (line.size() > kLongestLine) fail(fmt::format("the line is longer than {} bytes", kLongestLine));
      rest_.remove_prefix(line.size());
      if (rest_.starts_with('\0')) fail("this is not UTF-8 text; save the table as UTF-8");
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      if (line.find_first_not_of(" \t,;|\"-=+:`\x1a") != std::string::npos) return line;
    }
    return std::nullopt;
  }

  /// The whole lines among the next 200 kB or so, which are still to be handed out.
  std::string_view ahead() {
    refill();
    return at_end_ ? rest_ : rest_.substr(0, rest_.find_last_of("\r\n") + 1);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t number() const { return number_; }

  [[noreturn]] void fail(std::string_view message) const { fail_at(number_, message); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view message) const {
    throw Error(fmt::format("{}:{}: {}", name_, std::max<std::size_t>(line, 1), message));
  }

 private:
  static constexpr std::size_t kLongestLine = 1 << 16;

  [[nodiscard]] std::string_view first_line() const {
    const auto ends = [](char c) { return c <= '\r' && (c == '\n' || c == '\r' || c == 0); };
    return {rest_.begin(), std::find_if(rest_.begin(), rest_.end(), ends)};
  }

  /// A spreadsheet quotes a cell that has line breaks. If the line ends inside one, they become blanks.
  bool join_quoted_cell(std::string_view line) {
    if (line.find('"') == std::string_view::npos || line.starts_with('#')) return false;
    const auto is_edge = [&](std::size_t at) {
      return at >= rest_.size() || std::string_view(",;\t\r\n").find(rest_[at]) != std::string_view::npos;
    };
    for (std::size_t open = line.find('"'), close = 0; open < line.size(); open = line.find('"', close + 1)) {
      if (open > 0 && !is_edge(open - 1)) return false;
      close = rest_.find('"', open + 1);
      while (close < kLongestLine && rest_.substr(close, 2) == "\"\"") close = rest_.find('"', close + 2);
      if (close < line.size()) continue;
      if (close >= kLongestLine || is_edge(open + 1) || is_edge(close - 1) || !is_edge(close + 1)) return false;
      const std::span cell(buffer_.data() + (rest_.data() - buffer_.data()) + open, close - open);
      number_ += std::ranges::count(cell, '\n');
      std::ranges::replace_if(
          cell, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      return rest_[line.size()] != 0;
    }
    return false;
  }

  /// Holds more than the longest line, or else all that is left. Returns whether any is.
  bool refill() {
    if (rest_.size() > kLongestLine + 1 || at_end_) return !rest_.empty();
    std::ranges::copy(rest_, buffer_.begin());
    const auto room = static_cast<std::streamsize>(buffer_.size() - rest_.size());
    const std::streamsize added = text_.sgetn(buffer_.data() + rest_.size(), room);
    at_end_ = added < room;
    rest_ = {buffer_.data(), rest_.size() + added};
    return !rest_.empty();
  }

  std::streambuf& text_;
  std::string name_;
  std::string buffer_ = std::string(4 * kLongestLine, '\0');
  std::string_view rest_;
  bool at_end_ = false;
  std::size_t number_ = 0;
};

}  // namespace virial
