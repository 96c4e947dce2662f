// A setting is declared once. Its flag, its key in scenes and events, its attribute in snapshots and in Python, its
// widget and its line in the manual all come from that.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>

#include "sim/core/units.hpp"

namespace virial {

/// A switch or a choice is held as its number.
using SettingValue = std::variant<double, std::vector<Part>, std::vector<FixedField>>;

enum class SettingKind : std::uint8_t { number, flag, choice, parts, fields };

/// What a run's bodies have, as far as that decides which widgets are of use.
struct Contents {
  bool gas = false;
  bool radii = false;
};

class PhysicsChoices;

struct SettingDescription {
  struct Slider {
    double low = 0;
    double high = 0;
    bool logarithmic = false;
  };

  const char* name;                 ///< in Python. The flag has dashes, and a snapshot's attribute capitals.
  const char* table = "physics";    ///< of a scene. An event has the keys of [physics] itself.
  const char* key = nullptr;        ///< there, unless it is the name
  const char* attribute = nullptr;  ///< unless it follows from the name
  const char* label = "";
  const char* unit = "";  ///< unless it has a dimension, and so counts in the source's units
  const char* help = "";
  Range range;          ///< of a number, which may always be the usual one too
  double usual = 0;     ///< of a ModuleSetting
  bool is_live = true;  ///< or else the run starts again
  Slider slider;        ///< the range if it is empty
  bool (*has_widget)(const Physics&, const Contents&) = nullptr;
  /// Changes what follows from choosing it.
  void (*implies)(const PhysicsChoices&, Physics&) = nullptr;

  // A Setting fills these in.
  SettingKind kind = SettingKind::number;
  std::span<const char* const> choices;
  SettingValue (*read_member)(const Physics&) = nullptr;
  void (*write_member)(Physics&, const SettingValue&) = nullptr;

  [[nodiscard]] SettingValue read(const Physics& physics) const;
  void write(Physics& physics, const SettingValue& value) const;
  [[nodiscard]] bool allows(double number) const;

  [[nodiscard]] const char* scene_key() const { return key != nullptr ? key : name; }
  /// Without its first dashes.
  [[nodiscard]] std::string flag() const;
  [[nodiscard]] std::string snapshot_attribute() const;
};

struct ChosenValue {
  const SettingDescription* setting;
  SettingValue value;
};

/// One that is a member of Physics.
template <class T>
class Setting : public SettingDescription {
 public:
  /// `Member` takes a Physics, and returns a reference into it.
  template <class Member>
  constexpr Setting(Member /*member*/, const SettingDescription& about) : Setting(about) {
    read_member = [](const Physics& physics) { return pack(Member()(physics)); };
    write_member = [](Physics& physics, const SettingValue& value) { Member()(physics) = unpack(value); };
  }

  ChosenValue operator()(const T& value) const { return {this, pack(value)}; }

  static SettingValue pack(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      return static_cast<double>(value);
    } else {
      return value;
    }
  }
  static T unpack(const SettingValue& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      return static_cast<T>(static_cast<int>(std::get<double>(value)));
    } else {
      return std::get<T>(value);
    }
  }

 protected:
  constexpr explicit Setting(const SettingDescription& about) : SettingDescription(about) {
    if constexpr (std::is_enum_v<T>) choices = kNames<T>;
    kind = std::is_enum_v<T>                      ? SettingKind::choice
           : std::is_same_v<T, bool>              ? SettingKind::flag
           : std::is_same_v<T, double>            ? SettingKind::number
           : std::is_same_v<T, std::vector<Part>> ? SettingKind::parts
                                                  : SettingKind::fields;
  }

 private:
  template <class Choice>
  static constexpr auto kNames = names_of(Choice{});
};

/// A number, switch or choice that only its module knows.
template <class T>
class ModuleSetting : public Setting<T> {
 public:
  constexpr explicit ModuleSetting(const SettingDescription& about) : Setting<T>(about) {}

  [[nodiscard]] T in(const Gravity& gravity) const {
    const auto found = gravity.settings.find(this->name);
    return Setting<T>::unpack(found != gravity.settings.end() ? found->second : this->usual);
  }
};

using Settings = std::span<const SettingDescription* const>;

}  // namespace virial
