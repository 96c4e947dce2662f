// What several ranks cannot do. Each function throws a UsageError that names it.
#pragma once

#include <string_view>

#include "sim/core/parameters.hpp"

namespace virial {

struct Description;

[[noreturn]] void refuse_on_ranks(std::string_view what);

/// `bodies` is 0 while their number is not known.
void require_covered(const Physics& physics, std::size_t bodies = 0);
/// As far as it shows before there are bodies.
void require_covered(const Description& scene);

}  // namespace virial
