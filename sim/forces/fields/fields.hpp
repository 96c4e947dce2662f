#pragma once

#include "sim/forces/term.hpp"

namespace virial {

/// The request's fixed fields.
std::unique_ptr<ForceTerm> make_fields_term(Store& store, Tree& tree, const ForceMethod& method);

}  // namespace virial
