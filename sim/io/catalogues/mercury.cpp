// The big.in and small.in of Mercury6 (Chambers 1999). Coordinates are about the central body, which is not in them.

#include <numbers>
#include <regex>
#include <utility>

#include "sim/core/spelling.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/io/catalogues/orbiters.hpp"
#include "sim/io/catalogues/readers.hpp"

namespace virial::catalogues {
namespace {

class MercuryReader {
 public:
  explicit MercuryReader(Lines& lines) : lines_(lines), rows_(lines.name(), "Mercury6") {}

  BodyFile read(const Selection& selection) && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!trim(*line).starts_with(')')) take(*line);
    }
    add_body();
    if (!has_masses_ && has_dates_ && rows_.size() > 0) return std::move(rows_).among_planets(selection);
    BodyFile file = std::move(rows_).about_star(std::nullopt, {.gravity = selection.gravity});
    if (selection.date && file.units.epoch) move_to(*selection.date, file);
    if (selection.has_sun) leave_out_sun(file);
    file.notes.emplace_back("the central body, which param.in describes, is taken to be the Sun");
    return file;
  }

 private:
  static constexpr std::size_t kNumbers = 9;  // with the spin

  void take(std::string_view line) {
    static const std::regex kAroundSign(R"(\s*=\s*)");
    const std::string text = std::regex_replace(std::string(line.substr(0, 1000)), kAroundSign, "=");
    const std::string plain = plain_spelling(trim(text));
    const std::string_view value = trim(std::string_view(text).substr(text.rfind('=') + 1));
    if (plain.starts_with("style")) {
      style_ = plain_spelling(value.substr(0, 3));
    } else if (plain.starts_with("epoch")) {
      epoch_ = number_of(value);
    } else {
      split_fields(text, ' ', fields_);
      if (fields_.empty()) return;
      if (!body_ || numbers_.size() >= kNumbers || !parse_number(fields_[0])) return start_body();
      for (const std::string_view field : fields_) numbers_.push_back(number_of(field));
    }
  }

  [[nodiscard]] double number_of(std::string_view field) const {
    const std::optional<Number> number = parse_number(field);
    if (!number || !is_finite(number->value)) lines_.fail(fmt::format("'{:.40}' is not a number", field));
    return number->value;
  }

  void start_body() {
    constexpr double kDensityUnit = 1.6837e6;  // g/cm^3, in Msun/AU^3
    add_body();
    Orbiter& body = body_.emplace(Orbiter{.name = std::string(fields_[0]), .epoch = epoch_});
    body_line_ = lines_.number();
    double density = 1;
    for (const std::string_view field : std::span(fields_).subspan(1)) {
      const std::string key = plain_spelling(field.substr(0, field.find('=')));
      const double value = number_of(field.substr(field.find('=') + 1));
      if (key == "m") body.mass = value;
      if (key == "d") density = value;
      if (key == "ep") body.epoch = value;
    }
    if (body.mass > 0 && density > 0)
      body.radius = std::cbrt(body.mass / (4 * std::numbers::pi / 3 * density * kDensityUnit));
    if (body.mass > 1e-9) body.kind = BodyKind::planet;
  }

  void add_body() {
    std::optional<Orbiter> body = std::exchange(body_, {});
    const std::vector<double> n = std::exchange(numbers_, {});
    if (!body) return;
    if (n.size() < 6)
      lines_.fail_at(body_line_, fmt::format("{:.40} has {} numbers, and needs nine", body->name, n.size()));
    const bool is_dated = body->epoch > 1e6;
    if (style_ == "car") {
      body->orbit = State{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
    } else if (style_ == "ast") {
      body->orbit = Elements{n[0], n[1], n[2], n[4], n[3], n[5]};
    } else if (style_ == "com") {
      body->orbit = Elements{0, n[1], n[2], n[4], n[3], 0, n[0], n[5] - (is_dated ? 0 : body->epoch.value_or(0))};
    } else {
      lines_.fail_at(body_line_, "the style must be Cartesian, Asteroidal or Cometary");
    }
    if (!is_dated) body->epoch.reset();
    has_masses_ = has_masses_ || body->kind == BodyKind::planet;
    has_dates_ = has_dates_ && is_dated;
    try {
      rows_.add(std::move(*body));
    } catch (const BadRow& bad) {
      rows_.tally.skip(bad.reason, fmt::format("line {}", body_line_));
    }
  }

  /// The file's own planets are integrated there.
  void move_to(double date, BodyFile& file) const {
    constexpr double kLeg = 64;  // days
    require_in_ephemeris(date);
    const double days = date - file.units.epoch.value_or(date);
    if (global_count_massive(file.bodies) > kFewBodies || std::abs(days) > kLastDate - kFirstDate)
      lines_.fail("so many planets or years are too slow to bring to another date; run them --until that");
    const auto legs = static_cast<int>(std::ceil(std::abs(days) / kLeg));
    for (int leg = 0; leg < legs; ++leg) advance_adaptively(file.bodies, {{.constant = file.gravity}}, days / legs, {});
    file.units.epoch = date;
  }

  static void leave_out_sun(BodyFile& file) {
    Bodies& bodies = file.bodies;
    const std::size_t sun = bodies.size() - 1;
    for (std::size_t i = 0; i < sun; ++i) {
      bodies.position[i] -= bodies.position[sun];
      bodies.velocity[i] -= bodies.velocity[sun];
    }
    bodies.resize(sun);
    bodies.names.erase(sun);
    bodies.globes.erase(sun);
    file.catalogue.is_about_sun = true;
  }

  Lines& lines_;
  Orbiters rows_;
  Fields fields_;
  std::string style_;
  std::optional<double> epoch_;
  std::optional<Orbiter> body_;
  std::size_t body_line_ = 0;
  std::vector<double> numbers_;
  bool has_masses_ = false;
  bool has_dates_ = true;
};

}  // namespace

bool starts_mercury(std::string_view line) { return plain_spelling(trim(line).substr(0, 5)) == ")o+_0"; }

BodyFile read_mercury(Lines& lines, const Selection& selection) { return MercuryReader(lines).read(selection); }

}  // namespace virial::catalogues
