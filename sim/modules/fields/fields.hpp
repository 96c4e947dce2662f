#pragma once

#include "sim/engine/module.hpp"
#include "sim/modules/fields/field_values.hpp"

namespace virial {

kernels::Potentials potentials_in_frame(const FixedField& field, const FieldRequest& request);

std::shared_ptr<const Module> fields_module();

}  // namespace virial
