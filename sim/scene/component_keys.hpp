#pragma once

#include "sim/io/toml_fields.hpp"
#include "sim/scene/description.hpp"

namespace virial {

/// A table headed [[component]]. Its file is named from `folder`.
void describe_component(TomlFields& fields, Component& part, const std::filesystem::path& folder);

void describe_cosmology(TomlFields& fields, Cosmology& cosmology, const std::filesystem::path& folder);
/// It is written relative to `folder`.
void describe_file_name(TomlFields& fields, const char* key, std::string& file, const std::filesystem::path& folder);
void describe_warmth(TomlFields& fields, Warmth& warmth);

}  // namespace virial
