#include "sim/io/text_preamble.hpp"

#include <algorithm>
#include <utility>

#include "sim/core/spelling.hpp"

namespace virial {
namespace {

constexpr std::string_view kSeparators = ";\t,| ";  // ';' and tab come first, as they may part decimal commas

bool is_number(std::string_view field) { return parse_number(field).has_value(); }
bool has_role(const Heading& heading) { return heading.role != Role::other; }
std::size_t count_roles(const Header& header) { return std::ranges::count_if(header, has_role); }

Header header_of(std::initializer_list<Role> roles) {
  Header header;
  for (const Role role : roles) header.push_back({role, name_of(role)});
  return header;
}

bool names_units(const Header& header) {
  return 2 * std::ranges::count_if(
                 header, [](const Heading& heading) { return heading.name.empty() || parse_unit(heading.name); }) >
         std::ssize(header);
}

/// A blank heading first is that of an index.
bool is_gap(const Header& header, std::size_t column) { return column > 0 && header[column].name.empty(); }

}  // namespace

// Tabs may be repeated to align the columns, and differently in each line.
bool TableLayout::split(std::string_view line, Fields& fields) const {
  const bool comment = split_fields(line, separator, fields, header.size());
  if (separator != '\t') return comment;
  std::size_t named = 0;
  for (std::size_t column = 0; column < header.size(); ++column) named += is_gap(header, column) ? 0 : 1;
  if (fields.size() - std::ranges::count(fields, "") != named ||
      (fields.size() == header.size() && (named == header.size() || fits(fields))))
    return comment;
  std::erase(fields, "");
  fields.resize(header.size());
  for (std::size_t column = header.size(); column-- > 0;)
    fields[column] = is_gap(header, column) ? "" : fields[--named];
  return comment;
}

bool TableLayout::fits(const Fields& fields) const {
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (header[i].role <= Role::vz && (i >= fields.size() || !is_number(fields[i]))) return false;
  }
  return fields.size() <= header.size();
}

bool TableLayout::is_out_of_line(const Fields& fields) const {
  for (std::size_t i = 0; separator == '\t' && fields.size() < header.size() && i < fields.size(); ++i) {
    if (is_gap(header, i) && !fields[i].empty()) return true;
  }
  return false;
}

std::optional<std::string_view> comment_in(std::string_view line) {
  line = trim(line);
  const bool marked = line.starts_with('#') || line.starts_with('%') || line.starts_with('!') || line.starts_with("//");
  if (!marked || is_spreadsheet_error(line)) return std::nullopt;
  return line.substr(std::min(line.find_first_not_of("#%!/ "), line.size()));
}

bool TablePreamble::take(std::string_view line) {
  if (const std::optional<std::string_view> comment = comment_in(line)) {
    const bool is_header = layout_.header_line.empty() && take_as_header(*comment, true);
    if (!is_header && !take_as_units(*comment, true)) note_title(*comment);
    return false;
  }
  if (take_as_header(line, false)) return false;
  if (!layout_.header_line.empty()) {
    split_best(line);
    const bool has_numbers = std::ranges::any_of(fields_, is_number);
    if (take_as_units(line, has_numbers) || !has_numbers) return false;
    split_best(line);
    use_header(line);
    return true;
  }

  split_best(line);
  const std::size_t numbers = std::ranges::count_if(fields_, is_number);
  if (numbers == fields_.size() && numbers <= 2) {
    for (const std::string_view field : fields_)
      leading_numbers_.push_back(parse_number(field).value_or(Number()).value);
    if (leading_numbers_.size() > 3) fail_for_columns();
    ++count_lines_;
    return false;
  }
  if (take_as_petar_header(numbers)) return false;
  // Mostly numbers, so a row. A mistyped one must not pass for a title.
  if (numbers >= 3 && 2 * numbers > fields_.size()) {
    commented_header_binds() ? use_header(line) : guess_columns();
    return true;
  }
  if (!take_as_units(line, true)) note_title(line);
  return false;
}

// It has the file's number, the count and the time, and then perhaps the centre's position and velocity. With those it
// could be a row of no layout that is guessed.
bool TablePreamble::take_as_petar_header(std::size_t numbers) {
  if (layout_.is_petar || count_lines_ > 0 || !layout_.header.empty() || numbers != fields_.size() ||
      (numbers != 3 && numbers != 9))
    return false;
  const auto is_whole = [](std::string_view field) {
    return field.find_first_not_of("0123456789") == std::string_view::npos;
  };
  if (!is_whole(fields_[0]) || !is_whole(fields_[1])) return false;
  for (const std::string_view field : fields_) leading_numbers_.push_back(parse_number(field).value_or(Number()).value);
  return layout_.is_petar = true;
}

// A title may mention x and y too, so a later header replaces it, unless that is a comment with fewer names.
bool TablePreamble::take_as_header(std::string_view line, bool comment) {
  for (const char separator : kSeparators) {
    split_fields(line, separator, fields_, line.size());
    const Header header = parse_header(fields_, separator == ' ');
    if (find_role(header, Role::x) == nullptr || find_role(header, Role::y) == nullptr) continue;
    if (comment && count_roles(header) < count_roles(layout_.header)) return false;
    layout_.header = header;
    layout_.separator = separator;
    if (!comment) layout_.header_line = line;
    header_number_ = lines_.number();
    has_units_ = false;
    return true;
  }
  return false;
}

bool TablePreamble::take_as_units(std::string_view line, bool doubtful) {
  constexpr std::size_t kFarthest = 4;  // lines below the header
  if (layout_.header.empty() || has_units_ || lines_.number() > header_number_ + kFarthest) return false;
  layout_.split(line, fields_);
  has_units_ = take_units(layout_.header, fields_, doubtful);
  const auto is_unit = [](std::string_view field) {
    return parse_unit(field).value_or(Measure()).dimension != Dimension();
  };
  if (!has_units_ && 3 * std::ranges::count_if(fields_, is_unit) >= std::max<std::ptrdiff_t>(6, std::ssize(fields_)))
    layout_.unused_units_line = lines_.number();
  return has_units_;
}

void TablePreamble::note_title(std::string_view line) {
  constexpr std::size_t kMostKept = 4;
  if (trim(line).empty()) return;
  if (last_titles_.size() == kMostKept) last_titles_.erase(last_titles_.begin());
  last_titles_.emplace_back(line, lines_.number());
  for (const char separator : kSeparators) {
    split_fields(line, separator, fields_);
    Header words = parse_header(fields_, separator == ' ');
    if (count_roles(words) <= count_roles(title_)) continue;
    title_ = std::move(words);
    title_number_ = lines_.number();
  }
}

void TablePreamble::split_best(std::string_view line) {
  const auto merit = [&](char separator) {
    split_fields(line, separator, fields_, line.size());
    // "1,5;2,5" splits into numbers at its commas too, but not into numbers alone.
    const std::size_t numbers = std::ranges::count_if(fields_, is_number);
    return std::pair(numbers >= 5 && numbers + 1 >= fields_.size(), numbers);
  };
  row_separator_ = std::ranges::max(std::string_view(" ;,|\t"), {}, merit);
  merit(row_separator_);
}

// Words round the names, as in "columns: m x y z", are dropped.
bool TablePreamble::commented_header_binds() {
  Header& header = layout_.header;
  const auto first = std::ranges::find_if(header, has_role);
  const auto end = std::find_if(header.rbegin(), header.rend(), has_role).base();
  if (std::cmp_equal(end - first, fields_.size())) header = Header(first, end);
  return header.size() == fields_.size() || count_roles(header) >= 5 || 2 * count_roles(header) > header.size();
}

// A header may be parted differently from its rows.
void TablePreamble::use_header(std::string_view row) {
  if (const std::string fault = settle_roles(layout_.header); !fault.empty()) lines_.fail_at(header_number_, fault);
  layout_.format = "text table with a header";
  const std::size_t values = fields_.size();
  layout_.split(row, fields_);
  if (layout_.fits(fields_) || fields_.size() >= values) return;
  Header named = layout_.header;
  std::erase_if(named, [](const Heading& heading) { return heading.name.empty(); });
  if (fields_.size() > 1 && values != named.size()) return;
  layout_.header = named;
  layout_.separator = row_separator_;
}

void TablePreamble::guess_columns() {
  using enum Role;
  const std::size_t columns = fields_.size();
  const bool three_lines = count_lines_ == 3;  // NEMO's N, 3 and time, or phi-GRAPE's number, N and time
  layout_.separator = row_separator_;
  layout_.is_princeton = count_lines_ == 2 && leading_numbers_.size() == 2 && (columns == 5 || columns == 6);
  if (layout_.is_petar) {
    constexpr std::size_t kLeastColumns = 10;
    if (columns < kLeastColumns) fail_for_columns();
    layout_.header = header_of({mass, x, y, z, vx, vy, vz});
    layout_.header.resize(columns, {other, "other"});
    layout_.format = "PeTar text";
    layout_.stated_counts = {leading_numbers_[1]};
    layout_.time = leading_numbers_[2];
    return;
  }
  if (layout_.is_princeton) {
    layout_.header = header_of({x, y, vx, vy, mass, name});
    layout_.format = "Princeton text";
  } else if (columns == 7 || columns == 8 || (three_lines && columns > 8)) {
    Header& header = layout_.header = header_of({mass, x, y, z, vx, vy, vz});
    if (columns > 7) header.insert(is_number(fields_.back()) ? header.begin() : header.end(), {id, "id"});
    header.resize(columns, {other, "other"});
    layout_.format = columns > 7 ? "text: id m x y z vx vy vz" : "text: m x y z vx vy vz";
    if (leading_numbers_.size() >= 2) layout_.time = leading_numbers_.back();
    if (!is_finite(layout_.time)) lines_.fail("the time above the table is not a finite number");
  } else {
    refuse_unknown_header(columns);
    fail_for_columns();
  }
  refuse_unknown_header(columns);
  if (three_lines && leading_numbers_[1] != 3) layout_.stated_counts.push_back(leading_numbers_[1]);
  if (!leading_numbers_.empty()) layout_.stated_counts.push_back(leading_numbers_[0]);
  if (three_lines && columns > 7) layout_.stated_counts.push_back(leading_numbers_[1]);

  if (title_contradicts_guess())
    lines_.fail_at(title_number_, "this looks like a header, but names no columns x and y; rename them so");
}

// A line with a name for each column is their header, though a title parted by blanks may have as many words by chance.
void TablePreamble::refuse_unknown_header(std::size_t columns) const {
  const auto is_numbered = [](const Heading& heading) {
    return heading.name.empty() || std::isdigit(static_cast<unsigned char>(heading.name.back())) != 0;
  };
  const auto mass =
      static_cast<std::size_t>(std::ranges::find(layout_.header, Role::mass, &Heading::role) - layout_.header.begin());
  for (const auto& [line, number] : last_titles_) {
    Fields fields;
    split_fields(line, row_separator_, fields, line.size());
    const Header names = parse_header(fields, row_separator_ == ' ');
    if (names.size() != columns || std::ranges::all_of(names, is_numbered)) continue;
    if (const char* others = other_coordinates(names))
      lines_.fail_at(number,
                     fmt::format("this header names {}, but a table needs the columns mass, x, y and z", others));
    const bool is_surely_header = row_separator_ != ' ' || std::ranges::count(line, '_') > 1;
    if (is_surely_header && !names_units(names) && mass < columns && names[mass].role != Role::mass)
      lines_.fail_at(number, "this looks like a header, but names no columns mass, x and y; rename them so");
  }
}

bool TablePreamble::title_contradicts_guess() const {
  const auto word_of = [&](std::string_view start) {
    return std::ranges::find_if(title_,
                                [&](const Heading& word) { return plain_spelling(word.name).starts_with(start); });
  };
  const auto mass = std::ranges::find(title_, Role::mass, &Heading::role);
  const bool names_vectors = title_.size() <= 4 && std::max({mass, word_of("pos"), word_of("vel")}) != title_.end();
  if (names_vectors) return mass > word_of("pos") || word_of("pos") > word_of("vel");

  const bool terse = std::ranges::all_of(title_, [](const Heading& word) { return word.name.size() <= 5; });
  const auto agrees = [](const Heading& word, const Heading& guess) {
    return !has_role(word) || word.role == guess.role;
  };
  return title_.size() == layout_.header.size() && (terse || count_roles(title_) >= 3) &&
         !std::ranges::equal(title_, layout_.header, agrees);
}

void TablePreamble::fail_for_columns() const {
  lines_.fail(
      fmt::format("{} columns and no header that names them; expected m x y z vx vy vz, with or without an id first",
                  fields_.size()));
}

}  // namespace virial
