// CSV output: rows in the bodies' order, with the shortest digits that read back exactly.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "sim/analysis/web.hpp"
#include "sim/core/field.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

void write_bodies_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& /*run*/ = {});
/// The same, with the id of each body's primary and the elements of its orbit.
void write_elements_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);
void write_field_csv(const std::filesystem::path& path, std::span<const std::uint64_t> ids, const Field& field);

void write_spectrum_csv(const std::filesystem::path& path, std::span<const PowerBand> bands,
                        const std::function<double(double)>& linear);
void write_haloes_csv(const std::filesystem::path& path, std::span<const Halo> haloes, const Bodies& bodies);

}  // namespace virial
