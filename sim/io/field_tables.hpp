// Fixed fields as TOML, for scenes and snapshots.
#pragma once

#include "sim/core/fixed_field.hpp"
#include "sim/io/toml_fields.hpp"

namespace virial {

/// The tables headed [[field]]. A `milky-way` that leaves out its size or speed has zero there.
void describe_fields(TomlFields& table, std::vector<FixedField>& fields);

/// Gives each `milky-way` what it left out. Throws if the units are not known.
void complete_fields(std::vector<FixedField>& fields, const Units& units);

}  // namespace virial
