#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/text_columns.hpp"

namespace virial {

/// Gives a table the units that its header names, and their G. Only axes that differ from the first are converted, and
/// the time if it is `timed` by a column.
void apply_table_units(const Header& header, bool timed, Numbers numbers, BodyFile& file);

}  // namespace virial
