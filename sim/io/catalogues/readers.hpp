// Each kind of catalogue has a test for a line or a header that shows it, and a reader.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/catalogues/table.hpp"
#include "sim/io/text_lines.hpp"

namespace virial::catalogues {

bool starts_horizons_rows(std::string_view line);
BodyFile read_horizons(Lines& lines, const Selection& selection);

bool is_mpc_row(std::string_view line);
BodyFile read_mpc(Lines& lines, const Selection& selection);

bool starts_mercury(std::string_view line);
BodyFile read_mercury(Lines& lines, const Selection& selection);

bool has_elements(const Header& header);
/// Whether a column named M or m is that, and no mass.
bool is_mean_anomaly(const Header& header, std::size_t column);
BodyFile read_elements(Table& table, const Selection& selection);

bool has_exoplanets(const Header& header);
BodyFile read_exoplanets(Table& table, const Selection& selection);

bool has_astrometry(const Header& header);
BodyFile read_astrometry(Table& table, const Selection& selection);

}  // namespace virial::catalogues
