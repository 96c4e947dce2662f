#pragma once

#include "sim/forces/fields/field_values.hpp"
#include "sim/forces/term.hpp"

namespace virial {

kernels::Wells wells_in_frame(const FixedField& field, const FieldRequest& request);

/// The request's fixed fields.
std::unique_ptr<ForceTerm> make_fields_term(Store& store, Tree& tree, const ForceMethod& method);

}  // namespace virial
