// The keys of a scene that say how it is shown.
#pragma once

#include "sim/scene/description.hpp"

namespace virial {

inline constexpr Range kSeconds{0, 1e6};

void describe_look(TomlFields& fields, Look& look, const std::filesystem::path& folder);
void describe_camera(TomlFields& fields, Description& scene);
void describe_pace(TomlFields& fields, std::vector<PaceKey>& pace);
void describe_captions(TomlFields& fields, std::vector<Caption>& captions);
/// Its sliders and its comparison.
void describe_lesson(TomlFields& fields, Description& scene);

}  // namespace virial
