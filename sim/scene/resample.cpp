#include "sim/scene/resample.hpp"

#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>
#include <numeric>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/apportion.hpp"

namespace virial {
namespace {

using Members = std::vector<std::size_t>;

/// Of like bodies, without the individuals.
std::vector<Members> crowds_of(const Bodies& bodies) {
  std::vector<Members> crowds(std::size_t{256} * kBodyTypes);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.type[i] != BodyType::black_hole && !bodies.names.contains(i) && !bodies.globes.contains(i))
      crowds[std::size_t{bodies.lineage_of(i).origin} * kBodyTypes + static_cast<std::size_t>(bodies.type[i])]
          .push_back(i);
  }
  for (Members& crowd : crowds) {
    if (crowd.empty()) continue;
    std::vector<double> masses(crowd.size());
    std::ranges::transform(crowd, masses.begin(), [&](std::size_t i) { return bodies.mass[i]; });
    const auto heavy = masses.end() - std::min<std::ptrdiff_t>(std::ssize(masses), kFewBodies + 1);
    std::ranges::nth_element(masses, heavy);
    std::erase_if(crowd, [&](std::size_t i) { return bodies.mass[i] > 100 * *heavy; });
  }
  std::erase_if(crowds, [](const Members& crowd) { return crowd.size() < 2; });
  return crowds;
}

/// Orders them so that those near in the list are near in space, and calls `visit` with runs of 8 to 16.
template <class Visit>
void for_each_neighbourhood(const Bodies& bodies, std::span<std::size_t> members, const Visit& visit) {
  if (members.size() <= 16) return visit(members);
  Vec3 spread;
  for (std::size_t i = 0; i < members.size(); i += members.size() / 16) {
    const Vec3 gap = bodies.position[members[i]] - bodies.position[members[(i + members.size() / 2) % members.size()]];
    spread += {std::abs(gap.x), std::abs(gap.y), std::abs(gap.z)};
  }
  const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
  const std::size_t half = members.size() / 2;
  std::ranges::nth_element(members, members.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](std::size_t i) { return bodies.position[i][axis]; });
  const auto lower = [&] { for_each_neighbourhood(bodies, members.first(half), visit); };
  const auto upper = [&] { for_each_neighbourhood(bodies, members.subspan(half), visit); };
  if (half > kLightWork) return tbb::parallel_invoke(lower, upper);
  lower();
  upper();
}

class Resampler {
 public:
  Resampler(const Bodies& bodies, std::uint64_t seed) : bodies_(bodies), seed_(seed), heirs_(bodies.size(), 1) {}

  /// By Knuth's selection sampling, exactly `wanted` in all.
  void share_out(const Members& crowd, std::size_t wanted) {
    Random random(seed_, crowd.front());
    std::size_t spare = wanted % crowd.size();
    std::size_t left = crowd.size();
    for (const std::size_t body : crowd) {
      const bool has_more = random.bits() % left-- < spare;
      spare -= has_more ? 1 : 0;
      heirs_[body] = wanted / crowd.size() + (has_more ? 1 : 0);
    }
  }

  void copy() {
    Members parents;
    first_heir_.resize(heirs_.size());
    for (std::size_t body = 0; body < heirs_.size(); ++body) {
      first_heir_[body] = parents.size();
      parents.insert(parents.end(), heirs_[body], body);
    }
    result_ = select(bodies_, parents);
    std::uint64_t unused = std::ranges::max(bodies_.id) + 1;
    if (unused == 0 || unused + parents.size() < unused) return std::iota(result_.id.begin(), result_.id.end(), 0);
    for (std::size_t i = 1; i < parents.size(); ++i)
      result_.id[i] = parents[i] == parents[i - 1] ? unused++ : result_.id[i];
  }

  void thin(const Members& crowd) {
    double mass = 0;
    double kept = 0;
    Vec3 momentum;
    Vec3 kept_momentum;
    for (const std::size_t body : crowd) {
      mass += bodies_.mass[body];
      momentum += bodies_.mass[body] * bodies_.velocity[body];
      if (heirs_[body] == 0) continue;
      kept += bodies_.mass[body];
      kept_momentum += bodies_.mass[body] * bodies_.velocity[body];
    }
    if (kept == 0) return;
    for (const std::size_t body : crowd) {
      if (heirs_[body] == 0) continue;
      result_.mass[first_heir_[body]] *= mass / kept;
      result_.velocity[first_heir_[body]] += momentum / mass - kept_momentum / kept;
    }
  }

  /// Heirs scatter along the gaps between neighbours, so a disc stays thin and a stream narrow.
  void split(Members crowd) {
    for_each_neighbourhood(bodies_, crowd, [&](std::span<const std::size_t> near) {
      for (const std::size_t body : near) {
        Random random(seed_ + 1, body);
        const auto any = [&] { return bodies_.position[near[random.bits() % near.size()]]; };
        const auto count = static_cast<double>(heirs_[body]);
        const std::span places = std::span(result_.position).subspan(first_heir_[body], heirs_[body]);
        Vec3 mean;
        for (Vec3& place : places) {
          place = {};
          for (int gap = 0; gap < 3; ++gap) {
            const Vec3 from = any();
            const Vec3 to = any();
            place += 0.15 * random.normal() * (to - from);
          }
          // No pressure could part heirs whose gaps were all from a body to itself.
          if (place == Vec3())
            place = 0.15 * random.normal() * (bodies_.position[near.back()] - bodies_.position[near.front()]);
          mean += place / count;
        }
        for (Vec3& place : places) place = bodies_.position[body] + (place - mean);
        for (double& mass : std::span(result_.mass).subspan(first_heir_[body], heirs_[body])) mass /= count;
      }
    });
  }

  Bodies finish() && {
    forget_densities(result_);
    return std::move(result_);
  }

 private:
  const Bodies& bodies_;
  std::uint64_t seed_;
  std::vector<std::size_t> heirs_;
  std::vector<std::size_t> first_heir_;
  Bodies result_;
};

}  // namespace

Bodies resample(const Bodies& bodies, std::size_t count, std::uint64_t seed) {
  const std::vector<Members> crowds = crowds_of(bodies);
  if (crowds.empty()) throw Error("these bodies are individuals, which cannot be thinned or split");
  std::vector<double> sizes;
  std::size_t least = bodies.size();  // the individuals, and one of each crowd
  for (const Members& crowd : crowds) {
    sizes.push_back(static_cast<double>(crowd.size()));
    least -= crowd.size() - 1;
  }
  std::vector<std::size_t> wanted = apportion(count - std::min(count, least), sizes);
  Resampler resampler(bodies, seed);
  for (std::size_t i = 0; i < crowds.size(); ++i) resampler.share_out(crowds[i], ++wanted[i]);
  resampler.copy();
  for (std::size_t i = 0; i < crowds.size(); ++i)
    wanted[i] > crowds[i].size() ? resampler.split(crowds[i]) : resampler.thin(crowds[i]);
  return std::move(resampler).finish();
}

}  // namespace virial
