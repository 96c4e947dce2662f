#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/core/vec3.hpp"

namespace virial {

/// Devices index bodies with 32 bits.
inline constexpr std::size_t kMaxBodies = 1'000'000'000;

/// Gadget's numbering.
enum class BodyType : std::uint8_t { gas, halo, disc, bulge, star, black_hole };
inline constexpr int kBodyTypes = 6;

/// A system at one instant, in its source's units. All arrays have one length, and ids are unique.
struct Bodies {
  double time = 0;
  std::vector<std::uint64_t> id;
  std::vector<BodyType> type;
  std::vector<double> mass;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;

  [[nodiscard]] std::size_t size() const { return mass.size(); }

  /// New bodies are massless stars at rest, whose ids are their indices.
  void resize(std::size_t count);
  void add(double body_mass, const Vec3& body_position, const Vec3& body_velocity);

  bool operator==(const Bodies&) const = default;
};

double total_mass(const Bodies& bodies);

/// Bodies count equally where all are massless.
Vec3 centre_of_mass(const Bodies& bodies);
Vec3 centre_of_mass_velocity(const Bodies& bodies);

/// Shifts the bodies so that their centre of mass rests at the origin.
void move_to_rest_frame(Bodies& bodies);

/// A random `count` of the bodies, in their order and with the same total mass.
/// A body that outweighs its share (a sun, a black hole) is always kept.
Bodies subsample(const Bodies& bodies, std::size_t count, std::uint64_t seed);

}  // namespace virial
