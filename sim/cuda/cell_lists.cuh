// Lists of cells, of any length, in one pool of words.
//
// A list is a chain of segments: the next segment's place (0 ends the chain), a length, and that many cells. Where a
// segment lands varies from run to run, but the order within a list does not. A segment that does not fit is dropped;
// the host sees that in `used`, enlarges the pool and repeats the walk.
#pragma once

#include "sim/cuda/warp.cuh"

namespace virial::cuda {

struct ListPool {
  unsigned* words;
  unsigned capacity;
  unsigned long long* used;  ///< after the first kReserved words

  static constexpr unsigned kHeader = 2;
  static constexpr unsigned kReserved = 1;
};

/// A warp gathers cells in shared memory, and moves them to the pool a segment at a time.
class ListWriter {
 public:
  static constexpr unsigned kRoom = 128;

  __device__ ListWriter(const ListPool& pool, unsigned* shared) : pool_(pool), pending_(shared) {}

  __device__ void add(bool wanted, unsigned cell) {
    const Vote adding(wanted);
    if (wanted) pending_[count_ + adding.below_me()] = cell;
    count_ += adding.count();
    if (count_ > kRoom - kWarp) flush();
  }

  /// Returns the list.
  __device__ unsigned finish() {
    if (count_ > 0) flush();
    return head_;
  }

 private:
  __device__ void flush() {
    unsigned long long place = 0;
    if (lane_index() == 0) place = ListPool::kReserved + atomicAdd(pool_.used, ListPool::kHeader + count_);
    place = from_lane(place, 0);
    __syncwarp();
    if (place + ListPool::kHeader + count_ <= pool_.capacity) {
      unsigned* segment = pool_.words + place;
      if (lane_index() < ListPool::kHeader) segment[lane_index()] = lane_index() == 0 ? head_ : count_;
#pragma unroll 1
      for (unsigned i = lane_index(); i < count_; i += kWarp) segment[ListPool::kHeader + i] = pending_[i];
      head_ = static_cast<unsigned>(place);
    }
    count_ = 0;
    __syncwarp();
  }

  const ListPool& pool_;
  unsigned* pending_;
  unsigned count_ = 0;
  unsigned head_ = 0;
};

/// For a whole warp, or else for each thread by itself.
template <bool WholeWarp = true>
class ListReader {
 public:
  __device__ ListReader(const unsigned* words, unsigned list) : words_(words), next_segment_(agreed(list)) {}

  /// Moves on by up to `most` cells, which then start at cells(). Returns how many; 0 at the end.
  __device__ unsigned advance(unsigned most) {
    if (left_ == 0) {
      if (next_segment_ == 0) return 0;
      end_ = next_segment_ + ListPool::kHeader;
      left_ = agreed(words_[next_segment_ + 1]);
      next_segment_ = agreed(words_[next_segment_]);
    }
    const unsigned taken = min(most, left_);
    start_ = end_;
    end_ += taken;
    left_ -= taken;
    return taken;
  }

  [[nodiscard]] __device__ const unsigned* cells() const { return words_ + start_; }

 private:
  static __device__ unsigned agreed(unsigned value) { return WholeWarp ? uniform(value) : value; }

  const unsigned* words_;
  unsigned next_segment_;
  unsigned start_ = 0;
  unsigned end_ = 0;
  unsigned left_ = 0;
};

}  // namespace virial::cuda
