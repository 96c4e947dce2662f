// The keys of a scene that say how it is shown.
#pragma once

#include "sim/scene/description.hpp"

namespace virial {

inline constexpr Range kSeconds{0, 1e6};

/// What a scene's looks hold in all. A few bytes can stand for a million ids, or for all the parts of the look before.
struct LookTotals {
  std::size_t parts = 0;
  std::size_t ids = 0;
};

/// Without `has_parts` they are not written, and so are those of the look before.
void describe_look(TomlFields& fields, Look& look, const std::filesystem::path& folder, LookTotals& totals,
                   bool has_parts = true);
void describe_camera(TomlFields& fields, Description& scene);
void describe_pace(TomlFields& fields, std::vector<PaceKey>& pace);
void describe_captions(TomlFields& fields, std::vector<Caption>& captions);
/// Its sliders and its comparison.
void describe_lesson(TomlFields& fields, Description& scene);

}  // namespace virial
