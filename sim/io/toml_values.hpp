// Single values of TOML, to and from text.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <string_view>

namespace virial {

/// The shortest text that reads back exactly, and that TOML takes for a float.
std::string as_toml(double value);
std::string as_toml(const std::string& text);

/// Without quotes, or the brackets of a vector, and with no more digits than one reads.
std::string as_typed(std::string_view value);

/// Also one in quotes.
std::optional<double> finite_number(const toml::node& node);
std::optional<double> date_in(const toml::node& node);

}  // namespace virial
