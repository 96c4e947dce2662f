#include "sim/cpu/fmm_tree.hpp"

#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <functional>
#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/cpu/solver.hpp"

namespace virial::cpu {
namespace {

using fmm::KeyWord;

fmm::Bounds bounds_of(std::span<const Point<double>> bodies) {
  const auto widen = [&](const tbb::blocked_range<std::size_t>& range, fmm::Bounds bounds) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) bounds = bounds | fmm::Bounds::of(bodies[i].position());
    return bounds;
  };
  return tbb::parallel_reduce(tbb::blocked_range<std::size_t>(0, bodies.size(), kLightWork), fmm::Bounds(), widen,
                              std::bit_or<>());
}

/// Ranks items within each of `Bins` bins, in parallel and yet in their order. `bins_of(i, add)` calls add(bin) for
/// each bin that item i is in; after the totals are known, `place(i, next)` takes its ranks from next[bin]++.
template <std::size_t Bins>
class Ranking {
 public:
  template <class BinsOf>
  Ranking(std::size_t count, const BinsOf& bins_of)
      : count_(count),
        next_(std::clamp<std::size_t>(count / (4 * kLightWork), 1, 2 * tbb::this_task_arena::max_concurrency())) {
    for_each([&](std::size_t i, Counts& counts) { bins_of(i, counts); });
    for (std::size_t bin = 0; bin < Bins; ++bin) {
      first_[bin + 1] = first_[bin];
      for (Counts& counts : next_) first_[bin + 1] += std::exchange(counts[bin], first_[bin + 1]);
    }
  }

  template <class Place>
  void for_each(const Place& place) {
    parallel_for(next_.size(), 1, [&](std::size_t part) {
      Counts next = next_[part];
      const std::size_t end = (part + 1) * count_ / next_.size();
      for (std::size_t i = part * count_ / next_.size(); i < end; ++i) place(i, next);
      next_[part] = next;
    });
  }

  [[nodiscard]] const std::array<unsigned, Bins + 1>& first() const { return first_; }

 private:
  using Counts = std::array<unsigned, Bins>;

  std::size_t count_;
  std::vector<Counts> next_;
  std::array<unsigned, Bins + 1> first_{};
};

}  // namespace

TreeBuilder::TreeBuilder(std::size_t count)
    : keys_(count),
      spare_keys_(count),
      order_(count),
      spare_order_(count),
      planes_starting_(count + 1),
      points_(count + fmm::kLeafBodies) {}

void TreeBuilder::build(std::span<const Point<double>> bodies, const FieldRequest& request) {
  frame_ = fmm::frame_around(bounds_of(bodies), request);
  const fmm::SortedKeys keys = sort(bodies, request.stop);
  request.end_phase("sort");
  cut_planes(keys);
  request.end_phase("tree");
  throw_if_stopped(request.stop);
  summarise(bodies);
  request.end_phase("multipoles");
}

fmm::SortedKeys TreeBuilder::sort(std::span<const Point<double>> bodies, const std::stop_token& stop) {
  const auto count = static_cast<unsigned>(bodies.size());
  const auto make_keys = [&](std::vector<std::uint64_t>& keys, KeyWord word) {
    parallel_for(count, kLightWork, [&](std::size_t i) { keys[i] = fmm::morton_key(bodies[order_[i]], frame_, word); });
  };
  std::iota(order_.begin(), order_.end(), 0);
  make_keys(keys_, KeyWord::coarse);
  sort_by_keys(stop);

  const fmm::SortedKeys coarse{keys_.data(), nullptr, count};
  std::atomic<bool> overfull = false;
  parallel_for(count, kLightWork, [&](std::size_t i) {
    if (coarse.overfull_at(i) && !overfull) overfull = true;
  });
  if (!overfull) return coarse;

  for (const KeyWord word : {KeyWord::fine, KeyWord::coarse}) {
    make_keys(keys_, word);
    sort_by_keys(stop);
  }
  make_keys(spare_keys_, KeyWord::fine);
  return {keys_.data(), spare_keys_.data(), count};
}

// A stable radix sort, from the lowest digit up.
void TreeBuilder::sort_by_keys(const std::stop_token& stop) {
  constexpr int kDigitBits = 11;
  constexpr std::size_t kDigits = 1 << kDigitBits;
  for (int shift = 0; shift < fmm::kKeyBits; shift += kDigitBits) {
    throw_if_stopped(stop);
    const auto digit = [&](std::size_t i) { return (keys_[i] >> shift) % kDigits; };
    Ranking<kDigits>(keys_.size(), [&](std::size_t i, auto& counts) {
      ++counts[digit(i)];
    }).for_each([&](std::size_t i, auto& next) {
      const unsigned rank = next[digit(i)]++;
      spare_keys_[rank] = keys_[i];
      spare_order_[rank] = order_[i];
    });
    keys_.swap(spare_keys_);
    order_.swap(spare_order_);
  }
}

void TreeBuilder::cut_planes(const fmm::SortedKeys& keys) {
  Ranking<fmm::kMostPlanes> ranking(keys.count + 1, [&](std::size_t i, auto& counts) {
    planes_starting_[i] = keys.planes_starting_at(i);
    for (unsigned plane = 0; plane < planes_starting_[i]; ++plane) ++counts[plane];
  });
  planes_ = {fmm::planes_splitting(keys.count) + 1, ranking.first()};
  first_body_.resize(planes_.cells());
  first_child_.resize(planes_.cells());
  cells_.resize(planes_.cells());
  moments_.resize(planes_.cells());
  ranking.for_each([&](std::size_t i, auto& next) {
    for (unsigned plane = 0, below = 0; plane < planes_starting_[i]; ++plane) {
      const unsigned cell = next[plane]++;
      first_body_[cell] = i;
      first_child_[cell] = std::exchange(below, cell);
    }
  });
}

void TreeBuilder::summarise(std::span<const Point<double>> bodies) {
  constexpr std::size_t kGrain = 128;
  constexpr unsigned kLookAhead = 24;  // the bodies are scattered over memory
  const fmm::Tree view = tree();
  parallel_for(view.leaves, kGrain, [&](std::size_t leaf) {
    const Vec3 anchor = bodies[order_[first_body_[leaf]]].position();
    for (unsigned i = first_body_[leaf]; i < first_body_[leaf + 1]; ++i) {
      if (i + kLookAhead < order_.size()) __builtin_prefetch(&bodies[order_[i + kLookAhead]]);
      points_[i] = fmm::relative_point(bodies[order_[i]], anchor, frame_);
    }
    fmm::summarise_leaf(view, leaf, frame_.to_local(anchor), &points_[first_body_[leaf]]);
  });
  for (unsigned plane = 1; plane < planes_.count; ++plane) {
    parallel_for(planes_.size(plane), kGrain,
                 [&](std::size_t i) { fmm::summarise_parent(view, planes_.first[plane] + i); });
  }
}

fmm::Tree TreeBuilder::tree() {
  return {order_.data(), points_.data(),  first_body_.data(), first_child_.data(),
          cells_.data(), moments_.data(), planes_.size(0)};
}

std::size_t TreeBuilder::bytes_in_use() const {
  return bytes_of(keys_, spare_keys_, order_, spare_order_, planes_starting_, points_, first_body_, first_child_,
                  cells_, moments_);
}

}  // namespace virial::cpu
