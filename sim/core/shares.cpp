#include "sim/core/shares.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/parallel.hpp"

namespace virial {
namespace {

struct Traveller {
  Identity identity;
  double mass;
  Vec3 position;
  Vec3 velocity;
};

Sample collect(const Bodies& bodies, std::span<const std::size_t> chosen, bool on_all) {
  const auto join = [&, &ranks = bodies.ranks()]<class T>(std::vector<T> list) {
    if (on_all) return ranks.all_gather_lists(list);
    std::vector<std::vector<T>> to_each(ranks.count);
    to_each[0] = std::move(list);
    return ranks.all_to_all(to_each);
  };
  std::vector<Traveller> travellers;
  const bool moves = !bodies.position.empty();
  for (const std::size_t i : chosen) {
    travellers.push_back({identity_of(bodies, i), bodies.mass[i], moves ? bodies.position[i] : Vec3(),
                          moves ? bodies.velocity[i] : Vec3()});
  }
  travellers = join(std::move(travellers));
  std::vector<std::size_t> order(travellers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return travellers[i].identity.place; });
  HostColumns columns = select(bodies.columns, chosen);
  for (HostColumn& column : columns) column.words = join(std::move(column.words));

  Bodies some{.time = bodies.time, .domain = {.has_softenings = bodies.has_softenings()}};
  std::vector<Identity> identities;
  for (const std::size_t i : order) {
    const auto& [identity, mass, position, velocity] = travellers[i];
    if (bodies.names.contains(identity.place)) some.names[some.size()] = bodies.names.at(identity.place);
    if (bodies.globes.contains(identity.place)) some.globes[some.size()] = bodies.globes.at(identity.place);
    some.add(mass, position, velocity);
    identities.push_back(identity);
  }
  give_identities(some, identities);
  some.columns = select(columns, order);
  std::vector<std::uint32_t> places = std::exchange(some.domain, {}).place;
  return {std::move(some), std::move(places)};
}

}  // namespace

Bodies start_domain(std::size_t whole, const Ranks& ranks, const Stretch& stretch) {
  Bodies bodies;
  bodies.resize(stretch.size());
  if (!ranks.are_several()) return bodies;
  bodies.domain = {ranks, whole, std::vector<std::uint32_t>(stretch.size())};
  std::iota(bodies.domain.place.begin(), bodies.domain.place.end(), stretch.first);
  std::ranges::copy(bodies.domain.place, bodies.id.begin());
  return bodies;
}

Bodies keep_domain(Bodies whole, const Ranks& ranks) {
  if (!ranks.are_several()) return whole;
  const Domain domain = start_domain(whole.size(), ranks).domain;
  Bodies bodies = select(whole, std::vector<std::size_t>(domain.place.begin(), domain.place.end()));
  bodies.domain = domain;
  bodies.names = whole.names;
  bodies.globes = whole.globes;
  level_domains(bodies);
  return bodies;
}

void level_domains(Bodies& bodies) {
  if (!bodies.is_domain()) return;
  bodies.gas = {};
  bodies.domain.has_softenings = bodies.ranks().all_reduce_or(!bodies.softening.empty());
  if (bodies.domain.has_softenings) bodies.softening.resize(bodies.size(), kNoSoftening);
  if (bodies.ranks().all_reduce_or(!bodies.lineage.empty())) bodies.lineage.resize(bodies.size());
}

Identity identity_of(const Bodies& bodies, std::size_t body) {
  return {bodies.id[body],
          bodies.softening.empty() ? kNoSoftening : bodies.softening[body],
          static_cast<std::uint32_t>(bodies.place_of(body)),
          bodies.lineage_of(body),
          bodies.type[body],
          static_cast<std::uint8_t>(bodies.lineage.empty() ? 0 : 1)};
}

void give_identities(Bodies& bodies, std::span<const Identity> identities) {
  const auto fill = [&]<class T>(std::vector<T>& values, T Identity::*member, bool is_kept = true) {
    values.resize(is_kept ? identities.size() : 0);
    parallel_for(values.size(), kLightWork, [&](std::size_t i) { values[i] = identities[i].*member; });
  };
  fill(bodies.id, &Identity::id);
  fill(bodies.type, &Identity::type);
  fill(bodies.domain.place, &Identity::place);
  fill(bodies.softening, &Identity::softening, bodies.domain.has_softenings);
  fill(bodies.lineage, &Identity::lineage, !identities.empty() && identities[0].has_lineage != 0);
}

Sample gather(const Bodies& bodies, std::span<const std::size_t> chosen) { return collect(bodies, chosen, true); }

Bodies gather_on_first(Bodies bodies) {
  if (!bodies.is_domain()) return bodies;
  std::vector<std::size_t> all(bodies.size());
  std::iota(all.begin(), all.end(), 0);
  return collect(bodies, all, false).bodies;
}

Bodies gather_places(const Bodies& bodies, std::span<const std::uint32_t> places) {
  std::vector<std::size_t> chosen(places.begin(), places.end());
  std::ranges::sort(chosen);
  const Sample sample =
      bodies.is_domain()
          ? gather_where(bodies, [&](std::size_t i) { return std::ranges::binary_search(chosen, bodies.place_of(i)); })
          : gather(bodies, chosen);
  std::ranges::transform(places, chosen.begin(), [&](std::uint32_t place) {
    return std::ranges::lower_bound(sample.places, place) - sample.places.begin();
  });
  return select(sample.bodies, chosen);
}

Sample gather_evenly(const Bodies& bodies, std::size_t count) {
  const std::size_t whole = bodies.whole_size();
  count = std::min(count, whole);
  if (bodies.is_domain()) {
    return gather_where(bodies, [&](std::size_t i) {
      return (bodies.place_of(i) * count + whole - 1) / whole * whole / count == bodies.place_of(i);
    });
  }
  std::vector<std::size_t> chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = i * whole / count;
  return gather(bodies, chosen);
}

Bodies gather_heaviest(const Bodies& bodies) {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (own.empty() || bodies.mass[i] > bodies.mass[own[0]] ||
        (bodies.mass[i] == bodies.mass[own[0]] && bodies.place_of(i) < bodies.place_of(own[0])))
      own = {i};
  }
  const Bodies rivals = gather(bodies, own).bodies;
  return rivals.size() > 0 ? select(rivals, std::array{heaviest_of(rivals)}) : rivals;
}

}  // namespace virial
