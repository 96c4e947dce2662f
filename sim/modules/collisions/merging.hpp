#pragma once

#include <optional>

#include "sim/core/close_pairs.hpp"
#include "sim/engine/updater.hpp"
#include "sim/state/columns.hpp"

namespace virial {

using Contact = BodyPair;

/// A step that has just ended.
struct Passage {
  double drift = 0;  ///< takes a velocity to the way gone
  double bend = 0;   ///< G dt^2
  double box = 0;    ///< of a periodic run
};

class ContactFinder {
 public:
  ContactFinder(Store& store, const Bodies& constants);

  /// The pairs of bodies that touched, in rising order. Without a drift, those that do.
  std::vector<Contact> find(const Passage& passage, const ReferenceFrame& frame);

 private:
  std::vector<Contact> find_on_host(const Passage& passage);

  Store& store_;
  const Bodies& constants_;
  Array<unsigned> solids_;
  Array<double> radii_;
  Array<std::uint64_t> contacts_;
  Array<unsigned> count_;
};

/// The first pair of these bodies that has so touched.
std::optional<Contact> first_contact(const Bodies& bodies, const Passage& passage);

/// The heaviest of each group takes the mass, momentum and volume of all, at their centre of mass. `met` are the bodies
/// at the `places`, which rise.
Removal merge(Bodies met, std::span<const std::uint32_t> places, std::span<const Contact> contacts, double box);

}  // namespace virial
