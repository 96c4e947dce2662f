#include <oneapi/tbb/parallel_sort.h>

#include <atomic>
#include <numeric>

#include "sim/analysis/web.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/periodic.hpp"

namespace virial {
namespace {

/// Bodies in cells so small that all in one are friends. A group of cells goes by the least of their numbers.
class Friends {
 public:
  Friends(const Bodies& bodies, double box)
      : bodies_(bodies),
        box_(box),
        link_(0.2 * box / std::cbrt(static_cast<double>(bodies.size()))),
        side_(std::llround(std::ceil(1.7321 * box / link_))),
        sorted_(bodies.size()) {
    parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
      const Vec3 place = static_cast<double>(side_) / box * bodies.position[i];
      sorted_[i] = {key_of(static_cast<std::int64_t>(place.x), static_cast<std::int64_t>(place.y),
                           static_cast<std::int64_t>(place.z)),
                    i};
    });
    tbb::parallel_sort(sorted_);
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      if (i > 0 && sorted_[i].first == keys_.back()) continue;
      keys_.push_back(sorted_[i].first);
      starts_.push_back(i);
    }
    starts_.push_back(sorted_.size());
    leaders_.resize(keys_.size());
    std::iota(leaders_.begin(), leaders_.end(), 0);
    parallel_for(keys_.size(), 1024, [&](std::size_t cell) { meet_neighbours(cell); });
  }

  /// Each one's bodies, if it has so many.
  std::vector<std::vector<std::size_t>> groups(std::size_t least) {
    std::vector<std::size_t> sizes(keys_.size());
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) sizes[leader_of(cell)] += members_of(cell).size();
    std::map<std::size_t, std::vector<std::size_t>> by_leader;
    for (std::size_t cell = 0; cell < keys_.size(); ++cell) {
      if (sizes[leader_of(cell)] < least) continue;
      for (const auto& [key, body] : members_of(cell)) by_leader[leader_of(cell)].push_back(body);
    }
    std::vector<std::vector<std::size_t>> groups;
    groups.reserve(by_leader.size());
    for (auto& [leader, members] : by_leader) groups.push_back(std::move(members));
    return groups;
  }

 private:
  using Entry = std::pair<std::int64_t, std::size_t>;

  [[nodiscard]] std::int64_t key_of(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (x + side_) % side_ + side_ * ((y + side_) % side_ + side_ * ((z + side_) % side_));
  }
  [[nodiscard]] std::span<const Entry> members_of(std::size_t cell) const {
    return std::span(sorted_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
  }

  std::size_t leader_of(std::size_t cell) {
    for (std::size_t next = 0; (next = std::atomic_ref(leaders_[cell]).load()) != cell; cell = next)
      std::atomic_ref(leaders_[cell]).store(std::atomic_ref(leaders_[next]).load());
    return cell;
  }

  void join(std::size_t a, std::size_t b) {
    while ((a = leader_of(a)) != (b = leader_of(b))) {
      std::size_t greater = std::max(a, b);
      if (std::atomic_ref(leaders_[greater]).compare_exchange_strong(greater, std::min(a, b))) return;
    }
  }

  [[nodiscard]] bool touch(std::size_t a, std::size_t b) const {
    return std::ranges::any_of(members_of(a), [&](const Entry& one) {
      return std::ranges::any_of(members_of(b), [&](const Entry& other) {
        const Vec3 offset = nearest_image(bodies_.position[one.second] - bodies_.position[other.second], box_);
        return dot(offset, offset) <= link_ * link_;
      });
    });
  }

  // Friends are at most two cells apart along each axis. Half of those rows are met from the other side.
  void meet_neighbours(std::size_t cell) {
    const std::int64_t x = keys_[cell] % side_;
    for (int row = 12; row < 25; ++row) {
      const std::int64_t start =
          key_of(0, keys_[cell] / side_ % side_ + row % 5 - 2, keys_[cell] / side_ / side_ + row / 5 - 2);
      for (const std::int64_t lap : {-side_, std::int64_t{0}, side_}) {
        const std::int64_t low = start + std::max(x + lap - 2, std::int64_t{0});
        const std::int64_t high = start + std::min(x + lap + 2, side_ - 1);
        if (low > high) continue;
        for (std::size_t other = std::ranges::lower_bound(keys_, low) - keys_.begin();
             other < keys_.size() && keys_[other] <= high; ++other) {
          if (leader_of(cell) != leader_of(other) && touch(cell, other)) join(cell, other);
        }
      }
    }
  }

  const Bodies& bodies_;
  double box_;
  double link_;
  std::int64_t side_;
  std::vector<Entry> sorted_;
  std::vector<std::int64_t> keys_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> leaders_;
};

}  // namespace

std::vector<Halo> find_haloes(const Bodies& bodies, double box, const std::optional<Cosmos>& cosmos) {
  const double matter_share = cosmos && cosmos->hubble > 0
                                  ? cosmos->matter / std::pow(bodies.time, 3) / cosmos->relative_rate2(bodies.time)
                                  : 1;
  const double critical_density = global_mass(bodies) / std::pow(box, 3) / matter_share;
  std::vector<Halo> haloes;
  for (const std::vector<std::size_t>& members : Friends(bodies, box).groups(20)) {
    Halo halo{.members = members.size()};
    const Vec3& anchor = bodies.position[members[0]];
    for (const std::size_t i : members) {
      halo.mass += bodies.mass[i];
      halo.centre += bodies.mass[i] * nearest_image(bodies.position[i] - anchor, box);
      halo.velocity += bodies.mass[i] * bodies.velocity[i];
    }
    if (halo.mass == 0) continue;
    halo.centre = wrapped(anchor + halo.centre / halo.mass, box);
    halo.velocity = halo.velocity / halo.mass;
    halo.central_body = std::ranges::min(
        members, {}, [&](std::size_t i) { return norm(nearest_image(bodies.position[i] - halo.centre, box)); });
    if (cosmos) {
      Bodies own = select(bodies, members);
      gather_round(own, halo.centre, box);
      halo.sphere = find_overdensity(own, critical_density);
    }
    haloes.push_back(halo);
  }
  std::ranges::stable_sort(haloes, std::greater(), &Halo::mass);
  return haloes;
}

}  // namespace virial
