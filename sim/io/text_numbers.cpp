#include "sim/io/text_numbers.hpp"

#include <cmath>

namespace virial {
namespace {

unsigned bit_of(DecimalMark mark, Role role) {
  return (mark == DecimalMark::comma_or_thousands ? 0x10000U : 1U) << static_cast<unsigned>(role);
}

}  // namespace

double TableNumbers::read(std::string_view field, std::size_t body, Role role) {
  const std::optional<Number> number = parse_number(field);
  if (!number || !is_finite(number->value)) {
    lines_.fail(fmt::format("{} is '{:.40}', which is not a {}number", name_of(role), field, number ? "finite " : ""));
  }
  Example& example = examples_.at(static_cast<std::size_t>(number->mark));
  if (example.line == 0) example = {lines_.number(), std::string(field)};
  has_groups_ = has_groups_ || number->grouped;
  if (number->mark >= DecimalMark::point_or_thousands) {
    if (doubts_.size() <= body) doubts_.resize(body + 1);
    doubts_[body] |= bit_of(number->mark, role);
  }
  return number->value;
}

void TableNumbers::take_as_thousands(Bodies& bodies, DecimalMark mark) const {
  for (std::size_t body = 0; body < doubts_.size(); ++body) {
    for (const Role role : {Role::mass, Role::x, Role::y, Role::z, Role::vx, Role::vy, Role::vz, Role::softening,
                            Role::radius, Role::energy, Role::birth}) {
      if ((doubts_[body] & bit_of(mark, role)) == 0) continue;
      value_of(bodies, body, role) = std::round(1000 * value_of(bodies, body, role));
    }
  }
}

void TableNumbers::settle(BodyFile& file) const {
  const auto& [none, point, comma, doubtful_point, doubtful_comma] = examples_;
  const Example& any_point = point.line != 0 || has_groups_ ? point : doubtful_point;
  if (comma.line != 0 && any_point.line != 0) {
    lines_.fail_at(comma.line, fmt::format("'{}' has a decimal comma, but '{}' on line {} has a point; use one of them",
                                           comma.text, any_point.text, any_point.line));
  }
  if (comma.line != 0) return take_as_thousands(file.bodies, DecimalMark::point_or_thousands);
  if (doubtful_comma.line == 0) return;
  if (point.line == 0) {
    lines_.fail_at(doubtful_comma.line, fmt::format("the comma in '{}' may mark decimals or thousands; use a decimal "
                                                    "point and no thousands separator",
                                                    doubtful_comma.text));
  }
  take_as_thousands(file.bodies, DecimalMark::comma_or_thousands);
  if (has_groups_) return;
  file.notes.push_back(
      fmt::format("the comma in '{}' on line {} is taken to mark thousands, as '{}' has a decimal point",
                  doubtful_comma.text, doubtful_comma.line, point.text));
}

}  // namespace virial
