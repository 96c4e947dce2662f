// CSV output: rows in the bodies' order, with the shortest digits that read back exactly.
#pragma once

#include <filesystem>
#include <span>

#include "sim/core/field.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

void write_bodies_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& /*run*/ = {});
void write_field_csv(const std::filesystem::path& path, std::span<const std::uint64_t> ids, const Field& field);

}  // namespace virial
