#pragma once

#include "sim/io/text_columns.hpp"
#include "sim/io/text_lines.hpp"

namespace virial {

/// What stands above a table's rows says of them.
struct TableLayout {
  Header header;
  char separator = ' ';
  std::string format;
  std::string header_line;            ///< empty if there is none, or only a comment
  std::vector<double> stated_counts;  ///< it has one of these numbers of rows, if there are any
  double time = 0;
  bool is_princeton = false;
  bool is_petar = false;
  std::size_t unused_units_line = 0;

  /// A field for each column, as far as the line goes. Returns whether a comment ended it.
  bool split(std::string_view line, Fields& fields) const;
  /// Whether the fields have a number wherever one is needed, and are not too many.
  [[nodiscard]] bool fits(const Fields& fields) const;
  /// Whether a short row has values where the header has repeated tabs, so that they may belong to any column.
  [[nodiscard]] bool is_out_of_line(const Fields& fields) const;
};

/// The text of a line that starts as a comment does.
std::optional<std::string_view> comment_in(std::string_view line);

/// Reads titles, comments, a header, units and counts, up to the first row.
class TablePreamble {
 public:
  explicit TablePreamble(const Lines& lines) : lines_(lines) {}

  /// Returns true for the first row, which completes the layout.
  bool take(std::string_view line);
  [[nodiscard]] const TableLayout& layout() const { return layout_; }

 private:
  bool take_as_header(std::string_view line, bool comment);
  bool take_as_units(std::string_view line, bool doubtful);
  void note_title(std::string_view line);
  void split_best(std::string_view line);
  void use_header(std::string_view row);
  bool commented_header_binds();
  bool take_as_petar_header(std::size_t numbers);
  void guess_columns();
  void refuse_unknown_header(std::size_t columns) const;
  [[nodiscard]] bool title_contradicts_guess() const;
  [[noreturn]] void fail_for_columns() const;

  const Lines& lines_;
  TableLayout layout_;
  Fields fields_;
  char row_separator_ = ' ';  // the likeliest for the last line
  std::size_t header_number_ = 0;
  bool has_units_ = false;
  Header title_;  // the line with the most names of columns that is no header
  std::size_t title_number_ = 0;
  std::vector<std::pair<std::string, std::size_t>> last_titles_;  // with their numbers
  std::vector<double> leading_numbers_;
  int count_lines_ = 0;
};

}  // namespace virial
