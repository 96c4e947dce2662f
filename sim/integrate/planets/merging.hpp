// Bodies that touch one with a radius become part of it.
#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/state/columns.hpp"

namespace virial {

using Contact = std::pair<unsigned, unsigned>;

/// Takes no memory until it is used.
class ContactFinder {
 public:
  explicit ContactFinder(Store& store) : store_(store) {}

  /// The pairs of bodies that touched in the step that has just ended, in rising order. With a `dt` of 0, those that
  /// do.
  std::vector<Contact> find(const Bodies& constants, double gravity, const ReferenceFrame& frame, double dt);

 private:
  Store& store_;
  Array<std::uint64_t> solids_;
  Array<std::uint64_t> contacts_;
  Array<unsigned> count_;
};

/// The first pair of these bodies that has so touched.
std::optional<Contact> first_contact(const Bodies& bodies, double gravity, double dt);

/// The heaviest of each group takes the mass, momentum and volume of all, at their centre of mass.
Bodies merged(Bodies bodies, std::span<const Contact> contacts);

}  // namespace virial
