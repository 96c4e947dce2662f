#include "sim/settings/choices.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"

namespace virial {

PhysicsChoices::PhysicsChoices(std::initializer_list<ChosenValue> values) {
  for (const auto& [setting, value] : values) values_[setting] = value;
}

PhysicsChoices PhysicsChoices::between(const Physics& before, const Physics& after, Settings among) {
  PhysicsChoices changes;
  for (int round = 0; round < 2; ++round) {  // the second takes back what the first implies
    const Physics reached = changes.over(before);
    for (const SettingDescription* setting : among) {
      if (setting->read(round == 0 ? before : reached) != setting->read(after))
        changes.choose(*setting, setting->read(after));
    }
  }
  return changes;
}

std::optional<SettingValue> PhysicsChoices::value_of(const SettingDescription& setting) const {
  const auto found = values_.find(&setting);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

void PhysicsChoices::choose(const SettingDescription& setting, const std::optional<SettingValue>& value) {
  values_.erase(&setting);
  if (value) values_.emplace(&setting, *value);
}

Physics PhysicsChoices::over(Physics physics) const {
  const Physics before = physics;
  for (const auto& [setting, value] : values_) setting->write(physics, value);
  for (const auto& [setting, value] : values_) {
    if (setting->implies != nullptr && value != setting->read(before)) setting->implies(*this, physics);
  }
  return physics;
}

PhysicsChoices PhysicsChoices::over(const PhysicsChoices& others) const {
  PhysicsChoices both = *this;
  both.values_.insert(others.values_.begin(), others.values_.end());
  return both;
}

PhysicsChoices PhysicsChoices::without(const PhysicsChoices& others) const {
  PhysicsChoices rest = *this;
  for (const auto& [setting, value] : others.values_) rest.values_.erase(setting);
  return rest;
}

void PhysicsChoices::check() const {
  validate(over(Physics()));
  for (const auto& [setting, value] : values_) {
    if (const double* number = std::get_if<double>(&value); number != nullptr && !setting->allows(*number))
      throw UsageError(fmt::format("--{}: {} is not between {} and {}", setting->flag(), *number, setting->range.low,
                                   setting->range.high));
  }
}

PhysicsChoices in_units(const PhysicsAmounts& amounts, const Units& units) {
  PhysicsChoices choices;
  for (const auto& [setting, amount] : amounts)
    choices.choose(*setting, units.convert(amount, setting->range.dimension));
  choices.check();
  return choices;
}

}  // namespace virial
