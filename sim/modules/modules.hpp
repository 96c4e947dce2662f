// The modules that every run may use.
#pragma once

#include "sim/engine/module.hpp"

namespace virial {

/// In the order in which they are asked.
const Modules& standard_modules();

Modules used_by(const Physics& physics, const Modules& all = standard_modules());
std::vector<MakeTerm> terms_of(const Modules& modules);
std::vector<ColumnDescription> columns_of(const Modules& modules);

}  // namespace virial
