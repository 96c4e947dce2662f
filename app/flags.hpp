// Flags that check their values, and name themselves when one is wrong.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cfloat>
#include <charconv>
#include <functional>
#include <limits>
#include <optional>
#include <regex>

#include "common/errors.hpp"
#include "render/picture.hpp"
#include "sim/core/vec3.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app::flags {

using Reader = std::function<void(const std::string&)>;

inline constexpr std::uint64_t kAnyCount = std::numeric_limits<std::uint64_t>::max();

/// Exact, unlike CLI11's conversions, which round twice and read "010" as eight.
template <class T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  return status == std::errc() && stop == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

template <class Target>
Reader real_into(Target& target, double low = -DBL_MAX, double high = DBL_MAX) {
  return [=, &target](const std::string& text) {
    const std::optional<double> value = parse<double>(text);
    if (!value || !is_finite(*value)) throw UsageError(fmt::format("'{}' is not a finite number", text));
    if (*value < low || *value > high) throw UsageError(fmt::format("{} is not between {} and {}", text, low, high));
    target = *value;
  };
}

/// A plain number goes to the first target, and one with a unit to the second.
inline Reader amount_into(std::optional<double>& plain, std::optional<Amount>& with_unit, Dimension dimension) {
  return [=, &plain, &with_unit](const std::string& text) {
    with_unit = parse_amount(text);
    if (!with_unit) return real_into(plain)(text);
    if (!parse_unit(with_unit->unit, dimension))
      throw UsageError(
          fmt::format("'{}' is not a finite number, nor one with a unit of {}", text, describe_units(dimension)));
  };
}

template <class T, class Target>
Reader whole_into(Target& target, T low, T high) {
  return [=, &target](const std::string& text) {
    const std::optional<T> value = parse<T>(text);
    if (!value || *value < low || *value > high) {
      throw UsageError(fmt::format("'{}' is not a whole number from {} {}", text, low,
                                   std::cmp_equal(high, kAnyCount) ? "up" : fmt::format("to {}", high)));
    }
    target = *value;
  };
}

inline Reader size_into(std::optional<glm::ivec2>& target) {
  return [&target](const std::string& text) {
    std::smatch parts;
    const bool matches = std::regex_match(text, parts, std::regex(R"((\d{1,5})[xX](\d{1,5}))"));
    const glm::ivec2 size = matches ? glm::ivec2(std::stoi(parts[1]), std::stoi(parts[2])) : glm::ivec2(0);
    if (size != glm::clamp(size, 1, render::kLargestPicture)) {
      throw UsageError(
          fmt::format("'{}' is not a size like 1920x1080, with sides up to {}", text, render::kLargestPicture));
    }
    target = size;
  };
}

inline Reader naming(const std::string& flag, Reader read) {
  return [flag, read = std::move(read)](const std::string& text) {
    try {
      read(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", flag, error.what()));
    }
  };
}

inline CLI::Option* add(CLI::App& command, const std::string& flag, const std::string& value, const std::string& help,
                        Reader read) {
  return command.add_option_function<std::string>(flag, naming(flag, std::move(read)), help)->type_name(value);
}

/// For a flag that may be repeated.
inline CLI::Option* add_many(CLI::App& command, const std::string& flag, const std::string& value,
                             const std::string& help, Reader read) {
  return add(command, flag, value, help, std::move(read))->trigger_on_parse();
}

template <class Choice>
std::string choices_of() {
  return fmt::format("{}", fmt::join(names_of(Choice{}), "|"));
}

template <class Choice>
Choice choice_named(const std::string& text) {
  const auto names = names_of(Choice{});
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, choices_of<Choice>()));
  return static_cast<Choice>(found - names.begin());
}

template <class Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::string& help,
                        std::optional<Choice>& target) {
  return add(command, flag, choices_of<Choice>(), help,
             [&target](const std::string& text) { target = choice_named<Choice>(text); });
}

}  // namespace virial::app::flags
