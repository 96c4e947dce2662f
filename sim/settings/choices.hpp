#pragma once

#include <map>

#include "sim/settings/setting.hpp"

namespace virial {

/// Physics that someone chose. What is unset comes from elsewhere.
class PhysicsChoices {
 public:
  PhysicsChoices() = default;
  PhysicsChoices(std::initializer_list<ChosenValue> values);

  /// The least that turns one into the other.
  static PhysicsChoices between(const Physics& before, const Physics& after, Settings among);

  [[nodiscard]] std::optional<SettingValue> value_of(const SettingDescription& setting) const;
  void choose(const SettingDescription& setting, const std::optional<SettingValue>& value);

  template <class T>
  std::optional<T> operator[](const Setting<T>& setting) const {
    const std::optional<SettingValue> value = value_of(setting);
    return value ? std::optional(Setting<T>::unpack(*value)) : std::nullopt;
  }
  template <class T>
  void set(const Setting<T>& setting, const std::type_identity_t<std::optional<T>>& value) {
    choose(setting, value ? std::optional(Setting<T>::pack(*value)) : std::nullopt);
  }

  [[nodiscard]] Physics over(Physics physics) const;
  [[nodiscard]] PhysicsChoices over(const PhysicsChoices& others) const;
  /// Those of these choices that `others` leaves open.
  [[nodiscard]] PhysicsChoices without(const PhysicsChoices& others) const;
  /// Throws UsageError for a value that no run can use.
  void check() const;

  bool operator==(const PhysicsChoices&) const = default;

 private:
  std::map<const SettingDescription*, SettingValue> values_;
};

/// Choices that were given with a unit, and wait for the source's units to be known.
using PhysicsAmounts = std::map<const SettingDescription*, Amount>;

/// Throws UsageError.
PhysicsChoices in_units(const PhysicsAmounts& amounts, const Units& units);

}  // namespace virial
