// Which column of a table holds what.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/io/text_fields.hpp"

namespace virial {

enum class Column : std::uint8_t { mass, x, y, z, vx, vy, vz, id, type, name, other };

using Columns = std::vector<Column>;

const char* name_of(Column column);

/// The columns that a line names, if it is a header: one that has x and y.
std::optional<Columns> parse_header(const Fields& fields);

/// Why a header cannot describe bodies; empty if it can.
std::string header_fault(const Columns& columns);

/// Whether a row that starts with this field is a spreadsheet's sum of the others.
bool is_totals_label(std::string_view field);

/// Gadget's number or a name. Other labels mean a star.
BodyType parse_type(std::string_view field);

}  // namespace virial
