#pragma once

#include <filesystem>
#include <istream>
#include <string>

#include "sim/io/body_file.hpp"

namespace virial {

/// Reads the UTF-8 tables that docs/files.md describes. Errors start with "name:line:".
BodyFile read_text_table(std::istream& text, const std::string& name, Numbers numbers = Numbers::in_units,
                         const Selection& selection = {});
BodyFile read_text_table(const std::filesystem::path& path, Numbers numbers = Numbers::in_units,
                         const Selection& selection = {});

}  // namespace virial
