#include "sim/io/toml_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <set>
#include <sstream>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/binary_file.hpp"
#include "sim/io/text_fields.hpp"
#include "sim/io/toml_limits.hpp"
#include "sim/io/toml_overrides.hpp"
#include "sim/io/toml_values.hpp"

namespace virial {
namespace {

std::string in_words(Range range) {
  if (range.high != DBL_MAX) return fmt::format(" from {:g} to {:g}", range.low, range.high);
  if (range.low == DBL_MIN) return " above 0";
  return range.low == -DBL_MAX ? "" : fmt::format(" from {:g} up", range.low);
}

}  // namespace

struct TomlFields::State {
  const toml::table* table = nullptr;  // null in writing
  std::string file_name;
  std::string path;  // of this table, with a dot at its end
  const Convert* convert = nullptr;
  bool overridden = false;
  bool drops_unknown = false;
  std::vector<KeyEntry>* listed = nullptr;
  std::string address;  // the path, with the numbers of listed tables
  std::vector<const char*> keys;
  std::string unmet;  // the first requirement that failed
  std::string values;
  std::string tables;

  [[nodiscard]] std::string at(const toml::node& node, std::string_view message) const {
    if (file_name.empty()) return std::string(message);
    if (overridden && node.source().begin.line == 0) return fmt::format("{}, as overridden: {}", file_name, message);
    return fmt::format("{}:{}: {}", file_name, std::max(node.source().begin.line, 1U), message);
  }

  [[noreturn]] void expected(const toml::node& node, const char* key, std::string_view kind) const {
    throw Error(at(node, fmt::format("{}{} must be {}", path, key, kind)));
  }

  [[nodiscard]] double converted(const toml::node& node, const char* key, const Amount& amount,
                                 Dimension dimension) const {
    try {
      return (*convert)(amount, dimension);
    } catch (const UsageError& error) {
      throw Error(at(node, fmt::format("{}{}: {}", path, key, error.what())));
    }
  }

  [[nodiscard]] std::optional<double> number_in(const toml::node& node, const char* key, Dimension dimension) const {
    if (const std::optional<double> plain = finite_number(node)) return plain;
    const std::optional<Amount> amount = parse_amount(node.value_or(std::string()));
    if (!amount || dimension == Dimension() || !*convert) return std::nullopt;
    return converted(node, key, *amount, dimension);
  }

  /// Empty unless it is a list, or text of numbers and then a unit.
  [[nodiscard]] std::vector<double> numbers_in(const toml::node& node, const char* key, Dimension dimension) const {
    std::vector<double> numbers;
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& item : *list) numbers.push_back(number_in(item, key, dimension).value_or(NAN));
      return numbers.size() > 1 ? numbers : std::vector<double>();
    }
    std::string text = node.value_or(std::string());
    std::ranges::replace_if(
        text, [](char c) { return c == '[' || c == ']' || c == ';'; }, ' ');
    for (std::size_t at = text.find(", "); at != std::string::npos; at = text.find(", ", at)) text[at] = ' ';
    if (text.find(',') != std::string::npos || !*convert) return {};  // it may mark decimals
    for (std::optional<Amount> amount = parse_amount(text); amount && numbers.size() <= 3;
         amount = parse_amount(text)) {
      numbers.push_back(amount->number);
      text = amount->unit;
    }
    for (double& number : numbers) number = converted(node, key, {number, text}, dimension);
    return numbers;
  }

  const toml::node* find(const char* key) {
    keys.push_back(key);
    if (listed != nullptr && (listed->empty() || listed->back().key != address + key))
      listed->push_back({address + key});
    if (table == nullptr) return nullptr;
    const toml::node* found = nullptr;
    for (const auto& [name, node] : *table) {
      if (plain_spelling(name) != key) continue;
      if (found != nullptr) throw Error(at(node, fmt::format("{}{} is given twice", path, key)));
      found = &node;
    }
    return found;
  }

  void put(const char* key, std::string_view value) {
    if (table == nullptr) values += fmt::format("{} = {}\n", key, value);
    if (listed != nullptr && !listed->empty() && listed->back().key == address + key)
      listed->back().value = as_typed(value);
  }

  /// Of the key that was last found.
  void note(KeyEntry::Kind kind, Dimension dimension = {}, std::span<const char* const> choices = {}) const {
    if (listed != nullptr)
      listed->back() = {listed->back().key, kind, listed->back().value, dimension, {choices.begin(), choices.end()}};
  }

  [[nodiscard]] std::size_t index_of(const toml::node& node, const char* key,
                                     std::span<const char* const> names) const {
    const std::string given = node.value_or(std::string());
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (plain_spelling(given) == plain_spelling(names[i])) return i;
    }
    const char* nearest = nearest_word(given, names);
    expected(node, key,
             fmt::format("one of \"{}\"{}", fmt::join(names, "\", \""),
                         nearest != nullptr ? fmt::format("; the nearest is \"{}\"", nearest) : ""));
  }

  [[nodiscard]] Part part_in(const toml::node& node, const char* key) const {
    try {
      return part_named(node.value_or(std::to_string(node.value_or(0))));
    } catch (const UsageError& error) {
      throw Error(at(node, fmt::format("{}{}: {}", path, key, error.what())));
    }
  }

  void refuse_unknown_keys() const {
    const toml::node* first = nullptr;
    std::string_view unknown;
    for (const auto& [name, node] : *table) {
      if (std::ranges::count(keys, plain_spelling(name)) > 0) continue;
      if (first != nullptr && first->source().begin.line <= node.source().begin.line) continue;
      first = &node;
      unknown = name;
    }
    if (first == nullptr) return;
    const char* nearest = nearest_word(unknown, keys);
    const std::set<std::string_view> valid(keys.begin(), keys.end());
    throw Error(at(*first, fmt::format("unknown key {}{:.60}; {}", path, unknown,
                                       nearest != nullptr ? fmt::format("the nearest valid key is {}{}", path, nearest)
                                                          : fmt::format("valid here are {}", fmt::join(valid, ", ")))));
  }

  /// `number` counts listed tables from 1.
  [[nodiscard]] State child(const char* key, const toml::table* contents, std::size_t number = 0) const {
    return {contents,
            file_name,
            fmt::format("{}{}.", path, key),
            convert,
            overridden,
            drops_unknown,
            listed,
            number > 0 ? fmt::format("{}{}.{}.", address, key, number) : fmt::format("{}{}.", address, key)};
  }
};

TomlFields::TomlFields(std::unique_ptr<State> state) : state_(std::move(state)) {}
TomlFields::~TomlFields() = default;

std::string TomlFields::visit(State state, const Describe& describe) {
  TomlFields fields(std::make_unique<State>(std::move(state)));
  describe(fields);
  if (fields.reading() && !fields.state_->drops_unknown) fields.state_->refuse_unknown_keys();
  if (!fields.state_->unmet.empty()) throw Error(fields.state_->unmet);
  return fields.state_->values + fields.state_->tables;
}

void TomlFields::read(std::string_view text, const std::string& name, const Describe& describe, const Convert& convert,
                      std::span<const Override> overrides, bool drops_unknown) {
  refuse_long_lines(text, name);
  refuse_deep_keys(text, name);
  try {
    toml::table root = toml::parse(text);
    for (const Override& change : overrides) {
      refuse_deep_keys(change.key, name);
      refuse_deep_keys(change.value, name);
      apply_override(root, change);
    }
    visit({&root, name, "", &convert, !overrides.empty(), drops_unknown}, describe);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: this is not valid TOML: {}", name, error.source().begin.line, error.description()));
  }
}

void TomlFields::read_file(const std::filesystem::path& path, const Describe& describe, const Convert& convert,
                           std::span<const Override> overrides) {
  BinaryFile file(path);
  if (file.size() > kLargestTomlFile)
    fail_in(path, fmt::format("it is larger than {} MB", kLargestTomlFile / 1'000'000));
  read(file.read(0, file.size(), std::endian::native, "its text").data, path.string(), describe, convert, overrides);
}

std::string TomlFields::write(const Describe& describe) { return visit({}, describe); }

std::vector<KeyEntry> TomlFields::list(const Describe& describe) {
  std::vector<KeyEntry> listed;
  visit({.listed = &listed}, describe);
  return listed;
}

Override KeyEntry::typed(const std::string& text) const {
  return {key, kind == Kind::text || kind == Kind::choice ? as_toml(text) : text, trim(text).empty()};
}

std::optional<double> TomlFields::number_at(std::string_view text, std::string_view key) {
  toml::table root = toml::parse(text);
  const toml::node* node = find_dotted(root, key);
  return node != nullptr ? finite_number(*node) : std::nullopt;
}

bool TomlFields::reading() const { return state_->table != nullptr; }

void TomlFields::version(int current) {
  const toml::node* node = state_->find("version");
  if (node != nullptr && finite_number(*node) != current) {
    state_->expected(*node, "version", fmt::format("{}, which is the format that this Virial reads", current));
  }
  state_->put("version", std::to_string(current));
}

void TomlFields::number(const char* key, std::optional<double>& value, Range range) {
  if (const toml::node* node = state_->find(key)) {
    value = state_->number_in(*node, key, range.dimension);
    if (!value || *value < range.low || *value > range.high) state_->expected(*node, key, "a number" + in_words(range));
  }
  state_->note(KeyEntry::Kind::number, range.dimension);
  if (value) state_->put(key, as_toml(*value));
}

void TomlFields::number(const char* key, double& value, Range range) {
  std::optional<double> given = value;
  number(key, given, range);
  value = given.value_or(value);
}

void TomlFields::integer(const char* key, std::optional<std::int64_t>& value, Range range) {
  if (const toml::node* node = state_->find(key)) {
    const double real = finite_number(*node).value_or(NAN);
    if (!(real >= range.low && real <= range.high && std::abs(real) <= 0x1p63) || std::trunc(real) != real) {
      state_->expected(*node, key, "a whole number" + in_words(range));
    }
    value = node->is_integer() ? node->as_integer()->get() : static_cast<std::int64_t>(std::min(real, 0x1p62));
  }
  if (value) state_->put(key, std::to_string(*value));
}

void TomlFields::count(const char* key, std::optional<std::size_t>& value) {
  if (const toml::node* node = state_->find(key)) {
    try {
      value = parse_count(node->value_or(fmt::format("{}", finite_number(*node).value_or(0))));
    } catch (const UsageError& error) {
      throw Error(state_->at(*node, error.what()));
    }
  }
  if (value) state_->put(key, std::to_string(*value));
}

void TomlFields::flag(const char* key, std::optional<bool>& value) {
  if (const toml::node* node = state_->find(key)) {
    if (!node->is_boolean()) state_->expected(*node, key, "true or false");
    value = node->as_boolean()->get();
  }
  state_->note(KeyEntry::Kind::flag);
  if (value) state_->put(key, *value ? "true" : "false");
}

void TomlFields::flag(const char* key, bool& value) {
  std::optional<bool> given = value;
  flag(key, given);
  value = given.value_or(value);
}

void TomlFields::text(const char* key, std::string& value, bool stated) {
  if (const toml::node* node = state_->find(key)) {
    if (!node->is_string()) state_->expected(*node, key, "text in quotes");
    value = node->as_string()->get();
  }
  state_->note(KeyEntry::Kind::text);
  if (!reading() && (stated || !value.empty())) state_->put(key, as_toml(value));
}

void TomlFields::texts(const char* key, std::vector<std::string>& values) {
  if (const toml::node* node = state_->find(key)) {
    values.clear();
    const auto add = [&](const toml::node& item) {
      if (!item.is_string()) state_->expected(*node, key, "text in quotes, or a list of such");
      if (!item.as_string()->get().empty()) values.push_back(item.as_string()->get());
    };
    node->is_array() ? void(std::ranges::for_each(*node->as_array(), add)) : add(*node);
  }
  std::vector<std::string> quoted(values.size());
  std::ranges::transform(values, quoted.begin(), [](const std::string& text) { return as_toml(text); });
  const char* gap = quoted.size() > 16 ? ",\n" : ", ";  // a line has a limit
  if (!quoted.empty()) state_->put(key, quoted.size() > 1 ? fmt::format("[{}]", fmt::join(quoted, gap)) : quoted[0]);
}

void TomlFields::date(const char* key, std::optional<double>& value) {
  if (const toml::node* node = state_->find(key)) {
    value = date_in(*node);
    if (!value) state_->expected(*node, key, R"(a date like "2029-04-13", "2029-04-13T21:46" or "JD2462240.4")");
  }
  if (value) state_->put(key, as_toml(exact_date(*value)));
}

void TomlFields::moment(const char* key, std::optional<double>& time, std::optional<double>& date) {
  const toml::node* node = state_->find(key);
  if (node != nullptr ? date_in(*node).has_value() : date.has_value()) return this->date(key, date);
  number(key, time, {.dimension = kOfTime});
}

void TomlFields::literal(const char* key, std::string& value) {
  if (const toml::node* node = state_->find(key)) {
    if (node->is_table()) state_->expected(*node, key, "a number, text or a list");
    std::ostringstream out;
    out << toml::toml_formatter(*node, toml::format_flags::allow_unicode_strings);
    value = node->value_exact<std::string>().value_or(out.str());
  }
  if (!reading() && !value.empty()) state_->put(key, as_toml(value));
}

void TomlFields::part(const char* key, Part& value) {
  if (const toml::node* node = state_->find(key)) value = state_->part_in(*node, key);
  state_->put(key, as_toml(value.text()));
}

void TomlFields::parts(const char* key, std::optional<std::vector<Part>>& value) {
  if (const toml::node* node = state_->find(key)) {
    std::vector<Part>& listed = value.emplace();
    if (const toml::array* list = node->as_array()) {
      if (list->size() > 2048) state_->expected(*node, key, "a list of 2048 parts at most");
      for (const toml::node& item : *list) listed.push_back(state_->part_in(item, key));
    } else {
      listed.push_back(state_->part_in(*node, key));
    }
  }
  if (!value) return;
  std::vector<std::string> texts(value->size());
  std::ranges::transform(*value, texts.begin(), [](const Part& item) { return as_toml(item.text()); });
  state_->put(key, fmt::format("[{}]", fmt::join(texts, ", ")));
}

void TomlFields::vector(const char* key, std::optional<Vec3>& value, Dimension dimension) {
  if (state_->find(key) != nullptr) value.emplace();
  state_->note(KeyEntry::Kind::other, dimension);
  if (value) vector(key, *value, dimension);
}

bool TomlFields::replaces(const char* key, bool with_nothing) {
  if (with_nothing) state_->put(key, "[]");
  return state_->find(key) != nullptr;
}

void TomlFields::vector(const char* key, Vec3& value, Dimension dimension) {
  if (const toml::node* node = state_->find(key)) {
    std::vector<double> numbers = state_->numbers_in(*node, key, dimension);
    const bool fits = !numbers.empty() && numbers.size() <= 3;
    numbers.resize(3);
    value = {numbers[0], numbers[1], numbers[2]};
    if (!fits || !is_finite(value)) state_->expected(*node, key, "three numbers, like [1, 0, 2.5]");
  }
  state_->note(KeyEntry::Kind::other, dimension);
  state_->put(key, fmt::format("[{}, {}, {}]", as_toml(value.x), as_toml(value.y), as_toml(value.z)));
}

void TomlFields::word(const char* key, std::optional<std::size_t>& index, std::span<const char* const> names) {
  if (const toml::node* node = state_->find(key)) index = state_->index_of(*node, key, names);
  state_->note(KeyEntry::Kind::choice, {}, names);
  if (index) state_->put(key, fmt::format("\"{}\"", names[*index]));
}

void TomlFields::subset(const char* key, std::span<bool> members, std::span<const char* const> names) {
  if (const toml::node* node = state_->find(key)) {
    if (!node->is_array()) state_->expected(*node, key, fmt::format("a list, like [\"{}\"]", names[0]));
    std::ranges::fill(members, false);
    for (const toml::node& item : *node->as_array()) members[state_->index_of(item, key, names)] = true;
  }
  std::vector<std::string> chosen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (members[i]) chosen.push_back(fmt::format("\"{}\"", names[i]));
  }
  state_->put(key, fmt::format("[{}]", fmt::join(chosen, ", ")));
}

void TomlFields::table(const char* key, bool present, const Describe& describe) {
  if (const toml::node* node = state_->find(key)) {
    if (!node->is_table()) state_->expected(*node, key, fmt::format("a table, headed [{}{}]", state_->path, key));
    visit(state_->child(key, node->as_table()), describe);
  }
  state_->note(KeyEntry::Kind::table);
  if (reading() || !present) return;
  if (state_->listed != nullptr) state_->listed->back().value.emplace();
  const std::string contents = visit(state_->child(key, nullptr), describe);
  if (!contents.empty()) state_->tables += fmt::format("\n[{}{}]\n{}", state_->path, key, contents);
}

void TomlFields::each_table(const char* key, std::size_t count, const Describe& describe) {
  const toml::node* node = state_->find(key);
  if (node != nullptr && node->is_table()) {
    visit(state_->child(key, node->as_table()), describe);
  } else if (node != nullptr) {
    if (!node->is_array_of_tables() && !(node->is_array() && node->as_array()->empty()))
      state_->expected(*node, key, fmt::format("tables, headed [[{}{}]]", state_->path, key));
    for (const toml::node& item : *node->as_array()) visit(state_->child(key, item.as_table()), describe);
  }
  if (state_->listed != nullptr) state_->listed->pop_back();
  for (std::size_t i = 0; i < count && !reading(); ++i) {
    state_->tables +=
        fmt::format("\n[[{}{}]]\n{}", state_->path, key, visit(state_->child(key, nullptr, i + 1), describe));
  }
}

void TomlFields::require(bool holds, const char* key, const std::string& message) {
  const toml::node* table = state_->table;
  if (holds || table == nullptr || !state_->unmet.empty()) return;
  const toml::node* node = state_->find(key);
  state_->unmet = state_->at(node != nullptr ? *node : *table, message);
}

}  // namespace virial
