#include "sim/io/setting_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/io/field_tables.hpp"
#include "sim/modules/all_settings.hpp"

namespace virial {
namespace {

void describe_setting(TomlFields& fields, const char* key, const SettingDescription& setting, PhysicsChoices& choices) {
  const std::optional<SettingValue> chosen = choices.value_of(setting);
  // `describe` reads or writes an optional Key, which is held as a Held.
  const auto visit = [&]<class Key, class Held>(Key /*tag*/, Held /*tag*/, const auto& describe) {
    std::optional<Key> value;
    if (chosen) value = static_cast<Key>(std::get<Held>(*chosen));
    describe(value);
    if (value) choices.choose(setting, static_cast<Held>(*value));
  };
  using Parts = std::vector<Part>;
  using Fields = std::vector<FixedField>;
  switch (setting.kind) {
    case SettingKind::number:
      return visit(0.0, 0.0, [&](auto& value) { fields.number(key, value, setting.range); });
    case SettingKind::flag:
      return visit(false, 0.0, [&](auto& value) { fields.flag(key, value); });
    case SettingKind::choice:
      return visit(std::size_t{}, 0.0, [&](auto& value) { fields.word(key, value, setting.choices); });
    case SettingKind::parts:
      return visit(Parts(), Parts(), [&](auto& value) { fields.parts(key, value); });
    case SettingKind::fields:
      return visit(Fields(), Fields(), [&](auto& value) {
        Fields listed = value.value_or(Fields());
        describe_fields(fields, listed);
        if (!listed.empty()) value = listed;
      });
  }
}

bool is_in(const SettingDescription& setting, Scope scope) { return setting.is_live || scope == Scope::all; }

std::string values_of(const SettingDescription& setting) {
  const Range& range = setting.range;
  switch (setting.kind) {
    case SettingKind::flag:
      return "`true`, `false`";
    case SettingKind::choice:
      return fmt::format("`{}`", fmt::join(setting.choices, "`, `"));
    case SettingKind::parts:
      return "parts";
    case SettingKind::fields:
      return "tables";
    default:
      break;
  }
  if (range.dimension != Dimension()) return range.dimension == kOfTime ? "a time" : "a length";
  return range.high == DBL_MAX
             ? fmt::format("{:g} or more", range.low)
             : fmt::format("{:g} to {:g}{}{}", range.low, range.high, *setting.unit != 0 ? " " : "", setting.unit);
}

}  // namespace

void describe_settings(TomlFields& fields, std::string_view table, PhysicsChoices& choices, Scope scope) {
  for (const SettingDescription* setting : all_settings()) {
    if (setting->table == table && is_in(*setting, scope))
      describe_setting(fields, setting->scene_key(), *setting, choices);
  }
  if (table == setting::kDt.table)
    fields.require(choices[setting::kDt] != 0, "dt", "the step size dt must not be zero");
}

void describe_module_tables(TomlFields& fields, PhysicsChoices& choices, Scope scope, const MoreKeys& more) {
  std::vector<std::string_view> done{"physics", ""};
  for (const SettingDescription* first : all_settings()) {
    const std::string_view table = first->table;
    if (std::ranges::count(done, table) > 0) continue;
    done.push_back(table);
    const bool is_stated = std::ranges::any_of(all_settings(), [&](const SettingDescription* setting) {
      return setting->table == table && choices.value_of(*setting);
    });
    fields.table(first->table, is_stated || (more.table == table && more.are_stated), [&](TomlFields& keys) {
      describe_settings(keys, table, choices, scope);
      if (more.table == table) more.describe(keys);
    });
  }
  describe_settings(fields, "", choices, scope);
}

void describe_by_name(TomlFields& fields, PhysicsChoices& choices, Scope scope) {
  for (const SettingDescription* setting : all_settings()) {
    if (*setting->table != 0 && is_in(*setting, scope)) describe_setting(fields, setting->name, *setting, choices);
  }
  describe_settings(fields, "", choices, scope);
}

void complete_fields(PhysicsChoices& choices, const Units& units) {
  std::optional<std::vector<FixedField>> fields = choices[setting::kFields];
  if (fields) complete_fields(*fields, units);
  choices.set(setting::kFields, fields);
}

std::string settings_as_markdown() {
  std::string table = "| Name | Scene key | Values | Default | Live | Meaning |\n|---|---|---|---|---|---|\n";
  for (const SettingDescription* setting : all_settings()) {
    table += fmt::format("| `{}` | `{}{}{}` | {} | {} | {} | {} |\n", setting->name, setting->table,
                         *setting->table != 0 ? "." : "", setting->scene_key(), values_of(*setting),
                         setting->read_member != nullptr ? "by the source" : fmt::format("{:g}", setting->usual),
                         setting->is_live ? "yes" : "no", setting->help);
  }
  return table;
}

}  // namespace virial
