#pragma once

#include <nlohmann/json.hpp>

#include "sim/core/profile.hpp"
#include "sim/core/units.hpp"
#include "sim/core/vec3.hpp"

namespace virial::app {

using Report = nlohmann::ordered_json;

inline Report to_report(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

Report to_report(const Profile::Totals& totals, double factor);

/// As one JSON object, or as aligned lines for people.
void print_report(const Report& report, bool json);

/// Where the units have an epoch.
void add_date(Report& report, const Units& units, double time);

}  // namespace virial::app
