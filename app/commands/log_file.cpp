#include "app/commands/log_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "common/output_file.hpp"

namespace virial::app {
namespace {

struct EarlierRows {
  std::uintmax_t bytes = 0;  // up to the rows of the time, with the header; 0 if the table does not get that far
  bool goes_on = true;       // to other times
};

EarlierRows rows_before(const std::filesystem::path& path, std::string_view header, double end) {
  std::ifstream file(path, std::ios::binary);
  std::string row;
  if (!std::getline(file, row) || row + '\n' != header) return {};
  std::uintmax_t bytes = header.size();
  std::optional<double> first;
  double last = 0;
  double gap = 0;
  bool has_end = false;
  while (std::getline(file, row) && !file.eof()) {
    double time = 0;
    if (std::from_chars(row.data(), row.data() + row.size(), time).ec != std::errc()) return {};
    if (!first) first = last = time;
    if (time != end && (has_end || (time < end) != (*first < end))) return {bytes};
    has_end = time == end;
    if (!has_end) bytes += row.size() + 1;
    gap = std::max(gap, std::abs(time - std::exchange(last, time)));
  }
  return first && std::abs(end - last) <= 2 * gap ? EarlierRows{bytes, false} : EarlierRows();
}

}  // namespace

LogFile::LogFile(std::filesystem::path path, std::string_view header, std::optional<double> resumed_at)
    : path_(std::move(path)), is_resumed_(resumed_at) {
  if (!os::is_stream(path_) && is_regular_file(path_) && file_size(path_) > 0) {
    path_ = canonical(path_);
    const EarlierRows kept = resumed_at ? rows_before(path_, header, *resumed_at) : EarlierRows();
    if (kept.goes_on) {
      earlier_.move(path_);
      if (kept.bytes > 0) copy_file(earlier_.folder() / path_.filename(), path_);
    }
    if (kept.bytes > 0) resize_file(path_, bytes_ = kept.bytes);
  }
  file_.open(path_, std::ios::binary | std::ios::app);
  add(bytes_ == 0 ? header : "");
}

LogFile::~LogFile() {
  if (!earlier_.folder().empty())
    tell_user(
        fmt::format("note: the earlier {} is kept in {}/", path_.filename().string(), earlier_.folder().string()));
}

void LogFile::add(std::string_view rows) {
  if (file_ << rows << std::flush) {
    bytes_ += rows.size();
    return;
  }
  const std::string cause = std::strerror(errno);
  file_.close();
  std::error_code is_no_file;
  resize_file(path_, bytes_, is_no_file);
  throw Error(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void LogFile::finish() {
  if (is_resumed_ || earlier_.folder().empty()) return;
  remove_all(std::exchange(earlier_, {}).folder());
}

}  // namespace virial::app
