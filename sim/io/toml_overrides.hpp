// Dotted keys in a parsed TOML file, matched as TomlFields matches them.
#pragma once

#include <toml++/toml.h>

#include "sim/io/toml_fields.hpp"

namespace virial {

/// Null if it is not there.
const toml::node* find_dotted(toml::table& root, std::string_view key);

/// Makes the tables on the way. The new nodes have no line. Throws UsageError.
void apply_override(toml::table& root, const Override& change);

}  // namespace virial
