#include "sim/core/part.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "common/errors.hpp"
#include "sim/core/shares.hpp"
#include "sim/core/spelling.hpp"

namespace virial {
namespace {

std::optional<std::uint64_t> id_in(std::string_view text) {
  std::uint64_t id = 0;
  if (!plain_spelling(text).starts_with("id_")) return std::nullopt;
  const auto [end, status] = std::from_chars(text.data() + 3, text.data() + text.size(), id);
  return status == std::errc() && end == text.data() + text.size() ? std::optional(id) : std::nullopt;
}

bool bears(std::string_view text, std::string_view name) {
  return !name.empty() && plain_spelling(shorten_name(text)) == plain_spelling(name);
}

}  // namespace

std::string Part::text() const {
  const char* kind = type ? names_of(*type).at(static_cast<std::size_t>(*type)) : "";
  if (origin) return fmt::format("{}{}{}", *origin + 1, type ? " " : "", kind);
  return type ? kind : "all";
}

std::optional<Part> parse_part(std::string_view text) {
  Part part;
  int number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status == std::errc()) {
    if (number < 1 || number > 256) return std::nullopt;
    part.origin = number - 1;
    text.remove_prefix(std::min(text.find_first_not_of(' ', end - text.data()), text.size()));
    if (text.empty()) return part;
  }
  constexpr auto kNames = names_of(BodyType{});
  const auto* found = std::ranges::find(kNames, plain_spelling(text));
  if (found != kNames.end()) part.type = static_cast<BodyType>(found - kNames.begin());
  return part.type || plain_spelling(text) == "all" ? std::optional(part) : std::nullopt;
}

Part part_named(std::string_view text) {
  if (const std::optional<Part> part = parse_part(text)) return *part;
  throw UsageError(fmt::format("'{:.60}' is not a component's number, a type ({}), or both, like '2 halo'", text,
                               fmt::join(names_of(BodyType{}), ", ")));
}

std::vector<std::size_t> members_of(const Part& part, const Bodies& bodies) {
  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (part.holds(bodies, i)) members.push_back(i);
  }
  return members;
}

bool calls(std::string_view text, std::string_view name, std::uint64_t id) {
  return bears(text, name) || id_in(text) == id;
}

std::optional<std::size_t> find_body(const Bodies& bodies, std::string_view text) {
  const std::optional<std::uint64_t> id = id_in(text);
  const std::string wanted = shorten_name(text);
  for (const auto& [place, name] : bodies.names) {
    if (name.size() == wanted.size() && bears(wanted, name)) return place;
  }
  if (!id) return std::nullopt;
  const Sample found = gather_where(bodies, [&](std::size_t i) { return bodies.id[i] == id; });
  return found.places.empty() ? std::nullopt : std::optional<std::size_t>(found.places[0]);
}

std::size_t body_named(const Bodies& bodies, std::string_view text) {
  if (const std::optional<std::size_t> body = find_body(bodies, text)) return *body;
  const std::vector<std::size_t> alike = search_names(bodies, text, 1);
  throw Error(fmt::format("no body is called '{:.64}'; {}", text,
                          alike.empty() ? "give its name, or its id like 'id 7'"
                                        : fmt::format("did you mean '{}'?", bodies.names.at(alike[0]))));
}

std::vector<std::size_t> search_names(const Bodies& bodies, std::string_view text, std::size_t most) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  std::vector<std::pair<std::size_t, std::size_t>> found;  // the length of each name, and its place
  for (const auto& [place, name] : bodies.names) {
    if (!text.empty() && std::search(name.begin(), name.end(), text.begin(), text.end(),
                                     [&](char a, char b) { return lower(a) == lower(b); }) != name.end())
      found.emplace_back(name.size(), place);
  }
  std::vector<std::size_t> places(std::min(most, found.size()));
  std::ranges::partial_sort(found, found.begin() + std::ssize(places));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = found[i].second;
  return places;
}

std::string handle_of(const Bodies& bodies, std::size_t body) {
  const auto named = bodies.names.find(body);
  if (named != bodies.names.end() && find_body(bodies, named->second) == body) return named->second;
  return fmt::format("id {}", bodies.id[body]);
}

}  // namespace virial
