// Files of real objects, as the archives give them out. docs/sky.md says what each reader takes for what is missing.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/text_lines.hpp"

namespace virial {

/// Unset, with no line taken, if the text is no catalogue. Throws for one in a format that is not read.
std::optional<BodyFile> read_text_catalogue(Lines& lines, const Selection& selection);

BodyFile read_fits_catalogue(const std::filesystem::path& path, const Selection& selection);

}  // namespace virial
