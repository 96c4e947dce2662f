#include "sim/io/text_table.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <numeric>
#include <utility>

#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/catalogues.hpp"
#include "sim/io/run_settings.hpp"
#include "sim/io/text_numbers.hpp"
#include "sim/io/text_preamble.hpp"
#include "sim/io/text_times.hpp"
#include "sim/io/text_units.hpp"
#include "sim/modules/modules.hpp"

namespace virial {
namespace {

std::optional<std::uint64_t> parse_id(std::string_view field) {
  std::uint64_t id = 0;
  const auto [stop, status] = std::from_chars(field.data(), field.data() + field.size(), id);
  if (status == std::errc() && stop == field.data() + field.size()) return id;
  const std::optional<Number> number = parse_number(field);  // numpy writes 7 as 7.0e+00
  if (!number || !(number->value >= 0 && number->value < 0x1p53) || std::trunc(number->value) != number->value)
    return std::nullopt;
  return static_cast<std::uint64_t>(number->value);
}

class TableReader {
 public:
  explicit TableReader(Lines& lines) : lines_(lines) {}

  BodyFile read(Numbers numbers) && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (layout_.is_princeton && has_stated_count()) break;  // prose follows
      if (find_settings(*line) == std::string_view::npos) {
        take(*line);
      } else {
        std::string header(*line);
        settings_ = take_settings_from(header);
        take(header);
      }
    }
    check_count();
    numbers_.settle(file_);
    file_.format = layout_.format;
    if (layout_.unused_units_line != 0) {
      file_.notes.push_back(fmt::format("line {} names units, but not one for each column, so it is not used",
                                        layout_.unused_units_line));
    }
    file_.bodies.time = layout_.time;
    const bool timed = keep_latest_time();
    name_and_number_bodies();
    apply_table_units(layout_.header, timed, numbers, file_);
    if (!is_finite(file_.bodies) || !is_finite(file_.bodies.time)) lines_.fail("a value is too large for its unit");
    check_softenings(file_);
    drop_distances();
    if (layout_.is_petar) take_petar_units();
    if (!settings_.empty() && file_.units == Units())
      apply_settings(settings_, lines_.name() + ", the settings in its header", file_);
    if (layout_.is_princeton) {
      file_.gravity = kGravityInSi;
      file_.units = {"m", "s", "kg"};
    }
    if (find_role(layout_.header, Role::vx) == nullptr)
      file_.notes.emplace_back("no velocity columns, so the bodies start at rest");
    const auto is_spare_gm = [](const Heading& heading) {
      return plain_spelling(heading.name) == "gm" && !heading.is_gm();
    };
    if (file_.gravity == 1 && numbers == Numbers::in_units && std::ranges::any_of(layout_.header, is_spare_gm))
      file_.notes.emplace_back("the column mass is used and GM is not, so G is 1, unless --gravity sets it");
    return std::move(file_);
  }

 private:
  void take(std::string_view line) {
    const std::optional<std::string_view> comment = comment_in(line);
    if (comment && !is_marked_row(line)) {
      if (const std::optional<double> time = time_in_comment(*comment)) commented_time_ = time;
      if (file_.bodies.size() == 0) preamble_.take(line);
      return;
    }
    if (file_.bodies.size() == 0 && !preamble_.take(comment ? trim(line).substr(1) : line)) return;
    if (line == layout_.header_line) return;
    const bool cut_short = layout_.split(line, fields_);
    if (!fields_.empty() && is_totals_label(fields_.front())) {
      file_.notes.push_back(fmt::format("line {} is a row of totals, not a body", lines_.number()));
    } else {
      read_row(cut_short);
    }
  }

  /// A whole row behind a comment's mark has mostly been switched off. But a label may be "#2" or "!Kung".
  bool is_marked_row(std::string_view line) {
    if (layout_.header.empty()) return false;
    line = trim(line);
    const Role first = layout_.header.front().role;
    const bool numbered = line.size() > 1 && std::isdigit(static_cast<unsigned char>(line[1])) != 0;
    const bool is_label = first >= Role::id && line.size() > 1 && line[1] != ' ' && !line.starts_with("//") &&
                          (line[0] == '#' ? numbered && first == Role::name : !numbered || first == Role::name);
    layout_.split(is_label ? line : comment_in(line).value_or(line), fields_);
    if (!layout_.fits(fields_)) return false;
    if (!is_label && commented_rows_++ == 0) first_commented_row_ = lines_.number();
    return is_label;
  }

  [[nodiscard]] bool has_stated_count() const {
    return std::ranges::count(layout_.stated_counts, static_cast<double>(file_.bodies.size())) > 0;
  }

  void read_row(bool cut_short) {
    const Header& header = layout_.header;
    if (fields_.size() > header.size())
      lines_.fail(fmt::format("{} values, but the table has {} columns", fields_.size(), header.size()));
    if (fields_.size() <= 3 && has_stated_count())
      lines_.fail("the table goes on with another time; keep one snapshot in a file");
    if (layout_.is_out_of_line(fields_))
      lines_.fail("its tabs do not line up with the header's; use one tab between columns");
    Bodies& bodies = file_.bodies;
    if (bodies.size() == most_bodies_)
      lines_.fail(fmt::format("more than the {} bodies that can be read here", most_bodies_));
    const std::size_t body = bodies.size();
    bodies.add(0, {}, {});
    fields_.resize(header.size());
    for (std::size_t i = 0; i < header.size(); ++i) {
      const Role role = header[i].role;
      const std::string_view field = fields_[i];
      if (role <= Role::vz) {
        if (field.empty()) {
          lines_.fail(fmt::format("no value for {}{}", name_of(role),
                                  cut_short ? "; a '#' starts a comment, so put text with one in quotes" : ""));
        }
        value_of(bodies, body, role) = numbers_.read(field, body, role);
        if (bodies.mass[body] < 0) lines_.fail(fmt::format("the mass {} is negative", field));
      } else if (role == Role::other) {
        read_declared(header[i], field, body);
      } else {
        read_label(role, field, body);
      }
    }
    if (commented_time_ && times_.size() == body) times_.push_back(*commented_time_);
  }

  /// Of the other columns, those that a module declares are kept.
  void read_declared(const Heading& heading, std::string_view field, std::size_t body) {
    const auto about = std::ranges::find(declared_, plain_spelling(heading.name), &ColumnDescription::name);
    if (about == declared_.end()) return;
    HostColumn& column = require_column(file_.bodies.columns, *about, body + 1);
    column.about.types = ~0U;
    column.about.lifetime = Lifetime::constant;  // until a run takes it up
    if (const std::optional<Number> number = parse_number(field); number && is_finite(number->value))
      column.set_number(body, 0, number->value);
  }

  void read_label(Role role, std::string_view field, std::size_t body) {
    if (role == Role::id) {
      const std::optional<std::uint64_t> id = parse_id(field);
      has_ids_ = has_ids_ && id.has_value();
      file_.bodies.id[body] = id.value_or(0);
    } else if (role == Role::softening || role == Role::energy) {
      // A bad one must not stop a run that has no use for it.
      const std::optional<Number> number = parse_number(field);
      role == Role::energy ? file_.bodies.gas.resize(body + 1) : file_.bodies.softening.resize(body + 1, kNoSoftening);
      if (!field.empty())
        value_of(file_.bodies, body, role) =
            number && number->value >= 0 && is_finite(number->value) ? numbers_.read(field, body, role) : NAN;
    } else if (role == Role::radius) {
      read_radius(field, body);
    } else if (const auto birth = role == Role::birth ? parse_number(field) : std::nullopt;
               birth && is_finite(birth->value)) {
      file_.bodies.gas.resize(body + 1);
      value_of(file_.bodies, body, role) = numbers_.read(field, body, role);
    } else if (role == Role::type) {
      file_.bodies.type[body] = type_in(field);
    } else if (role == Role::time) {
      // Dates count in the order in which they first come.
      const std::optional<Number> number = parse_number(field);
      const bool is_date = !number || !is_finite(number->value);
      if (body > 0 && is_date == dates_.empty() && odd_time_line_ == 0) odd_time_line_ = lines_.number();
      times_.push_back(is_date ? dates_.emplace(field, static_cast<double>(dates_.size())).first->second
                               : number->value);
    } else if (role == Role::name) {
      names_.resize(body + 1);
      names_[body] = name_in(field);
    }
  }

  /// A bad one must not stop a run that has no use for it.
  void read_radius(std::string_view field, std::size_t body) {
    const std::optional<Number> number = parse_number(field);
    if (number && number->value > 0 && is_finite(number->value)) {
      value_of(file_.bodies, body, Role::radius) = numbers_.read(field, body, Role::radius);
    } else if (!field.empty() && !(number && number->value == 0) && !std::exchange(has_other_radii_, true)) {
      file_.notes.push_back(fmt::format("line {}: the radius '{:.40}' is not a positive number; such bodies are points",
                                        lines_.number(), field));
    }
  }

  /// A label of another kind, such as a spectral class, does no harm unless it may stand for gas.
  BodyType type_in(std::string_view field) {
    if (const std::optional<BodyType> type = parse_type(field)) return *type;
    const std::string fault =
        fmt::format("'{:.40}' is not a type, which is 0 to 5, or gas, halo, disc, bulge, star or black_hole", field);
    if (parse_number(field) || find_role(layout_.header, Role::energy) != nullptr) lines_.fail(fault);
    if (!std::exchange(has_other_types_, true))
      file_.notes.push_back(fmt::format("line {}: {}; such bodies count as stars", lines_.number(), fault));
    return BodyType::star;
  }

  /// The Princeton format names a body by its picture, as in "earth.gif". CSV doubles the quotes in a field.
  [[nodiscard]] std::string name_in(std::string_view field) const {
    if (field.starts_with('\'') && starts_as_formula(field.substr(1))) field.remove_prefix(1);
    std::string name = shorten_name(layout_.is_princeton ? field.substr(0, field.rfind('.')) : field);
    for (std::size_t at = name.find("\"\""); at != std::string::npos; at = name.find("\"\"", at + 1)) name.erase(at, 1);
    return name;
  }

  /// A column of that name may also hold each body's distance from the centre, or from the z axis.
  void drop_distances() {
    Bodies& bodies = file_.bodies;
    const auto is_distance = [&](const auto& entry) {
      const Vec3& place = bodies.position[entry.first];
      const double radius = entry.second.radius;
      return std::min(std::abs(norm(place) - radius), std::abs(std::hypot(place.x, place.y) - radius)) < 0.02 * radius;
    };
    if (bodies.globes.size() < 2 || !std::ranges::all_of(bodies.globes, is_distance)) return;
    bodies.globes.clear();
    file_.notes.emplace_back("the column radius holds distances from the centre, so it gives the bodies no size");
  }

  /// PeTar knows two sets of units, and its files name neither.
  void take_petar_units() {
    const double mass = global_mass(file_.bodies);
    if (mass > 0.2 && mass < 1.5) return;
    file_.units = {"pc", "Myr", "Msun"};
    file_.gravity = file_.units.gravity().value_or(1);
    file_.notes.emplace_back(
        "its mass is not near 1, so it is taken to count in Msun, pc and Myr, as under PeTar's -u 1; --gravity 1 is "
        "for -u 0");
  }

  void check_count() {
    const std::size_t count = file_.bodies.size();
    const std::string commented =
        fmt::format("some rows start as comments do ({} from line {} on)", commented_rows_, first_commented_row_);
    if (count == 0 && commented_rows_ > 0) lines_.fail("no bodies found; " + commented);
    if (count == 0)
      lines_.fail("no bodies found; expected rows of m x y z vx vy vz, or a header that names the columns");
    if (!layout_.stated_counts.empty() && !has_stated_count())
      lines_.fail(fmt::format("the file announces {} bodies, but holds {}", layout_.stated_counts.front(), count));
    if (commented_rows_ > 0) file_.notes.push_back(commented + ", and are left out");
  }

  /// Returns whether the time has come from a column.
  bool keep_latest_time() {
    Bodies& bodies = file_.bodies;
    if (times_.size() != bodies.size()) return false;
    const Heading* column = find_role(layout_.header, Role::time);
    const std::string source = column != nullptr ? fmt::format("column '{}'", column->name) : "the comments";
    const bool numbered = has_ids_ && find_role(layout_.header, Role::id) != nullptr;
    std::vector<std::uint64_t> identities = numbered ? bodies.id : std::vector<std::uint64_t>();
    if (!numbered && names_.size() == bodies.size())
      std::ranges::transform(names_, std::back_inserter(identities), std::hash<std::string>());
    const RowTimes kind = judge_times(times_, identities);
    if (kind == RowTimes::unclear && column != nullptr) {
      lines_.fail(fmt::format("{} holds several times; keep the rows of one, or rename it if all are different bodies",
                              source));
    }
    if (kind == RowTimes::of_each_body && column != nullptr) {
      file_.notes.push_back(fmt::format("{} holds several times, but each row is taken to be another body", source));
      return false;
    }
    if (kind == RowTimes::one) return false;
    if (odd_time_line_ != 0) lines_.fail_at(odd_time_line_, source + " holds several times, but not all are numbers");

    const double latest = std::ranges::max(times_);
    std::vector<std::size_t> rows;
    const PlaceMap<Globe> globes = std::exchange(bodies.globes, {});
    for (std::size_t row = 0; row < times_.size(); ++row) {
      if (times_[row] != latest) continue;
      if (!names_.empty()) names_[rows.size()] = names_[row];
      if (globes.contains(row)) bodies.globes[rows.size()] = globes.at(row);
      rows.push_back(row);
    }
    keep_rows(bodies, rows);
    names_.resize(std::min(names_.size(), rows.size()));
    file_.notes.push_back(
        fmt::format("by {} the table holds several times; only the latest is read ({} rows)", source, bodies.size()));
    const bool is_clock = column == nullptr || (!column->is_loose && dates_.empty());
    if (is_clock) bodies.time = latest;
    return is_clock && column != nullptr;
  }

  void name_and_number_bodies() {
    Bodies& bodies = file_.bodies;
    for (std::size_t body = 0; body < names_.size(); ++body) {
      if (!names_[body].empty()) bodies.names[body] = names_[body];
    }
    if (has_ids_ && find_role(layout_.header, Role::id) == nullptr) std::iota(bodies.id.begin(), bodies.id.end(), 0);
    if (!has_ids_) std::ranges::fill(bodies.id, 0);
    const bool all_alike = std::ranges::count(bodies.id, bodies.id[0]) == std::ssize(bodies.id);
    if (!make_ids_unique(bodies) || all_alike) return;
    file_.notes.emplace_back(
        "ids repeat, yet each row is taken to be another body; a time column would part several times");
  }

  Lines& lines_;
  TablePreamble preamble_{lines_};
  const TableLayout& layout_ = preamble_.layout();
  TableNumbers numbers_{lines_};
  std::size_t most_bodies_ = most_readable_bodies();
  std::vector<ColumnDescription> declared_ = columns_of(standard_modules());
  BodyFile file_;
  Fields fields_;
  std::string settings_;
  bool has_ids_ = true;
  bool has_other_types_ = false;
  bool has_other_radii_ = false;
  std::vector<std::string> names_;
  std::vector<double> times_;  // of each row, if they are given
  std::map<std::string, double> dates_;
  std::size_t odd_time_line_ = 0;  // the first that mixes dates and numbers
  std::optional<double> commented_time_;
  std::size_t commented_rows_ = 0;
  std::size_t first_commented_row_ = 0;
};

}  // namespace

BodyFile read_text_table(std::istream& text, const std::string& name, Numbers numbers, const Selection& selection) {
  Lines lines(text, name);
  if (std::optional<BodyFile> catalogue = read_text_catalogue(lines, selection)) return std::move(*catalogue);
  return TableReader(lines).read(numbers);
}

BodyFile read_text_table(const std::filesystem::path& path, Numbers numbers, const Selection& selection) {
  std::ifstream text(path, std::ios::binary);
  if (!text) throw Error(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  return read_text_table(text, path.string(), numbers, selection);
}

}  // namespace virial
