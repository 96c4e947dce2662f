#include "sim/io/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <fstream>

#include "common/errors.hpp"
#include "sim/io/text_columns.hpp"

namespace virial {
namespace {

constexpr std::string_view kSeparators = ";\t,| ";  // ';' and tab come first, as they may part decimal commas
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::size_t kLongestLine = 1 << 16;
constexpr double kGravityInSi = 6.6743e-11;

bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with('%') || line.starts_with('!') || line.starts_with("//");
}

std::size_t count_numbers(const Fields& fields) {
  return std::ranges::count_if(fields, [](std::string_view field) { return parse_number(field).has_value(); });
}

std::optional<std::uint64_t> parse_id(std::string_view field) {
  std::uint64_t id = 0;
  const auto [stop, status] = std::from_chars(field.data(), field.data() + field.size(), id);
  if (status == std::errc() && stop == field.data() + field.size()) return id;
  const std::optional<Number> number = parse_number(field);  // numpy writes 7 as 7.0e+00
  if (!number || !(number->value >= 0 && number->value < 0x1p53) || std::trunc(number->value) != number->value)
    return std::nullopt;
  return static_cast<std::uint64_t>(number->value);
}

/// Hands out the lines that are not blank, whichever way they end, and knows where it is.
class Lines {
 public:
  Lines(std::istream& text, std::string name) : text_(*text.rdbuf()), name_(std::move(name)) {}

  std::optional<std::string_view> next() {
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

class TableReader {
 public:
  TableReader(std::istream& text, const std::string& name) : lines_(text, name) {}

  BodyFile read() && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (file_.bodies.size() == 0) {
        read_before_first_row(*line);
      } else if (prose_follows_ && file_.bodies.size() == stated_count_) {
        break;
      } else if (!is_comment(trim(*line)) && *line != header_line_) {
        split_fields(*line, separator_, fields_);
        if (!fields_.empty() && is_totals_label(fields_.front())) {
          file_.notes.push_back(fmt::format("line {} is a row of totals, not a body", lines_.number()));
        } else {
          read_row();
        }
      }
    }
    check_whole_table();
    if (!has_ids_) std::ranges::fill(file_.bodies.id, 0);
    make_ids_unique(file_.bodies);
    if (file_.bodies.size() > kMostNames) file_.bodies.names.clear();
    return std::move(file_);
  }

 private:
  /// The line is a title, a comment, a header, a count or the first row.
  void read_before_first_row(std::string_view line) {
    const bool comment = is_comment(trim(line));
    if (comment) line = trim(line).substr(std::min(trim(line).find_first_not_of("#%!/ "), trim(line).size()));
    if (comment && !header_line_.empty()) return;
    if (take_as_header(line, comment) || comment) return;

    if (header_line_.empty()) separator_ = best_separator(line);
    split_fields(line, separator_, fields_);
    const std::size_t numbers = count_numbers(fields_);
    if (!header_line_.empty()) {
      if (numbers > 0) read_row();  // else a row of units
    } else if (numbers == fields_.size() && numbers <= 2) {
      read_count_line();
    } else if (numbers >= 3 && 2 * numbers > fields_.size()) {
      // Mostly numbers, so a row. A mistyped one must not pass for a title.
      if (columns_.size() != fields_.size()) choose_columns_by_count();
      read_row();
    }
  }

  bool take_as_header(std::string_view line, bool comment) {
    for (const char separator : kSeparators) {
      split_fields(line, separator, fields_);
      const std::optional<Columns> columns = parse_header(fields_);
      if (!columns) continue;
      // A title may mention x and y too, so a fault counts only if no better header follows.
      const std::string fault = header_fault(*columns);
      if (comment && !fault.empty()) return false;
      columns_ = *columns;
      header_fault_ = fault;
      header_number_ = lines_.number();
      separator_ = separator;
      file_.format = "text table with a header";
      if (!comment) header_line_ = line;
      return true;
    }
    return false;
  }

  char best_separator(std::string_view line) {
    return std::ranges::max(std::string_view(" ;,|"), {}, [&](char separator) {
      split_fields(line, separator, fields_);
      // "1,5;2,5" splits into numbers at its commas too, but not into numbers alone.
      const std::size_t numbers = count_numbers(fields_);
      return std::pair(numbers >= 5 && numbers + 1 >= fields_.size(), numbers);
    });
  }

  void read_count_line() {
    for (const std::string_view field : fields_) {
      leading_numbers_.push_back(parse_number(field).value_or(Number()).value);
    }
    if (leading_numbers_.size() > 3) fail_for_columns();
    ++count_lines_;
  }

  void choose_columns_by_count() {
    using enum Column;
    const bool princeton =
        count_lines_ == 2 && leading_numbers_.size() == 2 && (fields_.size() == 5 || fields_.size() == 6);
    if (princeton) {
      columns_ = {x, y, vx, vy, mass, name};
      file_.format = "Princeton text";
      file_.gravity = kGravityInSi;
      file_.units = {"m", "s", "kg"};
      prose_follows_ = true;
    } else if (fields_.size() == 7 || fields_.size() == 8) {
      columns_ = {mass, x, y, z, vx, vy, vz};
      if (fields_.size() == 8) columns_.insert(parse_number(fields_.back()) ? columns_.begin() : columns_.end(), id);
      file_.format = fields_.size() == 8 ? "text: id m x y z vx vy vz" : "text: m x y z vx vy vz";
      if (leading_numbers_.size() >= 2) file_.bodies.time = leading_numbers_.back();  // NEMO's "N time" or "N 3 time"
      if (!is_finite(file_.bodies.time)) lines_.fail("the time above the table is not a finite number");
    } else {
      fail_for_columns();
    }
    if (!leading_numbers_.empty()) stated_count_ = leading_numbers_.front();
  }

  [[noreturn]] void fail_for_columns() const {
    lines_.fail(
        fmt::format("{} columns and no header that names them; expected m x y z vx vy vz, with or without an id first",
                    fields_.size()));
  }

  void read_row() {
    if (!header_fault_.empty()) lines_.fail_at(header_number_, header_fault_);
    if (fields_.size() > columns_.size()) {
      lines_.fail(fmt::format("{} values, but the table has {} columns", fields_.size(), columns_.size()));
    }
    Bodies& bodies = file_.bodies;
    if (bodies.size() == most_bodies_)
      lines_.fail(fmt::format("more than the {} bodies that can be read here", most_bodies_));
    bodies.add(0, {}, {});
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Column column = columns_[i];
      const std::string_view field = i < fields_.size() ? fields_[i] : "";
      const int axis = (static_cast<int>(column) + 2) % 3;
      if (column == Column::mass) {
        bodies.mass.back() = read_number(field, column);
        if (bodies.mass.back() < 0) lines_.fail(fmt::format("the mass {} is negative", field));
      } else if (column <= Column::vz) {
        (column <= Column::z ? bodies.position : bodies.velocity).back()[axis] = read_number(field, column);
      } else if (column == Column::id) {
        const std::optional<std::uint64_t> id = parse_id(field);
        has_ids_ = has_ids_ && id.has_value();
        bodies.id.back() = id.value_or(0);
      } else if (column == Column::type) {
        bodies.type.back() = parse_type(field);
      } else if (column == Column::name && !field.empty() && bodies.size() <= kMostNames) {
        bodies.names[bodies.size() - 1] = name_in(field);
      }
    }
  }

  /// The Princeton format names a body by its picture, as in "earth.gif". CSV doubles the quotes in a field.
  [[nodiscard]] std::string name_in(std::string_view field) const {
    std::string name = shorten_name(prose_follows_ ? field.substr(0, field.rfind('.')) : field);
    for (std::size_t at = name.find("\"\""); at != std::string::npos; at = name.find("\"\"", at + 1)) name.erase(at, 1);
    return name;
  }

  double read_number(std::string_view field, Column column) {
    if (field.empty()) lines_.fail(fmt::format("no value for {}", name_of(column)));
    const std::optional<Number> number = parse_number(field);
    if (!number || !is_finite(number->value)) {
      lines_.fail(
          fmt::format("{} is '{:.40}', which is not a {}number", name_of(column), field, number ? "finite " : ""));
    }
    Example& example = marks_.at(static_cast<std::size_t>(number->mark));
    if (example.line == 0) example = {lines_.number(), std::string(field)};
    return number->value;
  }

  void check_whole_table() {
    const std::size_t count = file_.bodies.size();
    if (count == 0)
      lines_.fail("no bodies found; expected rows of m x y z vx vy vz, or a header that names the columns");
    if (stated_count_ && *stated_count_ != static_cast<double>(count)) {
      lines_.fail(fmt::format("the file announces {} bodies, but holds {}", *stated_count_, count));
    }
    const auto& [none, point, comma, doubtful] = marks_;
    if (comma.line != 0 && point.line != 0) {
      lines_.fail_at(comma.line,
                     fmt::format("'{}' has a decimal comma, but '{}' on line {} has a point; use one of them",
                                 comma.text, point.text, point.line));
    }
    if (doubtful.line != 0 && comma.line == 0) {
      lines_.fail_at(doubtful.line, fmt::format("the comma in '{}' may mark decimals or thousands; use a decimal point "
                                                "and no thousands separator",
                                                doubtful.text));
    }
    if (std::ranges::count(columns_, Column::vx) == 0)
      file_.notes.emplace_back("no velocity columns, so the bodies start at rest");
  }

  struct Example {
    std::size_t line = 0;
    std::string text;
  };

  Lines lines_;
  std::size_t most_bodies_ = most_readable_bodies();
  BodyFile file_;
  Fields fields_;
  Columns columns_;
  char separator_ = ' ';
  std::string header_line_;  // empty if there is none, or only a comment
  std::string header_fault_;
  std::size_t header_number_ = 0;
  std::vector<double> leading_numbers_;
  int count_lines_ = 0;
  std::optional<double> stated_count_;
  bool prose_follows_ = false;
  bool has_ids_ = true;
  std::array<Example, 4> marks_;  // the first number with each DecimalMark
};

}  // namespace

BodyFile read_text_table(std::istream& text, const std::string& name) { return TableReader(text, name).read(); }

BodyFile read_text_table(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw Error(fmt::format("{}: is a folder, not a file", path.string()));
  std::ifstream text(path, std::ios::binary);
  if (!text) throw Error(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  return read_text_table(text, path.string());
}

}  // namespace virial
