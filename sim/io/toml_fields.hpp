#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/units.hpp"
#include "sim/core/vec3.hpp"

namespace virial {

/// A value in place of a file's own. The key is dotted, and counts listed tables from 1: "component.2.mass".
struct Override {
  std::string key;
  std::string value;    ///< as TOML, or else plain text
  bool erases = false;  ///< the key, which then has its default

  bool operator==(const Override&) const = default;
};

/// Of "key=value". Throws UsageError.
Override parse_override(std::string_view text);

/// A key as an editor needs it.
struct KeyEntry {
  enum class Kind : std::uint8_t { other, number, text, flag, choice, table };

  std::string key;  ///< as an Override's
  Kind kind = Kind::other;
  std::optional<std::string> value;  ///< as one would type it; empty text for a table that is there
  Dimension dimension;
  std::vector<const char*> choices;

  /// What sets it to what was typed. Nothing erases it.
  [[nodiscard]] Override typed(const std::string& text) const;
};

/// One table of a TOML file. A function that names its keys serves to read and to write it, so the two cannot drift
/// apart. Reading leaves the values of absent keys alone, ignores letter case, and takes '-' and ' ' for '_'.
class TomlFields {
 public:
  using Describe = std::function<void(TomlFields&)>;
  /// As Units::convert.
  using Convert = std::function<double(const Amount&, Dimension)>;

  /// Throws for an unknown key or a bad value, with `name`, the line and the nearest valid word.
  static void read(std::string_view text, const std::string& name, const Describe& describe,
                   const Convert& convert = {}, std::span<const Override> overrides = {}, bool drops_unknown = false);
  static void read_file(const std::filesystem::path& path, const Describe& describe, const Convert& convert = {},
                        std::span<const Override> overrides = {});
  static std::string write(const Describe& describe);
  /// All keys that writing visits, also those without a value.
  static std::vector<KeyEntry> list(const Describe& describe);
  /// In what write() gave, under a key like an Override's.
  static std::optional<double> number_at(std::string_view text, std::string_view key);

  TomlFields(const TomlFields&) = delete;
  TomlFields& operator=(const TomlFields&) = delete;
  ~TomlFields();

  [[nodiscard]] bool reading() const;

  /// The key `version`, which is taken to be `current` if absent. Any other is refused before other keys are judged.
  void version(int current);

  void number(const char* key, std::optional<double>& value, Range range = {});
  void number(const char* key, double& value, Range range = {});
  void flag(const char* key, std::optional<bool>& value);
  void flag(const char* key, bool& value);
  /// Empty text is not written, unless it is `stated`.
  void text(const char* key, std::string& value, bool stated = false);
  /// A list, or one alone.
  void texts(const char* key, std::vector<std::string>& values);
  /// TOML's own, or text that parse_date() takes.
  void date(const char* key, std::optional<double>& value);
  /// A time or a date.
  void moment(const char* key, std::optional<double>& time, std::optional<double>& date);
  /// Any value, as an Override holds it.
  void literal(const char* key, std::string& value);
  void part(const char* key, Part& value);
  /// A list, or one alone.
  void parts(const char* key, std::optional<std::vector<Part>>& value);
  /// A list, or text such as "0, 220, 0 km/s". One amount alone is along x.
  void vector(const char* key, Vec3& value, Dimension dimension);
  void vector(const char* key, std::optional<Vec3>& value, Dimension dimension);
  /// A number of bodies, which may also be text like "64k".
  void count(const char* key, std::optional<std::size_t>& value);
  /// Which of `names` it is.
  void word(const char* key, std::optional<std::size_t>& index, std::span<const char* const> names);
  /// Which of `names` a list holds.
  void subset(const char* key, std::span<bool> members, std::span<const char* const> names);

  template <class Whole>
  void whole(const char* key, std::optional<Whole>& value, Range range) {
    std::optional<std::int64_t> wide;
    if (value) wide = static_cast<std::int64_t>(*value);
    integer(key, wide, range);
    if (wide) value = static_cast<Whole>(*wide);
  }

  template <class Whole>
  void whole(const char* key, Whole& value, Range range) {
    std::optional<Whole> given = value;
    whole(key, given, range);
    value = given.value_or(value);
  }

  template <class Choice>
  void choice(const char* key, std::optional<Choice>& value) {
    std::optional<std::size_t> index;
    if (value) index = static_cast<std::size_t>(*value);
    word(key, index, names_of(Choice{}));
    if (index) value = static_cast<Choice>(*index);
  }

  template <class Choice>
  void choice(const char* key, Choice& value) {
    std::optional<Choice> given = value;
    choice(key, given);
    value = given.value_or(value);
  }

  /// Calls `describe` if the file has the table or, in writing, if `present`.
  void table(const char* key, bool present, const Describe& describe);

  template <class Item, class DescribeItem>
  void table(const char* key, std::optional<Item>& item, const DescribeItem& describe) {
    table(key, item.has_value(), [&](TomlFields& fields) { describe(fields, item ? *item : item.emplace()); });
  }

  /// An array of tables, written [[key]].
  template <class Item, class DescribeItem>
  void tables(const char* key, std::vector<Item>& items, const DescribeItem& describe) {
    std::size_t next = 0;
    each_table(key, items.size(),
               [&](TomlFields& fields) { describe(fields, reading() ? items.emplace_back() : items[next++]); });
  }

  /// The same for items that a file inherits: if it has the key, even as an empty list, it replaces them all.
  template <class Item, class DescribeItem>
  void inherited_tables(const char* key, std::vector<Item>& items, const DescribeItem& describe) {
    if (replaces(key, items.empty())) items.clear();
    tables(key, items, describe);
  }

  /// In reading, fails at `key` unless `holds`. An unknown key is reported first, as it may be the cause.
  void require(bool holds, const char* key, const std::string& message);

 private:
  struct State;

  explicit TomlFields(std::unique_ptr<State> state);
  void integer(const char* key, std::optional<std::int64_t>& value, Range range);
  void each_table(const char* key, std::size_t count, const Describe& describe);
  bool replaces(const char* key, bool with_nothing);
  static std::string visit(State state, const Describe& describe);

  std::unique_ptr<State> state_;
};

}  // namespace virial
