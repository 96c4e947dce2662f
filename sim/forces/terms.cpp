#include "sim/forces/direct/direct.hpp"
#include "sim/forces/fields/fields.hpp"
#include "sim/forces/gas/sph.hpp"
#include "sim/forces/multipole/multipole.hpp"
#include "sim/forces/term.hpp"

namespace virial {

std::vector<MakeTerm> all_terms() { return {make_gas_term, make_direct_term, make_multipole_term, make_fields_term}; }

}  // namespace virial
