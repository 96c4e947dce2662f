#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/core/columns.hpp"
#include "sim/core/place_map.hpp"
#include "sim/core/ranks.hpp"
#include "sim/core/vec3.hpp"

namespace virial {

/// Devices index bodies with 32 bits.
inline constexpr std::size_t kMaxBodies = 1'000'000'000;
inline constexpr std::size_t kMaxBodiesOnRanks = 4'000'000'000;

/// Gadget's numbering.
enum class BodyType : std::uint8_t { gas, halo, disc, bulge, star, black_hole };
inline constexpr int kBodyTypes = 6;

/// Further types, such as SWIFT's neutrinos, count as halo.
constexpr BodyType type_numbered(std::size_t number) {
  return number < kBodyTypes ? static_cast<BodyType>(number) : BodyType::halo;
}

constexpr auto names_of(BodyType /*tag*/) { return std::array{"gas", "halo", "disc", "bulge", "star", "black_hole"}; }

/// What a scene knows of a body's past. It colours the picture, and has no part in the physics.
struct Lineage {
  std::uint8_t origin = 0;  ///< the component that it came from
  std::uint8_t age = 0;     ///< from 1 to 255 in a disc, where those up to kOldestYoung are its cold part; 0 is unknown

  static constexpr int kOldestYoung = 63;

  bool operator==(const Lineage&) const = default;
};

/// Snapshots store it by number. Other codes' formats count all as stars.
enum class BodyKind : std::uint8_t { star, planet, moon, dwarf_planet, asteroid, comet };

constexpr auto names_of(BodyKind /*tag*/) {
  return std::array{"star", "planet", "moon", "dwarf_planet", "asteroid", "comet"};
}

/// The shape and spin of a body.
struct Figure {
  double flattening = 0;
  double j2 = 0;       ///< of its gravity, referred to its radius
  Vec3 pole{0, 0, 1};  ///< a unit vector, about which it turns anticlockwise
  double day = 0;      ///< sidereal; 0 if it is not known

  bool operator==(const Figure&) const = default;
};

/// What a single body is besides a point.
struct Globe {
  double radius = 0;  ///< at its equator
  BodyKind kind = BodyKind::star;
  Figure figure;
  std::string texture;  ///< an equirectangular picture's file

  /// Rather than shining.
  [[nodiscard]] bool is_lit() const { return kind != BodyKind::star; }
  [[nodiscard]] bool is_oblate() const { return radius > 0 && figure.j2 != 0; }

  bool operator==(const Globe&) const = default;
};

inline constexpr double kNoBirth = -HUGE_VAL;

/// Of a body that is gas, or was. A negative energy stands for none.
struct GasState {
  double energy = -1;    ///< internal, for a unit of mass
  double smoothing = 0;  ///< the full reach of its kernel; zero until a run has found it
  double density = 0;
  double birth = kNoBirth;         ///< the time at which it became a star
  std::array<float, 8> memory{1};  ///< a kernels::GasMemory, in the units of its run's frame

  [[nodiscard]] bool is_new_star() const { return birth != kNoBirth; }

  bool operator==(const GasState&) const = default;
};

/// Up to this many bodies are planets or stars; more are samples of a smooth distribution.
inline constexpr std::size_t kFewBodies = 32;

inline constexpr double kNoSoftening = -1;

/// Which of a system's bodies one of several ranks holds.
struct Domain {
  Ranks ranks;
  std::size_t whole = 0;             ///< the system's count
  std::vector<std::uint32_t> place;  ///< of each body in the whole
  bool has_softenings = false;       ///< for a rank without bodies cannot tell

  bool operator==(const Domain&) const = default;
};

/// A system at one instant, in its source's units. All arrays have one length, and ids are unique.
///
/// With several ranks it is one rank's domain. Then what the functions below say is of the whole, and they are
/// collective.
struct Bodies {
  double time = 0;
  std::vector<std::uint64_t> id;
  std::vector<BodyType> type;
  std::vector<double> mass;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;
  std::vector<Lineage> lineage;   ///< or empty, if nothing is known
  std::vector<double> softening;  ///< or empty; until a run fills it in, a negative one stands for the run's
  std::vector<GasState> gas;      ///< or empty
  HostColumns columns;
  std::map<std::size_t, std::string> names;  ///< by place
  PlaceMap<Globe> globes;
  Domain domain;

  [[nodiscard]] std::size_t size() const { return mass.size(); }
  [[nodiscard]] const Ranks& ranks() const { return domain.ranks; }
  [[nodiscard]] bool is_domain() const { return domain.ranks.are_several(); }
  [[nodiscard]] std::size_t whole_size() const { return is_domain() ? domain.whole : size(); }
  [[nodiscard]] std::size_t place_of(std::size_t body) const { return is_domain() ? domain.place[body] : body; }
  [[nodiscard]] bool has_softenings() const { return is_domain() ? domain.has_softenings : !softening.empty(); }

  [[nodiscard]] Lineage lineage_of(std::size_t body) const { return lineage.empty() ? Lineage() : lineage[body]; }
  [[nodiscard]] double radius_of(std::size_t body) const {
    const Globe* globe = globes.find(place_of(body));
    return globe != nullptr ? globe->radius : 0;
  }

  /// New bodies are massless stars at rest, whose ids are their indices.
  void resize(std::size_t count);
  void add(double body_mass, const Vec3& body_position, const Vec3& body_velocity);

  bool operator==(const Bodies&) const = default;
};

/// As a label can show it: one line of 64 bytes at most, cut between characters.
std::string shorten_name(std::string_view name);

/// Of all positions and velocities.
bool is_finite(const Bodies& bodies);

double global_mass(const Bodies& bodies);
/// The others are tracers: they feel gravity, and exert none.
std::size_t global_count_massive(const Bodies& bodies);
std::size_t global_count_of(const Bodies& bodies, BodyType type);
/// The last component that has bodies.
int global_last_origin(const Bodies& bodies);
/// The index of the first with the greatest mass, in this domain alone; 0 if there are no bodies.
std::size_t heaviest_of(const Bodies& bodies);

/// Bodies count equally where all are massless.
Vec3 global_centre_of_mass(const Bodies& bodies);
Vec3 global_centre_of_mass_velocity(const Bodies& bodies);

/// Shifts the bodies so that their centre of mass rests at the origin.
void move_to_rest_frame(Bodies& bodies);

/// Gives this one to those that have none, if any has one.
void complete_softenings(Bodies& bodies, double softening);

/// Softenings and radii.
void scale_own_lengths(Bodies& bodies, double factor);

/// What a run has found of the gas no longer holds once masses, lengths or energies change.
void forget_densities(Bodies& bodies);
void scale_energies(Bodies& bodies, double factor);

/// All but their positions and velocities.
Bodies constants_of(const Bodies& bodies);
/// Gives constants what a run changes: the time, positions and velocities, and whatever gas and columns `state` has.
Bodies with_state(Bodies constants, Bodies state);

/// Adds `part` at the end, as the component `origin`. Its ids are replaced by unused ones.
void append(Bodies& bodies, const Bodies& part, std::uint8_t origin);

/// Row i becomes what row `chosen[i]` was. Names and globes stay with their places.
void keep_rows(Bodies& bodies, std::span<const std::size_t> chosen);

/// The bodies with these indices, as a system of their own.
Bodies select(const Bodies& bodies, std::span<const std::size_t> chosen);

/// A random `count` of the bodies, in their order and with the same total mass. Not for a domain.
/// A body that outweighs its share (a sun, a black hole) is always kept, as are a few planets among tracers.
Bodies subsample(const Bodies& bodies, std::size_t count, std::uint64_t seed);

}  // namespace virial
