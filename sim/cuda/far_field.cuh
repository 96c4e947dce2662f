// The dual walk on the GPU: a warp for each sink, with its lanes over the sources.
#pragma once

#include "sim/cuda/cell_lists.cuh"
#include "sim/fmm/walk.hpp"

namespace virial::cuda {

/// A leaf whose bodies must each walk a list alone.
struct CrowdedLeaf {
  unsigned leaf;
  unsigned list;
};

struct WalkCounters {
  unsigned long long list_words = 0;
  unsigned long long crowded_leaves = 0;
  fmm::WorkCounts work;
};

/// All that the kernels of the downward pass share.
struct Walk {
  fmm::Tree tree;
  const unsigned* parents;
  unsigned root;
  fmm::WalkSettings settings;
  fmm::Local* locals;
  unsigned* lists;  ///< for each cell: the sources it defers, or for a leaf its near leaves
  ListPool pool;
  CrowdedLeaf* crowded;
  WalkCounters* counters;
  bool counting;  ///< whether to fill in counters->work

  /// For the whole warp. Call it last: after an atomic, the compiler stops trusting that the lanes run together.
  __device__ void count(unsigned long long fmm::WorkCounts::*kind, unsigned amount) const {
    if (counting && lane_index() == 0) atomicAdd(&(counters->work.*kind), amount);
  }
};

/// A block is one warp, so no sink waits for a slower one. This many leave 96 registers a thread.
#if __CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870
inline constexpr unsigned kSinksPerSm = 16;  // all the blocks that these hold
#else
inline constexpr unsigned kSinksPerSm = 20;
#endif

/// In two wide loads, which the compiler would otherwise split by member.
__device__ __forceinline__ fmm::Cell load_cell(const fmm::Tree& tree, unsigned cell) {
  const auto* halves = reinterpret_cast<const float4*>(tree.cells + cell);
  const float4 first = __ldg(halves);
  const float4 second = __ldg(halves + 1);
  return {{first.x, first.y, first.z}, first.w, {second.x, second.y, second.z}, second.w};
}

/// Two neighbouring entries. The compiler cannot put this load off until they are needed, so it overlaps with others.
__device__ __forceinline__ void load_early(unsigned (&pair)[2], const unsigned* entries) {
  asm volatile("ld.global.nc.u32 %0, [%2]; ld.global.nc.u32 %1, [%2 + 4];"
               : "=&r"(pair[0]), "=r"(pair[1])
               : "l"(entries));
}

/// Hands a warp its sources, up to 32 at a time: the children of cells that it opened, or else more of its list.
class SourceStream {
 public:
  /// A batch opens at most 32 cells, and their children are used up before any older ones.
  static constexpr unsigned kStackSize = kWarp * (fmm::kMostPlanes - 1);
  struct alignas(8) Range {
    unsigned first;
    unsigned count;
  };

  __device__ SourceStream(const Walk& walk, unsigned list, Range* shared)
      : list_(walk.pool.words, list), stack_(shared) {
    read_ahead();
  }

  /// Returns how many lanes got a source; 0 at the end.
  __device__ unsigned next(unsigned& source) {
    if (top_ > 0) return next_children(source);
    const unsigned count = listed_;
    source = listed_source_;
    read_ahead();
    return count;
  }

  __device__ void open(bool wanted, const unsigned (&children)[2]) {
    const Vote opening(wanted);
    top_ += opening.count();
    if (wanted) stack_[top_ - 1 - opening.below_me()] = {children[0], children[1] - children[0]};
  }

 private:
  __device__ void read_ahead() {
    listed_ = list_.advance(kWarp);
    if (lane_index() < listed_) listed_source_ = list_.cells()[lane_index()];
  }

  __device__ unsigned next_children(unsigned& source) {
    __syncwarp();
    const unsigned lane = lane_index();
    const Range range = lane < top_ ? stack_[top_ - 1 - lane] : Range{0, 0};
    const unsigned end = running_sum(range.count);
    const unsigned begin = end - range.count;
    const bool starts_here = range.count > 0 && begin < kWarp;
    const unsigned owner = __popc(warp_or(starts_here ? 1U << begin : 0) << (kWarp - 1 - lane)) - 1;
    source = from_lane(range.first - begin, owner) + lane;
    if (starts_here && end > kWarp) stack_[top_ - 1 - lane] = {range.first + (kWarp - begin), end - kWarp};
    top_ -= Vote(starts_here && end <= kWarp).count();
    __syncwarp();
    return min(from_lane(end, kWarp - 1), kWarp);
  }

  ListReader<> list_;
  Range* stack_;
  unsigned top_ = 0;
  unsigned listed_ = 0;
  unsigned listed_source_ = 0;
};

/// Judges a batch of the stream, and hands it what must be opened, which no cell below `first_openable` is.
/// Spare lanes judge a stand-in, which is cheaper than branching round them.
template <fmm::SinkKind Kind>
__device__ __forceinline__ fmm::Verdict judge_batch(const Walk& walk, const fmm::Sink& sink, SourceStream& stream,
                                                    unsigned source, unsigned count, unsigned first_openable) {
  const bool real = lane_index() < count;
  const unsigned cell = real ? source : 0;
  unsigned bodies[2];
  unsigned children[2];
  load_early(bodies, walk.tree.first_body + cell);
  load_early(children, walk.tree.first_child + cell);
  const auto seen = fmm::Sighting::of(load_cell(walk.tree, cell), sink);
  const fmm::Verdict verdict =
      fmm::judge<Kind>(sink, seen, bodies, fmm::is_accurate(sink, seen, walk.settings), cell >= first_openable);
  stream.open(real && verdict == fmm::Verdict::open, children);
  return real ? verdict : fmm::Verdict::ignore;
}

template <int Terms>
__device__ __forceinline__ void absorb(float* local, const Walk& walk, const fmm::Cell& sink, unsigned source) {
  const fmm::Cell cell = load_cell(walk.tree, source);
  const Vec3f offset = fmm::offset_between(cell, sink);
  const float components[3] = {offset.x, offset.y, offset.z};
  float multipole[physics::kMultipoleTerms];
  walk.tree.load_multipole(source, cell.mass, multipole);
  physics::add_multipole_to_local(local, Terms, multipole, components, walk.settings.softening.squared,
                                  walk.settings.softening.floor_squared);
}

/// The root's parent is the sentinel after it, which defers the root and has no field.
__global__ void start_walk(const __grid_constant__ Walk walk) {
  unsigned* segment = walk.pool.words + ListPool::kReserved;
  segment[0] = 0;
  segment[1] = 1;
  segment[ListPool::kHeader] = walk.root;
  *walk.counters = {.list_words = ListPool::kHeader + 1};
  walk.lists[walk.root + 1] = ListPool::kReserved;
  walk.locals[walk.root + 1] = {};
  walk.tree.cells[walk.root + 1] = walk.tree.cells[walk.root];
}

__device__ inline unsigned parent_of(const Walk& walk, unsigned cell) {
  return cell == walk.root ? cell + 1 : walk.parents[cell];
}

/// Gives each cell its parent's expansion and its allowed error. `Lanes` threads share a cell's list.
template <unsigned Lanes>
__global__ void __launch_bounds__(kItemBlock)
    inherit(const __grid_constant__ Walk walk, unsigned first, unsigned count) {
  const unsigned cell = first + min(thread_index() / Lanes, count - 1);
  const unsigned parent = parent_of(walk, cell);
  const fmm::Sink sink = fmm::sink_for_cell(walk.tree, cell);
  fmm::AccelerationGuess guess(sink, walk.settings);
  ListReader<false> list(walk.pool.words, walk.lists[parent]);
  while (const unsigned sources = list.advance(ListWriter::kRoom)) {
#pragma unroll 4
    for (unsigned i = threadIdx.x % Lanes; i < sources; i += Lanes) guess.add(walk.tree, list.cells()[i]);
  }
  guess.combine([](float part) { return warp_sum<Lanes>(part); });
  if (thread_index() % Lanes != 0 || thread_index() / Lanes >= count) return;
  const fmm::Local inherited = walk.locals[parent];
  fmm::Local local;
  fmm::shift_local<physics::kLocalTerms>(local.terms, inherited,
                                         fmm::offset_between(walk.tree.cells[parent], sink.cell));
  local.allowed_error = guess.allowed_error(local);
  walk.locals[cell] = local;
}

template <fmm::SinkKind Kind>
__global__ void __launch_bounds__(kWarp, kSinksPerSm)
    walk_cells(const __grid_constant__ Walk walk, unsigned first, unsigned first_openable) {
  struct Scratch {
    SourceStream::Range stack[SourceStream::kStackSize];
    unsigned absorbing[2 * kWarp];
    unsigned deferred[ListWriter::kRoom];
    unsigned near[ListWriter::kRoom];
  };
  __shared__ Scratch scratch;
  const unsigned lane = lane_index();
  const unsigned cell = first + blockIdx.x;

  const fmm::Sink sink = fmm::sink_for_cell(walk.tree, cell, walk.locals[cell].allowed_error);
  SourceStream sources(walk, walk.lists[parent_of(walk, cell)], scratch.stack);
  ListWriter deferred(walk.pool, scratch.deferred);
  ListWriter near(walk.pool, scratch.near);
  float local[physics::kLocalTerms] = {};
  unsigned absorbed = 0;

  // Sources wait until there are 32, so that the costly expansion runs with every lane at work.
  for (unsigned waiting = 0, judged = 1; judged > 0;) {
    unsigned source = 0;
    judged = sources.next(source);
    if (judged > 0) {
      const fmm::Verdict verdict = judge_batch<Kind>(walk, sink, sources, source, judged, first_openable);
      deferred.add(verdict == fmm::Verdict::defer, source);
      if (Kind == fmm::SinkKind::leaf) near.add(verdict == fmm::Verdict::sum_pairs, source);
      const Vote absorbing(verdict == fmm::Verdict::absorb);
      if (verdict == fmm::Verdict::absorb) scratch.absorbing[waiting + absorbing.below_me()] = source;
      waiting += absorbing.count();
      if (waiting < kWarp) continue;
    }
    const unsigned batch = min(waiting, kWarp);
    waiting -= batch;
    __syncwarp();
    if (lane < batch) absorb<physics::kLocalTerms>(local, walk, sink.cell, scratch.absorbing[waiting + lane]);
    __syncwarp();
    absorbed += batch;
  }

  float* terms = walk.locals[cell].terms;
  float rest = 0;
#pragma unroll
  for (unsigned n = kWarp; n < physics::kLocalTerms; ++n) {
    const float sum = warp_sum(local[n]);
    if (lane == n - kWarp) rest = sum;
  }
  // Only this warp touches these terms; an atomic just spares waiting for the old value.
  atomicAdd(&terms[lane], transposed_sum(local));
  if (kWarp + lane < physics::kLocalTerms) atomicAdd(&terms[kWarp + lane], rest);

  const unsigned deferred_list = deferred.finish();
  const unsigned list = Kind == fmm::SinkKind::leaf ? near.finish() : deferred_list;
  walk.count(&fmm::WorkCounts::expansions, absorbed);
  if (lane != 0) return;
  walk.lists[cell] = list;
  if (Kind == fmm::SinkKind::leaf && deferred_list != 0)
    walk.crowded[atomicAdd(&walk.counters->crowded_leaves, 1)] = {cell, deferred_list};
}

}  // namespace virial::cuda
