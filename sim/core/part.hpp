// How scenes and commands name some of a run's bodies.
#pragma once

#include <optional>
#include <string_view>

#include "sim/core/bodies.hpp"

namespace virial {

/// The bodies of one component, of one type, or both: "2", "halo" or "2 halo". With neither it is "all".
struct Part {
  std::optional<int> origin;  ///< from 0, though its text counts from 1
  std::optional<BodyType> type;

  [[nodiscard]] bool holds(int body_origin, BodyType body_type) const {
    return origin.value_or(body_origin) == body_origin && type.value_or(body_type) == body_type;
  }
  [[nodiscard]] bool holds(const Bodies& bodies, std::size_t body) const {
    return holds(bodies.lineage_of(body).origin, bodies.type[body]);
  }
  [[nodiscard]] std::string text() const;

  bool operator==(const Part&) const = default;
};

std::optional<Part> parse_part(std::string_view text);
/// Throws UsageError for text that is not one.
Part part_named(std::string_view text);

std::vector<std::size_t> members_of(const Part& part, const Bodies& bodies);

/// Whether `text` is this name, or "id 7" for this id.
bool calls(std::string_view text, std::string_view name, std::uint64_t id);
/// The first that `text` calls.
std::optional<std::size_t> find_body(const Bodies& bodies, std::string_view text);
/// Throws if there is none.
std::size_t body_named(const Bodies& bodies, std::string_view text);
/// The places of those whose names hold `text`, in any letter case, with the shortest names first.
std::vector<std::size_t> search_names(const Bodies& bodies, std::string_view text, std::size_t most);
/// Text that finds it again: its name, if that does.
std::string handle_of(const Bodies& bodies, std::size_t body);

}  // namespace virial
