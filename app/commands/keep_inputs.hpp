#pragma once

#include <filesystem>
#include <span>

#include "sim/core/ranks.hpp"

namespace virial::app {

bool is_one_of(const std::filesystem::path& file, std::span<const std::filesystem::path> files);

/// Both precede writing to `output`. They set aside what is there, and say so: whatever it is, or only an input.
void keep_earlier(const std::filesystem::path& output, const Ranks& ranks = {});
void keep_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs,
                 const Ranks& ranks = {});

}  // namespace virial::app
