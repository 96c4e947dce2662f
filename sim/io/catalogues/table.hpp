// A catalogue's rows, from text or from FITS, by the names of their columns.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "sim/io/text_columns.hpp"
#include "sim/io/text_lines.hpp"

namespace virial::catalogues {

/// The first of these names, which blanks part, that the header has. Case and all but letters and digits are ignored,
/// as is a unit after the name.
std::optional<std::size_t> find_heading(const Header& header, std::string_view names);

struct Column {
  std::optional<std::size_t> index;
  double factor = 1;  ///< to the unit that was asked for

  explicit operator bool() const { return index.has_value(); }
};

class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  /// Moves to the next row, if there is one.
  virtual bool next() = 0;
  /// As "line 7".
  [[nodiscard]] virtual std::string place() const = 0;
  [[nodiscard]] virtual const std::string& name() const = 0;

  /// Its numbers come in `unit`, which they are also taken to have if the header names none.
  [[nodiscard]] Column column(std::string_view names, const char* unit = "") const {
    return column_at(find_heading(header, names), unit);
  }
  [[nodiscard]] Column column_at(std::optional<std::size_t> index, const char* unit) const;

  /// Unset where the cell is blank or stands for no value. Throws BadRow for other text.
  [[nodiscard]] std::optional<double> number(const Column& column) const;
  [[nodiscard]] std::string text(const Column& column) const { return column.index ? text_at(*column.index) : ""; }

  [[noreturn]] void fail(std::string_view message) const;

  Header header;
  std::string format;

 private:
  /// NaN for no value, and unset for text.
  [[nodiscard]] virtual std::optional<double> number_at(std::size_t column) const = 0;
  [[nodiscard]] virtual std::string text_at(std::size_t column) const = 0;
};

struct BadRow {
  std::string reason;
};

/// Counts rows by what was wrong with them, or what was assumed for them.
class Tally {
 public:
  void skip(const std::string& reason, const std::string& place);
  /// `what` follows the count, as in "without a mass count as tracers".
  void assume(const std::string& what) { ++assumed_[what]; }

  /// Calls `read` for each row, and counts those for which it throws BadRow.
  void read_rows(Table& table, const auto& read) {
    while (table.next()) {
      try {
        read();
      } catch (const BadRow& bad) {
        skip(bad.reason, table.place());
      }
    }
  }

  /// Throws with them if no row is `kept`.
  [[nodiscard]] std::vector<std::string> notes(const std::string& name, std::size_t kept) const;

 private:
  std::map<std::string, std::pair<std::size_t, std::string>> skipped_;  // with the first place
  std::map<std::string, std::size_t> assumed_;
};

inline constexpr std::string_view kCatalogueSeparators = ";\t,| ";

struct TextLayout {
  Header header;
  char separator = ',';
  std::size_t header_line = 0;
};

std::unique_ptr<Table> open_text_table(Lines& lines, const TextLayout& layout);
/// The first table in the file.
std::unique_ptr<Table> open_fits_table(const std::filesystem::path& path);

/// In the size of `wanted`. Angles and proper motions are known too.
std::optional<double> unit_factor(std::string_view given, std::string_view wanted);

}  // namespace virial::catalogues
