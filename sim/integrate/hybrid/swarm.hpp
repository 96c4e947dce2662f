// The bodies of a hybrid step, on the host, and what moves them apart from their mutual kicks.
#pragma once

#include <optional>

#include "sim/integrate/extrapolation.hpp"

namespace virial {

inline constexpr std::uint32_t kNoBody = ~0U;
/// For passes over the swarm, between which the threads are kept awake.
inline constexpr std::size_t kBodiesInTask = 1024;

struct Particle {
  Vec3 position;
  Vec3 velocity;
  double mass = 0;
  double radius = 0;  ///< zero unless bodies collide
  double half_softening2 = 0;
  double period = HUGE_VAL;          ///< of its binary, as last found
  std::uint32_t partner = kNoBody;   ///< in that. The two attract each other in the drift, and not in the kicks.
  std::uint32_t taken_by = kNoBody;  ///< once it has merged
  std::uint32_t bulge = kNoBody;     ///< its place among the swarm's, if it is oblate
  int level = 0;                     ///< this and the next are scratch, for the group that it is in
  Vec3 shift;

  [[nodiscard]] bool is_gone() const { return taken_by != kNoBody; }
  /// Kicks at this interval cannot resolve its binary, whose orbit such slow forces leave as it is. It then counts as
  /// one body.
  [[nodiscard]] bool is_tight(double dt) const { return period < 4 * std::abs(dt); }
};

/// A body that outweighs all others by far is the sun. The others then drift on conics about it, in democratic
/// heliocentric coordinates (Duncan, Levison and Lee 1998), and the sun itself counts as gone.
class Swarm {
 public:
  /// The bodies must outlive it.
  Swarm(const Bodies& bodies, const Physics& physics, std::stop_token stop);

  /// Of each particle, among the bodies. Particles are in another order, so that neighbours are so in memory.
  [[nodiscard]] const std::vector<std::uint32_t>& body_numbers() const { return body_numbers_; }
  /// Bodies that have merged end in one place.
  void write(Bodies& bodies) const;

  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  [[nodiscard]] bool has_sun() const { return sun_ != kNoBody; }
  /// In which a circular orbit there turns a radian. Infinite without a sun, and for the sun.
  [[nodiscard]] double time_round_sun(const Particle& body) const {
    return has_sun() && body.position != Vec3() ? std::sqrt(std::pow(norm(body.position), 3) / (gravity_ * sun_mass_))
                                                : HUGE_VAL;
  }
  /// The same for the innermost orbit, at the start.
  [[nodiscard]] double shortest_time_round_sun() const { return shortest_time_round_sun_; }
  /// What the positions count from, near enough for a solver's rounding.
  [[nodiscard]] const Vec3& origin() const { return centre_; }
  /// Those that exert a force or can be hit. This and the next are as at the start, and without the sun.
  [[nodiscard]] const std::vector<std::uint32_t>& active() const { return active_; }
  [[nodiscard]] double greatest_mass() const { return greatest_mass_; }

  /// Makes binaries afresh, of the candidates whose orbits are narrow beside the changeover.
  void bind(std::span<const BodyPair> candidates, double changeover);

  /// Of its binary, or its own.
  [[nodiscard]] Vec3 centre_of(const Particle& body, Vec3 Particle::*what) const {
    if (body.partner == kNoBody) return body.*what;
    const Particle& other = particles[body.partner];
    return body.*what + other.mass / (body.mass + other.mass) * (other.*what - body.*what);
  }
  /// A ball that holds the body through a drift.
  [[nodiscard]] Sweep sweep_of(const Particle& body, double dt) const {
    return body.partner == kNoBody ? Sweep{body.position, dt * body.velocity, body.radius} : sweep_in_binary(body, dt);
  }

  /// A binary moves with the lower of its numbers. Calls for different bodies may run at once.
  void drift(std::uint32_t body, double dt, Passed& passed);
  /// Moves a few bodies under all that the far part of the changeover leaves, by extrapolation. Returns false, and
  /// moves none, if two would touch.
  bool follow_exactly(std::span<const std::uint32_t> bodies, double changeover, double dt, Passed& passed);
  /// Merges or bounces the two, if they touch in a drift that is about to be made.
  void collide(const BodyPair& pair, double dt, Passed& passed);

  /// J2 is split by the changeover as a point's attraction is. This kicks with the far part.
  void kick_by_bulges(double changeover, double dt);
  /// Adds the bulges' potential energy, times `sign`, to the work. What it falls by in a step is their work.
  void count_bulges(double sign, Passed& passed) const;
  [[nodiscard]] const Globe* oblate(const Particle& body) const {
    return body.bulge == kNoBody ? nullptr : bulges_[body.bulge].globe;
  }

  /// The rest is for a sun. Its reflex motion:
  void jump(double dt);
  void kick_by_relativity(double dt, Passed& passed);
  /// It takes up the bodies that have drifted into it.
  void feed_sun(std::span<const BodyPair> mergers, Passed& passed);

  std::vector<Particle> particles;

 private:
  struct Bulge {
    std::uint32_t body;
    const Globe* globe;
  };

  void list_bulges(const Bodies& bodies);
  /// The energy of two bodies' bulges vanishes as they merge, which is no work.
  void forget_bulges_between(std::uint32_t first, std::uint32_t second, Passed& passed) const;
  [[nodiscard]] bool is_there(std::size_t body) const { return body == sun_ || !particles[body].is_gone(); }
  [[nodiscard]] double mass_of(std::size_t body) const { return body == sun_ ? sun_mass_ : particles[body].mass; }
  [[nodiscard]] Sweep sweep_in_binary(const Particle& body, double dt) const;
  void drift_binary(const BodyPair& pair, double dt, Passed& passed);
  /// Returns false if the two merge.
  bool orbit_with_relativity(const BodyPair& pair, Vec3& offset, Vec3& velocity, double dt, Passed& passed) const;
  void drift_about_sun(std::uint32_t body, double dt, Passed& passed);
  void merge(BodyPair pair, Passed& passed);
  void unbind(Particle& body);
  [[nodiscard]] Vec3 weighted_sum(Vec3 Particle::*what) const;

  const Physics& physics_;
  double gravity_;
  std::stop_token stop_;
  std::vector<std::uint32_t> body_numbers_;
  std::vector<std::uint32_t> active_;
  std::vector<Bulge> bulges_;
  double shortest_time_round_sun_ = HUGE_VAL;
  double greatest_mass_ = 0;
  std::uint32_t sun_ = kNoBody;
  double sun_mass_ = 0;
  double sun_radius_ = 0;
  double total_mass_ = 0;
  Vec3 centre_;  // of mass; zero without a sun
  Vec3 centre_velocity_;
};

}  // namespace virial
