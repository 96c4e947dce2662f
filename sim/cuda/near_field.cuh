// What the walk leaves to each leaf's bodies: the local expansion, near pairs, and lone walks through crowds.
#pragma once

#include "sim/cuda/far_field.cuh"
#include "sim/cuda/solver.cuh"

namespace virial::cuda {

/// A warp is 4 groups of targets by 8 slices of sources, so a leaf of any size keeps nearly all lanes busy.
inline constexpr unsigned kTargetGroups = 4;
inline constexpr unsigned kSourceSlices = kWarp / kTargetGroups;
#if __CUDA_ARCH__ == 900
inline constexpr unsigned kLeavesStaged = 16;  // elsewhere their shared memory would leave room for fewer warps
#else
inline constexpr unsigned kLeavesStaged = 8;
#endif
inline constexpr unsigned kLeavesInFlight = 4;
inline constexpr unsigned kStagedBodies = kLeavesStaged * fmm::kLeafBodies;

/// Adds the pull of a source to sums[1..3], or its well to sums[0].
template <Quantity What>
__device__ __forceinline__ void add_pair(float* sums, const Vec3f& offset, float mass, bool itself,
                                         const Softening<float>& softening) {
  if (What == Quantity::acceleration) {
    physics::add_pull(sums + 1, offset.x, offset.y, offset.z, mass, softening.squared);
  } else if (!itself) {
    sums[0] += physics::well_depth(offset.x, offset.y, offset.z, mass, softening.squared, softening.floor_squared);
  }
}

/// Streams the bodies of a leaf's near leaves through shared memory, as offsets from that leaf's centre.
class NearBodies {
 public:
  __device__ NearBodies(const Walk& walk, unsigned leaf, Point<float>* shared)
      : tree_(walk.tree), leaf_(leaf), list_(walk.pool.words, walk.lists[leaf]), staged_(shared) {}

  /// Returns how many bodies are staged, filled up to whole slices with massless ones; 0 at the end.
  __device__ unsigned stage() {
    if (next_ >= listed_ && !read_leaves()) return 0;
    __syncwarp();
    unsigned count = 0;
    own_start_ = kStagedBodies;
#pragma unroll 1
    for (const unsigned end = min(next_ + kLeavesStaged, listed_); next_ < end; next_ += kLeavesInFlight) {
      Point<float> points[kLeavesInFlight];
      unsigned sizes[kLeavesInFlight];
#pragma unroll
      for (unsigned k = 0; k < kLeavesInFlight; ++k) {
        sizes[k] = from_lane(size_, next_ + k);
        points[k] = tree_.points[from_lane(first_, next_ + k) + (lane_index() < sizes[k] ? lane_index() : 0)];
      }
#pragma unroll
      for (unsigned k = 0; k < kLeavesInFlight; ++k) {
        const Vec3f offset{from_lane(offset_.x, next_ + k), from_lane(offset_.y, next_ + k),
                           from_lane(offset_.z, next_ + k)};
        // Spare lanes write beyond the staged bodies, which is cheaper than a branch.
        staged_[(lane_index() < sizes[k] ? count : kStagedBodies) + lane_index()] =
            make_point(points[k].position() + offset, points[k].mass);
        if ((own_lanes_ >> (next_ + k) & 1) != 0) own_start_ = count;
        count += sizes[k];
      }
    }
    const unsigned padded = divide_up(count, kSourceSlices) * kSourceSlices;
    if (count + lane_index() < padded) staged_[count + lane_index()] = {};
    __syncwarp();
    return padded;
  }

  /// Where the leaf's own bodies are among those staged; beyond them all if they are not.
  [[nodiscard]] __device__ unsigned own_start() const { return own_start_; }

 private:
  /// Each lane looks up one leaf.
  __device__ bool read_leaves() {
    listed_ = list_.advance(kWarp);
    next_ = size_ = 0;
    unsigned source = ~0U;
    if (lane_index() < listed_) {
      source = list_.cells()[lane_index()];
      first_ = tree_.first_body[source];
      size_ = tree_.bodies_in(source);
      offset_ = fmm::offset_between(load_cell(tree_, leaf_), load_cell(tree_, source));
    }
    own_lanes_ = __ballot_sync(kAllLanes, source == leaf_);
    return listed_ > 0;
  }

  const fmm::Tree& tree_;
  unsigned leaf_;
  ListReader<> list_;
  Point<float>* staged_;
  unsigned listed_ = 0;
  unsigned next_ = 0;
  unsigned own_lanes_ = 0;
  unsigned own_start_ = 0;
  unsigned first_ = 0;
  unsigned size_ = 0;
  Vec3f offset_;
};

inline constexpr unsigned kMostPerLane = fmm::kLeafBodies / kTargetGroups;

/// Meets the staged bodies with the first `PerLane` of a lane's targets, in the least unrolling that covers `needed`.
template <Quantity What, unsigned PerLane = kMostPerLane>
__device__ __forceinline__ void meet_staged(unsigned needed, const Vec3f (&targets)[kMostPerLane],
                                            float (&sums)[kMostPerLane][4], const Point<float>* staged, unsigned count,
                                            unsigned own_start, const Softening<float>& softening) {
  if constexpr (PerLane > 1) {
    if (needed < PerLane)
      return meet_staged<What, PerLane - 1>(needed, targets, sums, staged, count, own_start, softening);
  }
  const unsigned group = lane_index() % kTargetGroups;
  const Point<float>* mine = staged + lane_index() / kTargetGroups;
#pragma unroll 2  // more, in all eight versions of this loop, overflows the instruction cache
  for (unsigned j = 0; j < count; j += kSourceSlices) {
    const Point<float> source = mine[j];
#pragma unroll
    for (unsigned k = 0; k < PerLane; ++k) {
      const bool itself = j + lane_index() / kTargetGroups == own_start + k * kTargetGroups + group;
      add_pair<What>(sums[k], source.position() - targets[k], source.mass, itself, softening);
    }
  }
}

template <Quantity What>
__device__ __forceinline__ void finish_leaf(const Walk& walk, unsigned leaf, FieldValue<float>* field) {
  __shared__ Point<float> staged[kStagedBodies + kWarp];
  const unsigned lane = lane_index();
  const unsigned first = walk.tree.first_body[leaf];
  const unsigned count = uniform(walk.tree.bodies_in(leaf));

  Vec3f targets[kMostPerLane];
  float sums[kMostPerLane][4] = {};
#pragma unroll
  for (unsigned k = 0; k < kMostPerLane; ++k) {
    targets[k] = walk.tree.points[first + min(k * kTargetGroups + lane % kTargetGroups, count - 1)].position();
  }
  unsigned met = 0;
  NearBodies near(walk, leaf, staged);
  while (const unsigned sources = near.stage()) {
    meet_staged<What>(divide_up(count, kTargetGroups), targets, sums, staged, sources, near.own_start(),
                      walk.settings.softening);
    met += sources;
  }

  // Lane i collects target i from every slice. Rows are one longer than a warp, to spread them over the banks.
  __syncwarp();
#pragma unroll
  for (unsigned k = 0; k < kMostPerLane; ++k) {
    staged[lane / kTargetGroups * (kWarp + 1) + k * kTargetGroups + lane % kTargetGroups] = {sums[k][1], sums[k][2],
                                                                                             sums[k][3], sums[k][0]};
  }
  __syncwarp();
  walk.count(&fmm::WorkCounts::pairs, met * count);
  if (lane >= count) return;
  float far[4];
  const fmm::Local local = walk.locals[leaf];
  fmm::shift_local<4>(far, local, walk.tree.points[first + lane].position());
  FieldValue<float> value{{far[1], far[2], far[3]}, far[0]};
#pragma unroll
  for (unsigned slice = 0; slice < kSourceSlices; ++slice) {
    const Point<float> part = staged[slice * (kWarp + 1) + lane];
    value.acceleration += part.position();
    value.depth += part.mass;
  }
  FieldValue<float>& result = field[walk.tree.order[first + lane]];
  if (What == Quantity::acceleration) {
    result = {value.acceleration, 0};
  } else {
    result.depth = value.depth;
  }
}

template <Quantity What>
__global__ void __launch_bounds__(kWarp, kSinksPerSm)
    sum_near_field(const __grid_constant__ Walk walk, unsigned first_leaf, unsigned leaves, FieldValue<float>* field) {
  for (unsigned leaf = blockIdx.x; leaf < leaves; leaf += gridDim.x) {
    finish_leaf<What>(walk, first_leaf + leaf, field);
    __syncwarp();
  }
}

/// A warp for each body of each crowded leaf. It adds to what sum_near_field wrote.
template <Quantity What>
__global__ void __launch_bounds__(kWarp)
    walk_alone(const __grid_constant__ Walk walk, unsigned first_crowded, FieldValue<float>* field) {
  __shared__ SourceStream::Range stack[SourceStream::kStackSize];
  const unsigned lane = lane_index();
  const unsigned task = blockIdx.x;
  const auto [leaf, list] = walk.crowded[first_crowded + task / fmm::kLeafBodies];
  if (task % fmm::kLeafBodies >= walk.tree.bodies_in(leaf)) return;
  const unsigned body = walk.tree.first_body[leaf] + task % fmm::kLeafBodies;
  const fmm::Sink sink = fmm::sink_for_body(walk.tree, leaf, body, walk.locals[leaf].allowed_error);

  float sums[4] = {};
  SourceStream sources(walk, list, stack);
  for (unsigned source = 0; const unsigned judged = sources.next(source);) {
    const fmm::Verdict verdict =
        judge_batch<fmm::SinkKind::body>(walk, sink, sources, source, judged, walk.tree.leaves);
    if (verdict == fmm::Verdict::absorb) absorb<4>(sums, walk, sink.cell, source);
    for (unsigned near = __ballot_sync(kAllLanes, verdict == fmm::Verdict::sum_pairs); near != 0; near &= near - 1) {
      const unsigned other = from_lane(source, __ffs(static_cast<int>(near)) - 1);
      if (lane >= walk.tree.bodies_in(other)) continue;
      const Point<float> point = walk.tree.points[walk.tree.first_body[other] + lane];
      add_pair<What>(sums, point.position() + fmm::offset_between(sink.cell, walk.tree.cells[other]), point.mass, false,
                     walk.settings.softening);
    }
  }
  for (float& sum : sums) sum = warp_sum(sum);
  if (lane != 0) return;
  FieldValue<float>& result = field[walk.tree.order[body]];
  if (What == Quantity::acceleration) {
    result.acceleration += {sums[1], sums[2], sums[3]};
  } else {
    result.depth += sums[0];
  }
  walk.count(&fmm::WorkCounts::lone_walks, 1);
}

}  // namespace virial::cuda
