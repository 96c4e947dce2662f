#include "sim/cuda/fmm_tree.cuh"

#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "sim/cuda/warp.cuh"

namespace virial::cuda {
namespace {

using fmm::KeyWord;

struct BoundsOfBody {
  __host__ __device__ fmm::Bounds operator()(const Point<double>& body) const {
    return fmm::Bounds::of(body.position());
  }
};

struct Unite {
  __device__ fmm::Bounds operator()(const fmm::Bounds& a, const fmm::Bounds& b) const { return a | b; }
};

struct MakeKey {
  const Point<double>* bodies;
  Frame frame;
  KeyWord word;
  bool in_input_order;
  unsigned* order;
  std::uint64_t* keys;

  __device__ void operator()(unsigned i) const {
    if (in_input_order) order[i] = i;
    keys[i] = fmm::morton_key(bodies[in_input_order ? i : order[i]], frame, word);
  }
};

/// Notes how many planes start a cell at each body, and counts each block's cells in each plane.
__global__ void __launch_bounds__(kItemBlock)
    mark_cell_starts(fmm::SortedKeys keys, unsigned planes, std::uint8_t* planes_starting, unsigned* block_counts,
                     TreeBuilder::Summary* summary) {
  const unsigned i = thread_index();
  const unsigned starting = i <= keys.count ? keys.planes_starting_at(i) : 0;
  if (i <= keys.count) planes_starting[i] = static_cast<std::uint8_t>(starting);
  if (__syncthreads_or(keys.overfull_at(i)) && threadIdx.x == 0) summary->overfull = true;
  unsigned cells = 1;
  for (unsigned plane = 0; plane < planes; ++plane) {
    if (cells > 0) cells = __syncthreads_count(starting > plane);
    if (threadIdx.x == 0) block_counts[plane * gridDim.x + blockIdx.x] = cells;
  }
}

__global__ void report_planes(const unsigned* block_ranks, unsigned blocks, unsigned planes,
                              TreeBuilder::Summary* summary) {
  summary->planes.count = planes;
  if (threadIdx.x <= planes) summary->planes.first[threadIdx.x] = block_ranks[threadIdx.x * blocks];
}

/// A warp takes the bodies of one block of mark_cell_starts, and needs no barrier to number their cells.
__global__ void __launch_bounds__(kItemBlock)
    link_cells(const std::uint8_t* planes_starting, const unsigned* block_ranks, unsigned blocks, unsigned count,
               unsigned planes, fmm::Tree tree, unsigned* parents) {
  const unsigned block = thread_index() / kWarp;
  if (block >= blocks) return;
  unsigned next_in_my_plane = lane_index() < planes ? block_ranks[lane_index() * blocks + block] : 0;
  for (unsigned part = 0; part < kItemBlock; part += kWarp) {
    const unsigned i = block * kItemBlock + part + lane_index();
    const unsigned starting = i <= count ? planes_starting[i] : 0;
    unsigned below = 0;
    for (unsigned plane = 0; plane < planes; ++plane) {
      const Vote starts(starting > plane);
      const unsigned cell = from_lane(next_in_my_plane, plane) + starts.below_me();
      if (lane_index() == plane) next_in_my_plane += starts.count();
      if (plane > 0 && starting >= plane) parents[below] = starting > plane ? cell : cell - 1;
      if (starting > plane) {
        tree.first_body[cell] = i;
        tree.first_child[cell] = below;
      }
      below = cell;
      if (starts.count() == 0) break;
    }
  }
}

constexpr unsigned kLeavesPerBlock = 64;

/// The block fetches its leaves' scattered bodies together; then a thread summarises each leaf from shared memory.
__global__ void __launch_bounds__(kItemBlock)
    summarise_leaves(const Point<double>* __restrict__ bodies, Frame frame, fmm::Tree tree) {
  __shared__ Point<float> points[kLeavesPerBlock * fmm::kLeafBodies];
  __shared__ Vec3 anchors[kLeavesPerBlock];
  const unsigned first_leaf = blockIdx.x * kLeavesPerBlock;
  const unsigned leaves = min(kLeavesPerBlock, tree.leaves - first_leaf);
  const unsigned first = tree.first_body[first_leaf];
  constexpr unsigned kWarps = kItemBlock / kWarp;
  constexpr unsigned kInFlight = 4;
  for (unsigned round = 0; round < kLeavesPerBlock / kWarps; round += kInFlight) {
    unsigned place[kInFlight];
    bool real[kInFlight];
    Point<double> fetched[kInFlight];
#pragma unroll
    for (unsigned k = 0; k < kInFlight; ++k) {
      const unsigned leaf = first_leaf + min((round + k) * kWarps + threadIdx.x / kWarp, leaves - 1);
      real[k] = lane_index() < tree.bodies_in(leaf) && (round + k) * kWarps + threadIdx.x / kWarp < leaves;
      place[k] = tree.first_body[leaf] + (real[k] ? lane_index() : 0);
      fetched[k] = bodies[tree.order[place[k]]];
    }
#pragma unroll
    for (unsigned k = 0; k < kInFlight; ++k) {
      const Vec3 anchor{from_lane(fetched[k].x, 0), from_lane(fetched[k].y, 0), from_lane(fetched[k].z, 0)};
      if (real[k]) points[place[k] - first] = fmm::relative_point(fetched[k], anchor, frame);
      if (lane_index() == 0) anchors[(round + k) * kWarps + threadIdx.x / kWarp] = anchor;
    }
  }
  __syncthreads();
  if (threadIdx.x < leaves) {
    const unsigned leaf = first_leaf + threadIdx.x;
    fmm::summarise_leaf(tree, leaf, frame.to_local(anchors[threadIdx.x]), points + (tree.first_body[leaf] - first));
  }
  __syncthreads();
  const unsigned count = tree.first_body[first_leaf + leaves] - first;
  for (unsigned i = threadIdx.x; i < count; i += kItemBlock) tree.points[first + i] = points[i];
}

struct SummariseParent {
  fmm::Tree tree;
  unsigned first;

  __device__ void operator()(unsigned i) const { fmm::summarise_parent(tree, first + i); }
};

}  // namespace

TreeBuilder::TreeBuilder(Queue& queue, unsigned count)
    : queue_(queue),
      count_(count),
      blocks_(divide_up(count + 1, kItemBlock)),
      points_(count),
      orders_(2 * std::size_t{count}),
      keys_{reinterpret_cast<std::uint64_t*>(points_.data()), reinterpret_cast<std::uint64_t*>(points_.data()) + count},
      order_{orders_.data(), orders_.data() + count},
      block_ranks_((fmm::planes_splitting(count) + 1) * blocks_ + 1) {
  queue_.zero(block_ranks_.data(), block_ranks_.size());
}

template <class Algorithm>
void TreeBuilder::run_cub(const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "plan the tree");
  scratch_.fit(std::max<std::size_t>(bytes, 1));
  check(algorithm(scratch_.data(), bytes), "build the tree");
}

void TreeBuilder::build(const Point<double>* bodies, const FieldRequest& request) {
  find_frame(bodies, request);
  make_keys(bodies, KeyWord::coarse, keys_[0], true);
  sort_by_keys();
  queue_.end_phase(request, "sort");
  count_cells({keys_[0], nullptr, count_});
  if (summary_->overfull) {
    for (const KeyWord word : {KeyWord::fine, KeyWord::coarse}) {
      throw_if_stopped(request.stop);
      make_keys(bodies, word, keys_[0], false);
      sort_by_keys();
    }
    make_keys(bodies, KeyWord::fine, keys_[1], false);
    queue_.end_phase(request, "sort");
    count_cells({keys_[0], keys_[1], count_});
  }
  throw_if_stopped(request.stop);
  make_cells(bodies, request);
}

void TreeBuilder::find_frame(const Point<double>* bodies, const FieldRequest& request) {
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(scratch, bytes, thrust::make_transform_iterator(bodies, BoundsOfBody()),
                                     &summary_->bounds, static_cast<int>(count_), Unite(), fmm::Bounds(),
                                     queue_.stream());
  });
  queue_.wait();
  frame_ = fmm::frame_around(summary_->bounds, request);
  summary_->overfull = false;
}

void TreeBuilder::make_keys(const Point<double>* bodies, KeyWord word, std::uint64_t* keys, bool in_input_order) {
  queue_.for_each(count_, MakeKey{bodies, frame_, word, in_input_order, order_[0], keys});
}

void TreeBuilder::sort_by_keys() {
  cub::DoubleBuffer keys(keys_[0], keys_[1]);
  cub::DoubleBuffer order(order_[0], order_[1]);
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, order, static_cast<int>(count_), 0, fmm::kKeyBits,
                                           queue_.stream());
  });
  keys_ = {keys.Current(), keys.Alternate()};
  order_ = {order.Current(), order.Alternate()};
}

// The spare order array is free now, and holds how many planes start at each body.
void TreeBuilder::count_cells(const fmm::SortedKeys& keys) {
  const unsigned planes = fmm::planes_splitting(count_) + 1;
  queue_.launch(mark_cell_starts, blocks_, kItemBlock, keys, planes, reinterpret_cast<std::uint8_t*>(order_[1]),
                block_ranks_.data(), summary_.get());
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, block_ranks_.data(), block_ranks_.data(),
                                         static_cast<int>(block_ranks_.size()), queue_.stream());
  });
  queue_.launch(report_planes, 1, kWarp, block_ranks_.data(), blocks_, planes, summary_.get());
  queue_.wait();
}

void TreeBuilder::make_cells(const Point<double>* bodies, const FieldRequest& request) {
  const fmm::Planes& cut = planes();
  first_body_.fit(cut.cells());
  first_child_.fit(cut.cells());
  parent_.fit(cut.cells());
  cells_.fit(cut.cells());
  moments_.fit(cut.cells());
  queue_.launch(link_cells, divide_up(blocks_, kItemBlock / kWarp), kItemBlock,
                reinterpret_cast<std::uint8_t*>(order_[1]), block_ranks_.data(), blocks_, count_, cut.count, tree(),
                parent_.data());
  queue_.end_phase(request, "tree");

  queue_.launch(summarise_leaves, divide_up(cut.size(0), kLeavesPerBlock), kItemBlock, bodies, frame_, tree());
  for (unsigned plane = 1; plane < cut.count; ++plane)
    queue_.for_each(cut.size(plane), SummariseParent{tree(), cut.first[plane]});
  queue_.end_phase(request, "multipoles");
}

fmm::Tree TreeBuilder::tree() const {
  return {order_[0],     points_.data(),  first_body_.data(), first_child_.data(),
          cells_.data(), moments_.data(), planes().size(0)};
}

std::size_t TreeBuilder::bytes_in_use() const {
  return bytes_of(points_, orders_, block_ranks_, scratch_, first_body_, first_child_, parent_, cells_, moments_);
}

}  // namespace virial::cuda
