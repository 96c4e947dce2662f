#pragma once

#include "common/errors.hpp"
#include "sim/core/ranks.hpp"

namespace virial::app {

/// What to tell the user of an exception, which may only echo another rank's. Afterwards the ranks are in step again.
inline std::string agree_on_cause(const std::exception& failure, const std::stop_token& stop, const Ranks& ranks) {
  const bool is_own = !stop.stop_requested() && dynamic_cast<const Cancelled*>(&failure) == nullptr;
  const std::string cause = ranks.regroup(is_own ? message_for(failure) : "");
  return cause.empty() ? "interrupted" : cause;
}

}  // namespace virial::app
