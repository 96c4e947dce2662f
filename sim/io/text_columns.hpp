// Which column of a table holds what, and in which unit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/io/text_fields.hpp"

namespace virial {

enum class Role : std::uint8_t {
  mass,
  x,
  y,
  z,
  vx,
  vy,
  vz,
  softening,
  radius,
  energy,
  birth,
  time,
  id,
  type,
  name,
  other
};

const char* name_of(Role role);

struct Heading {
  Role role = Role::other;
  std::string name;
  std::string unit;
  bool is_loose = false;  ///< the name often means something else, as "u" does, and yields to a surer one

  [[nodiscard]] bool is_gm() const;
  /// Of the roles up to time.
  [[nodiscard]] Dimension dimension() const;
};

using Header = std::vector<Heading>;

/// Takes any line for a header. With `blanks`, a unit may be a field of its own, as in "x [kpc] y [kpc]".
Header parse_header(const Fields& fields, bool blanks);

/// Null if there is none.
const Heading* find_role(const Header& header, Role role);

/// Gives the headings their units, if the line is a row of them. A `doubtful` line needs two that fit.
bool take_units(Header& header, const Fields& fields, bool doubtful);

/// What its names show the table to have in place of x, y and z; null if nothing.
const char* other_coordinates(const Header& header);

/// Of columns that claim one role, it goes to the surest. Returns why the header cannot describe bodies; empty if it
/// can.
std::string settle_roles(Header& header);

/// Whether a row that starts with this field is a spreadsheet's sum of the others.
bool is_totals_label(std::string_view field);

/// Gadget's number or a name; a star for none.
std::optional<BodyType> parse_type(std::string_view field);

}  // namespace virial
