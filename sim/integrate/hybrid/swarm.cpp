#include "sim/integrate/hybrid/swarm.hpp"

#include <algorithm>
#include <numeric>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/reference.hpp"
#include "sim/integrate/hybrid/conic.hpp"
#include "sim/integrate/hybrid/sun.hpp"
#include "sim/integrate/planets/kepler.inl"
#include "sim/modules/relativity/relativity.hpp"
#include "sim/state/columns.hpp"

namespace virial {
namespace {

void drift_in_parts(kernels::Phase& phase, double gm, double dt, int& tries_left) {
  if (kernels::drift_on_conic(&phase, gm, dt)) return;
  if (--tries_left == 0)
    throw Error(
        "two bodies collide where the force is not finite; add some softening, or give them a size and use merging");
  for (int half = 0; half < 2; ++half) drift_in_parts(phase, gm, dt / 2, tries_left);
}

void move_on_conic(Vec3& offset, Vec3& velocity, double gm, double dt) {
  kernels::Phase phase{to_kernel(offset), to_kernel(velocity)};
  int tries_left = 1000;
  drift_in_parts(phase, gm, dt, tries_left);
  offset = to_host(phase.position);
  velocity = to_host(phase.velocity);
}

/// Returns whether it came within `contact` on the way.
bool follow_conic(Vec3& offset, Vec3& velocity, const Conic& conic, double dt, double contact) {
  const double period = conic.period();
  const bool was_falling = dt * dot(offset, velocity) < 0;
  move_on_conic(offset, velocity, conic.gm, std::abs(dt) > period / 2 ? std::remainder(dt, period) : dt);
  if (contact == 0 || conic.pericentre() >= contact) return false;
  const bool is_rising = dt * dot(offset, velocity) > 0;
  const bool has_turned =
      std::abs(dt) >= period || (was_falling && is_rising) || (was_falling != is_rising && std::abs(dt) > period / 2);
  return has_turned || length_of(offset) < contact;
}

}  // namespace

// No thread goes over all the particles, as it would have to fetch each from another's cache.
Swarm::Swarm(const Bodies& bodies, const Physics& physics, std::stop_token stop)
    : particles(bodies.size()),
      physics_(physics),
      gravity_(physics.gravity.constant),
      stop_(std::move(stop)),
      body_numbers_(in_spatial_order(bodies.position)) {
  const std::optional<std::size_t> sun = find_sun(bodies, physics.gravity);
  const bool collides = physics.merging || physics.bounces();
  if (sun) {
    total_mass_ = global_mass(bodies);
    centre_ = global_centre_of_mass(bodies);
    centre_velocity_ = global_centre_of_mass_velocity(bodies);
    sun_ = std::ranges::find(body_numbers_, *sun) - body_numbers_.begin();
    sun_mass_ = bodies.mass[*sun];
    sun_radius_ = collides ? bodies.radius_of(*sun) : 0;
    shortest_time_round_sun_ = innermost_time(bodies, *sun, gravity_);
  }
  const Vec3 origin = sun ? bodies.position[*sun] : Vec3();
  std::vector<std::uint8_t> is_active(particles.size());
  parallel_for(particles.size(), kBodiesInTask, [&](std::size_t k) {
    const std::size_t i = body_numbers_[k];
    particles[k] =
        k == sun_ ? Particle{.taken_by = sun_}
                  : Particle{bodies.position[i] - origin, bodies.velocity[i] - centre_velocity_, bodies.mass[i],
                             collides ? bodies.radius_of(i) : 0, softening2_between(bodies, physics.gravity, i, i) / 2};
    is_active[k] = particles[k].mass > 0 || particles[k].radius > 0 ? 1 : 0;
  });
  active_.reserve(particles.size());
  for (std::uint32_t k = 0; k < particles.size(); ++k) {
    if (is_active[k] != 0) active_.push_back(k);
    if (k != sun) greatest_mass_ = std::max(greatest_mass_, bodies.mass[k]);
  }
  list_bulges(bodies);
}

Vec3 Swarm::weighted_sum(Vec3 Particle::*what) const {
  std::vector<Vec3> parts(particles.size() / kBodiesInTask + 1);
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    Vec3 sum;
    for (std::size_t i = task * kBodiesInTask; i < std::min(particles.size(), (task + 1) * kBodiesInTask); ++i)
      sum += particles[i].mass * particles[i].*what;
    parts[task] = sum;
  });
  return std::accumulate(parts.begin(), parts.end(), Vec3());
}

void Swarm::write(Bodies& bodies) const {
  const Vec3 origin = has_sun() ? centre_ - weighted_sum(&Particle::position) / total_mass_ : Vec3();
  const Vec3 recoil = has_sun() ? -weighted_sum(&Particle::velocity) / sun_mass_ : Vec3();
  parallel_for(particles.size(), kBodiesInTask, [&](std::size_t i) {
    std::size_t owner = i;
    while (owner != sun_ && particles[owner].is_gone()) owner = particles[owner].taken_by;
    bodies.position[body_numbers_[i]] = origin + particles[owner].position;
    bodies.velocity[body_numbers_[i]] = centre_velocity_ + (owner == sun_ ? recoil : particles[owner].velocity);
  });
}

void Swarm::unbind(Particle& body) {
  if (body.partner == kNoBody) return;
  for (Particle* member : {&particles[body.partner], &body}) {
    member->partner = kNoBody;
    member->period = HUGE_VAL;
  }
}

// A sun's tide, or a bulge, would be missing from their drift. Those that bounce must meet in the open.
void Swarm::bind(std::span<const BodyPair> candidates, double changeover) {
  if (has_sun()) return;
  parallel_for(particles.size(), kBodiesInTask, [&](std::size_t i) {
    particles[i].partner = kNoBody;
    particles[i].period = HUGE_VAL;
  });
  std::vector<std::pair<double, BodyPair>> bound(candidates.size());
  parallel_for(bound.size(), kBodiesInTask, [&](std::size_t i) {
    bound[i] = {HUGE_VAL, candidates[i]};
    const Particle& a = particles[candidates[i].first];
    const Particle& b = particles[candidates[i].second];
    const double gm = gravity_ * (a.mass + b.mass);
    const Vec3 offset = b.position - a.position;
    const Vec3 velocity = b.velocity - a.velocity;
    if (dot(velocity, velocity) * length_of(offset) >= 2 * gm || a.is_gone() || b.is_gone() ||
        a.half_softening2 + b.half_softening2 > 0 || offset == Vec3() || (a.bulge & b.bulge) != kNoBody)
      return;
    const Conic conic(offset, velocity, gm);
    if (4 < conic.per_axis * changeover && !(physics_.bounces() && conic.pericentre() < 2 * (a.radius + b.radius)))
      bound[i].first = conic.period();
  });
  std::erase_if(bound, [](const auto& binary) { return binary.first == HUGE_VAL; });
  std::ranges::sort(bound);
  for (const auto& [period, pair] : bound) {
    Particle& a = particles[pair.first];
    Particle& b = particles[pair.second];
    if (a.partner != kNoBody || b.partner != kNoBody) continue;
    std::tie(b.partner, a.partner) = pair;
    a.period = b.period = period;
  }
}

Sweep Swarm::sweep_in_binary(const Particle& body, double dt) const {
  const Particle& other = particles[body.partner];
  const double fraction = other.mass / (body.mass + other.mass);
  const Vec3 offset = other.position - body.position;
  const Vec3 velocity = other.velocity - body.velocity;
  const double distance = length_of(offset);
  const double gm = gravity_ * (body.mass + other.mass);
  const double way = length_of(velocity) * std::abs(dt);
  const double fall = gm * dt * dt / (distance * distance);
  if (way + fall < 0.25 * distance) return {body.position, dt * body.velocity, body.radius + fraction * fall};
  return {body.position + fraction * offset, dt * (body.velocity + fraction * velocity),
          body.radius + fraction * std::min(distance + way, Conic(offset, velocity, gm).apocentre())};
}

void Swarm::drift(std::uint32_t body, double dt, Passed& passed) {
  Particle& own = particles[body];
  if (own.is_gone()) return;
  if (has_sun()) return drift_about_sun(body, dt, passed);
  if (own.partner == kNoBody) own.position += dt * own.velocity;
  if (own.partner != kNoBody && body < own.partner) drift_binary({body, own.partner}, dt, passed);
}

void Swarm::drift_binary(const BodyPair& pair, double dt, Passed& passed) {
  Particle& a = particles[pair.first];
  Particle& b = particles[pair.second];
  const double fraction = b.mass / (a.mass + b.mass);
  Vec3 offset = b.position - a.position;
  Vec3 velocity = b.velocity - a.velocity;
  const Vec3 centre_velocity = a.velocity + fraction * velocity;
  const Vec3 centre = a.position + fraction * offset + dt * centre_velocity;
  const Conic conic(offset, velocity, gravity_ * (a.mass + b.mass));
  a.period = b.period = conic.period();
  const bool merges = physics_.relativity
                          ? !orbit_with_relativity(pair, offset, velocity, dt, passed)
                          : follow_conic(offset, velocity, conic, dt, physics_.merging ? a.radius + b.radius : 0);
  a.position = centre - fraction * offset;
  b.position = centre + (1 - fraction) * offset;
  a.velocity = centre_velocity - fraction * velocity;
  b.velocity = centre_velocity + (1 - fraction) * velocity;
  if (merges) {
    // The second is not to drift again if it is the one that is left.
    merge(pair, passed);
    if (!b.is_gone()) b.position -= dt * b.velocity;
  } else if (dot(offset, offset) < 1e-26 * dot(centre, centre)) {
    throw Error(
        "a binary is too tight for the digits of its position; give its bodies a size and use merging, or some "
        "softening");
  }
}

// A few orbits in a strong field are followed, and any others averaged.
bool Swarm::orbit_with_relativity(const BodyPair& pair, Vec3& offset, Vec3& velocity, double dt, Passed& passed) const {
  const Particle& a = particles[pair.first];
  const Particle& b = particles[pair.second];
  const PostNewtonian terms(gravity_, physics_.per_light_speed(), a.mass, b.mass);
  const Conic conic(offset, velocity, terms.gm);
  bool stays_apart = true;
  if (conic.per_axis > 0 &&
      (std::abs(dt) > 10 * conic.period() || conic.pericentre() > 1000 * terms.last_stable_orbit())) {
    stays_apart = !follow_conic(offset, velocity, conic, dt, physics_.merging ? a.radius + b.radius : 0) &&
                  terms.average_over(dt, offset, velocity);
  } else {
    Bodies two;
    two.add(a.mass, {}, {});
    two.add(b.mass, offset, velocity);
    two.globes = {{0, {a.radius}}, {1, {b.radius}}};
    Physics alone = physics_;
    alone.gravity.fields.clear();
    alone.gravity.softening = 0;
    stays_apart = advance_adaptively(two, alone, dt, stop_).mergers.empty();
    if (!stays_apart) return false;
    offset = two.position[1] - two.position[0];
    velocity = two.velocity[1] - two.velocity[0];
  }
  passed.work += gravity_ * a.mass * b.mass / 2 * (conic.per_axis - Conic(offset, velocity, terms.gm).per_axis);
  return stays_apart;
}

bool Swarm::follow_exactly(std::span<const std::uint32_t> bodies, double changeover, double dt, Passed& passed) {
  Physics near = {
      {.constant = gravity_, .method = {.own_softening = true}, .physical_units = physics_.gravity.physical_units}};
  near.merging = true;
  near.relativity = physics_.relativity;
  if (has_sun()) near.gravity.fields = {{.mass = sun_mass_}};
  Bodies group;
  NearPart part{changeover};
  for (const std::uint32_t i : bodies) {
    const Particle& body = particles[i];
    if (body.is_gone()) return false;
    if (body.radius > 0) group.globes[group.size()] = {body.radius};
    if (const Globe* globe = oblate(body))
      group.globes[group.size()] = {.radius = globe->radius, .figure = globe->figure};
    group.add(body.mass, body.position, body.velocity);
    part.partners.push_back(std::ranges::find(bodies, body.partner) - bodies.begin());
  }
  for (const std::uint32_t i : bodies) group.softening.push_back(std::sqrt(2 * particles[i].half_softening2));
  const Passed exact = advance_adaptively(group, near, dt, stop_, part);
  if (!exact.mergers.empty()) return false;
  passed.add(exact);
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    Particle& body = particles[bodies[k]];
    body.position = group.position[k];
    body.velocity = group.velocity[k];
    if (const std::size_t other = part.partners[k]; other < bodies.size())
      body.period = Conic(group.position[other] - body.position, group.velocity[other] - body.velocity,
                          gravity_ * (body.mass + group.mass[other]))
                        .period();
  }
  return true;
}

void Swarm::drift_about_sun(std::uint32_t body, double dt, Passed& passed) {
  Particle& own = particles[body];
  if (own.position == Vec3()) return;
  const double contact = std::max(
      physics_.merging ? sun_radius_ + own.radius : 0,
      physics_.relativity ? PostNewtonian(gravity_, physics_.per_light_speed(), sun_mass_, own.mass).last_stable_orbit()
                          : 0);
  const double gm = gravity_ * sun_mass_;
  const double distance2 = dot(own.position, own.position);
  const double fall = gm * dt * dt;
  if (16 * (contact * contact + dt * dt * dot(own.velocity, own.velocity)) < distance2 &&
      16 * fall * fall < distance2 * distance2 * distance2)
    return move_on_conic(own.position, own.velocity, gm, dt);
  if (!follow_conic(own.position, own.velocity, Conic(own.position, own.velocity, gm), dt, contact)) return;
  own.taken_by = sun_;
  passed.mergers.emplace_back(body, sun_);
}

void Swarm::feed_sun(std::span<const BodyPair> mergers, Passed& passed) {
  for (const auto& [body, keeper] : mergers) {
    if (keeper != sun_) continue;
    Particle& lost = particles[body];
    forget_bulges_between(body, sun_, passed);
    const Vec3 velocity = lost.velocity + weighted_sum(&Particle::velocity) / sun_mass_;
    const double fraction = lost.mass / (sun_mass_ + lost.mass);
    passed.work +=
        sun_mass_ * (gravity_ * lost.mass / length_of(lost.position) - fraction * dot(velocity, velocity) / 2);
    sun_mass_ += std::exchange(lost.mass, 0);
    const Vec3 shift = fraction * lost.position;
    for (Particle& other : particles) other.position -= other.is_gone() ? Vec3() : shift;
  }
}

void Swarm::jump(double dt) {
  const Vec3 reflex = dt / sun_mass_ * weighted_sum(&Particle::velocity);
  centre_ += dt * centre_velocity_;
  parallel_for(particles.size(), kBodiesInTask, [&](std::size_t i) {
    if (!particles[i].is_gone()) particles[i].position += reflex;
  });
}

void Swarm::kick_by_relativity(double dt, Passed& passed) {
  const Vec3 recoil = -weighted_sum(&Particle::velocity) / sun_mass_;
  for (Particle& body : particles) {
    if (body.is_gone()) continue;
    const PostNewtonian terms(gravity_, physics_.per_light_speed(), sun_mass_, body.mass);
    const Vec3 velocity = body.velocity - recoil;
    const Vec3 midway = velocity + dt / 2 * terms.acceleration(body.position, velocity);
    const Vec3 gain = dt * sun_mass_ / (sun_mass_ + body.mass) * terms.acceleration(body.position, midway);
    body.velocity += gain;
    passed.work += body.mass * dot(midway, gain);
    passed.tracer_work += dot(midway, gain);
  }
}

// Their centre of mass moves on as it would have, so they may as well merge at once.
void Swarm::merge(BodyPair pair, Passed& passed) {
  if (particles[pair.second].mass > particles[pair.first].mass) std::swap(pair.first, pair.second);
  Particle& kept = particles[pair.first];
  Particle& lost = particles[pair.second];
  forget_bulges_between(pair.first, pair.second, passed);
  unbind(kept);
  unbind(lost);
  const Vec3 offset = lost.position - kept.position;
  const Vec3 velocity = lost.velocity - kept.velocity;
  const double fraction = lost.mass > 0 ? lost.mass / (kept.mass + lost.mass) : 0;
  const double distance2 = dot(offset, offset) + kept.half_softening2 + lost.half_softening2;
  const double softening2 = kept.half_softening2 + lost.half_softening2;
  const auto inverse = [](double square) { return square > 0 ? 1 / std::sqrt(square) : 0; };
  passed.work += kept.mass * (gravity_ * lost.mass * (inverse(distance2) - inverse(softening2)) -
                              fraction * dot(velocity, velocity) / 2);
  kept.position += fraction * offset;
  kept.velocity += fraction * velocity;
  kept.mass += lost.mass;
  kept.radius = std::cbrt(std::pow(kept.radius, 3) + std::pow(lost.radius, 3));
  lost.mass = lost.radius = 0;
  lost.taken_by = pair.first;
  passed.mergers.emplace_back(pair.second, pair.first);
}

void Swarm::collide(const BodyPair& pair, double dt, Passed& passed) {
  Particle& a = particles[pair.first];
  Particle& b = particles[pair.second];
  const double contact = a.radius + b.radius;
  if (a.is_gone() || b.is_gone() ||
      least_distance2({a.position, dt * a.velocity}, {b.position, dt * b.velocity}) >= contact * contact)
    return;
  if (physics_.merging) return merge(pair, passed);

  const Vec3 offset = b.position - a.position;
  const Vec3 move = dt * (b.velocity - a.velocity);
  const double toward = -dot(offset, move);
  if (toward <= 0) return;
  const double outside = dot(offset, offset) - contact * contact;
  const double when =
      outside > 0 ? outside / (toward + std::sqrt(std::max(0.0, toward * toward - dot(move, move) * outside))) : 0;
  const Vec3 normal = (offset + when * move) / length_of(offset + when * move);
  const double approach = -dot(b.velocity - a.velocity, normal);
  const Vec3 gain = (1 + physics_.restitution) * approach * normal;
  const double fraction = a.mass + b.mass > 0 ? b.mass / (a.mass + b.mass) : 0.5;
  passed.work -= a.mass * fraction * (1 - physics_.restitution * physics_.restitution) * approach * approach / 2;
  // They start where their new velocities would have had to, to meet at that instant.
  a.velocity -= fraction * gain;
  a.position += when * dt * fraction * gain;
  b.velocity += (1 - fraction) * gain;
  b.position -= when * dt * (1 - fraction) * gain;
}

}  // namespace virial
