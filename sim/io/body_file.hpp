#pragma once

#include <string>
#include <vector>

#include "sim/core/bodies.hpp"

namespace virial {

/// What a reader found: at least one body, all values finite and no mass negative.
struct BodyFile {
  Bodies bodies;
  std::string format;
  double gravity = 1;
  std::vector<std::string> notes;  ///< assumptions that the user should hear of
};

/// Numbers the bodies from zero unless their ids are unique.
void make_ids_unique(Bodies& bodies);

}  // namespace virial
