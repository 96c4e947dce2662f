#include "sim/io/toml_overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/errors.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/text_fields.hpp"

namespace virial {
namespace {

std::vector<std::string> steps_of(std::string_view key) {
  std::vector<std::string> steps;
  for (std::size_t first = 0, end = 0; !key.empty() && end < key.size(); first = end + 1) {
    end = std::min(key.find('.', first), key.size());
    steps.push_back(plain_spelling(key.substr(first, end - first)));
  }
  return steps;
}

/// Zero for a word.
std::size_t place_in(const std::string& step) {
  std::size_t place = 0;
  const char* end = step.data() + step.size();
  return std::from_chars(step.data(), end, place).ptr == end ? place : 0;
}

toml::node* entry_of(toml::table& table, const std::string& step) {
  for (auto&& [name, node] : table) {
    if (plain_spelling(name) == step) return &node;
  }
  return nullptr;
}

/// A list's tables go by place or by name, and a list of one stands for that one.
toml::node* child_of(toml::node& node, const std::string& step) {
  if (toml::table* table = node.as_table()) return place_in(step) == 1 ? table : entry_of(*table, step);
  toml::array* list = node.as_array();
  if (list == nullptr) return nullptr;
  if (place_in(step) > 0) return list->get(place_in(step) - 1);
  for (toml::node& item : *list) {
    const toml::node* name = item.is_table() ? entry_of(*item.as_table(), "name") : nullptr;
    if (name != nullptr && plain_spelling(name->value_or(std::string())) == step) return &item;
  }
  return list->size() == 1 && list->front().is_table() ? entry_of(*list->front().as_table(), step) : nullptr;
}

toml::table value_of(const Override& change) {
  const bool is_bare_vector = std::ranges::count(change.value, ',') == 2 &&
                              change.value.find_first_not_of("0123456789.eE+-, ") == std::string::npos;
  try {
    toml::table parsed = toml::parse("value = " + (is_bare_vector ? "[" + change.value + "]" : change.value));
    if (parsed.size() == 1 && !parsed["value"].is_date() &&
        (parsed["value"].is_string() || change.value.find('#') == std::string::npos))
      return parsed;
  } catch (const toml::parse_error&) {
    // A shell has taken the quotes.
  }
  return toml::table{{"value", change.value}};
}

/// Inserting a copy leaves its lines behind.
toml::node& put(toml::node& parent, const std::string& step, const toml::node& value, const Override& change) {
  toml::array* list = parent.as_array();
  if (const std::size_t place = place_in(step); list != nullptr && place > 0 && place <= list->size() + 1) {
    const auto at = list->cbegin() + static_cast<std::ptrdiff_t>(place - 1);
    return place > list->size() ? *list->insert(at, value) : *list->replace(at, value);
  }
  toml::table* table = list != nullptr && list->size() == 1 ? list->front().as_table() : parent.as_table();
  if (table == nullptr || place_in(step) > 0 || step.empty()) {
    throw UsageError(
        fmt::format("{:.100}: there is no '{:.60}' there{}", change.key, step,
                    list != nullptr ? fmt::format("; give a number from 1 to {} first", list->size()) : ""));
  }
  for (auto entry = table->begin(); entry != table->end();)
    entry = plain_spelling(entry->first) == step ? table->erase(entry) : std::next(entry);
  return table->insert(step, value).first->second;
}

}  // namespace

Override parse_override(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || trim(text.substr(0, sign)).empty())
    throw UsageError(fmt::format("'{:.100}' is not a key and a value, like orbit.pericentre=20", text));
  return {std::string(trim(text.substr(0, sign))), std::string(trim(text.substr(sign + 1)))};
}

const toml::node* find_dotted(toml::table& root, std::string_view key) {
  toml::node* node = &root;
  for (const std::string& step : steps_of(key)) node = node != nullptr ? child_of(*node, step) : nullptr;
  return node;
}

void apply_override(toml::table& root, const Override& change) {
  const std::vector<std::string> steps = steps_of(change.key);
  if (steps.empty()) throw UsageError("a key to set is missing");
  toml::node* node = &root;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    toml::node* child = child_of(*node, steps[i]);
    node = child != nullptr             ? child
           : place_in(steps[i + 1]) > 0 ? &put(*node, steps[i], toml::array(), change)
                                        : &put(*node, steps[i], toml::table(), change);
  }
  if (change.erases) {
    if (toml::table* table = node->as_table()) table->erase(steps.back());
    return;
  }
  const toml::table parsed = value_of(change);
  put(*node, steps.back(), *parsed.get("value"), change);
}

}  // namespace virial
