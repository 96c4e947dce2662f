#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

inline constexpr Setting<std::vector<FixedField>> kFields{[](auto& physics) -> auto& {return physics.gravity.fields;
}
, { .name = "fields", .table = "", .key = "field", .help = "Gravity from matter that is not simulated" }
}
;

}  // namespace virial::setting
