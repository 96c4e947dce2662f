#include "sim/settings/setting.hpp"

#include <cctype>

namespace virial {

SettingValue SettingDescription::read(const Physics& physics) const {
  if (read_member != nullptr) return read_member(physics);
  const auto found = physics.gravity.settings.find(name);
  return found != physics.gravity.settings.end() ? found->second : usual;
}

void SettingDescription::write(Physics& physics, const SettingValue& value) const {
  if (write_member != nullptr) return write_member(physics, value);
  physics.gravity.settings.erase(name);
  if (std::get<double>(value) != usual) physics.gravity.settings[name] = std::get<double>(value);
}

bool SettingDescription::allows(double number) const {
  if (kind == SettingKind::number)
    return (number >= range.low && number <= range.high) || read(Physics()) == SettingValue(number);
  return number >= 0 && number < (kind == SettingKind::flag ? 2 : static_cast<double>(choices.size())) &&
         number == std::floor(number);
}

std::string SettingDescription::flag() const {
  std::string text = name;
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string SettingDescription::snapshot_attribute() const {
  if (attribute != nullptr) return attribute;
  std::string text = name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || text[i - 1] == '_') text[i] = static_cast<char>(std::toupper(text[i]));
  }
  std::erase(text, '_');
  return text;
}

}  // namespace virial
