// Settings as TOML.
#pragma once

#include "sim/io/toml_fields.hpp"
#include "sim/settings/choices.hpp"

namespace virial {

enum class Scope : std::uint8_t { all, live };

/// The keys of one of a scene's tables.
void describe_settings(TomlFields& fields, std::string_view table, PhysicsChoices& choices, Scope scope);

/// Keys of a table that are no settings.
struct MoreKeys {
  std::string_view table;
  bool are_stated = false;
  TomlFields::Describe describe;
};

/// All tables but [physics].
void describe_module_tables(TomlFields& fields, PhysicsChoices& choices, Scope scope, const MoreKeys& more = {});

/// In one table, by their names.
void describe_by_name(TomlFields& fields, PhysicsChoices& choices, Scope scope);

/// As complete_fields(), for any that are chosen.
void complete_fields(PhysicsChoices& choices, const Units& units);

/// The manual's table.
std::string settings_as_markdown();

}  // namespace virial
