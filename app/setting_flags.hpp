// A flag for each setting.
#pragma once

#include "app/flags.hpp"
#include "sim/modules/all_settings.hpp"

namespace virial::app::flags {

inline Reader number_into(const SettingDescription& setting, PhysicsChoices& choices, PhysicsAmounts& amounts) {
  return [&](const std::string& text) {
    if (&setting == &setting::kSoftening) {
      if (text == "own" || !choices[setting::kOwnSoftening]) choices.set(setting::kOwnSoftening, text == "own");
      if (text == "own") return;
    }
    std::optional<double> plain;
    std::optional<Amount> amount;
    (setting.range.dimension != Dimension() ? amount_into(plain, amount, setting.range.dimension)
                                            : real_into(plain))(text);
    if (plain) choices.choose(setting, *plain);
    if (amount) amounts[&setting] = *amount;
  };
}

inline void add_setting_flag(CLI::App& command, const SettingDescription& setting, PhysicsChoices& choices,
                             PhysicsAmounts& amounts) {
  const std::string flag = "--" + setting.flag();
  const std::string names = fmt::format("{}", fmt::join(setting.choices, "|"));
  CLI::Option* option = nullptr;
  if (setting.kind == SettingKind::number) {
    option = add(command, flag, &setting == &setting::kSoftening ? "X|own" : "X", setting.help,
                 number_into(setting, choices, amounts));
  } else if (setting.kind == SettingKind::flag) {
    option = command.add_flag_function(
        fmt::format("{},!--no-{}", flag, setting.flag()),
        [&](std::int64_t votes) { choices.choose(setting, votes > 0 ? 1.0 : 0.0); }, setting.help);
  } else if (setting.kind == SettingKind::choice) {
    option = add(command, flag, names, setting.help, [&, names](const std::string& text) {
      const auto found = std::ranges::find(setting.choices, text);
      if (found == setting.choices.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, names));
      choices.choose(setting, static_cast<double>(found - setting.choices.begin()));
    });
  } else if (setting.kind == SettingKind::parts) {
    option = add_many(command, flag, "PART", setting.help, [&](const std::string& text) {
      auto parts = std::get<std::vector<Part>>(choices.value_of(setting).value_or(std::vector<Part>()));
      parts.push_back(part_named(text));
      choices.choose(setting, parts);
    });
  }
  if (option != nullptr) option->group("Physics");
}

inline void add_setting_flags(CLI::App& command, PhysicsChoices& choices, PhysicsAmounts& amounts) {
  for (const SettingDescription* setting : all_settings()) add_setting_flag(command, *setting, choices, amounts);
}

}  // namespace virial::app::flags
