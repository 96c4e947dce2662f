// A prefix sum and a radix sort that read their items once a pass. Each block posts its own sum, and adds up the posts
// before it until it meets one that includes all earlier ones (Merrill and Garland 2016; Adinets and Merrill 2022).
#pragma once

namespace virial::kernels {

constexpr uint kEveryLane = ~0U;
constexpr uint kBlockWarps = kItemGroup / 32;
constexpr uint kThreadItems = kPostedTile / kItemGroup;

// A post holds its launch's epoch, whether it includes the earlier tiles, and the sum. So posts need no clearing.
FUNCTION ulong post_of(uint epoch, bool is_whole, uint sum) { return ulong{2 * epoch + is_whole} << 32 | sum; }
FUNCTION bool is_current(ulong post, uint epoch) { return post >> 33 == epoch; }
FUNCTION bool is_whole(ulong post) { return (post >> 32 & 1) != 0; }

FUNCTION uint sum_up_to_lane(uint value) {
#pragma unroll
  for (uint gap = 1; gap < 32; gap *= 2) {
    const uint below = __shfl_up_sync(kEveryLane, value, gap);
    if (threadIdx.x % 32 >= gap) value += below;
  }
  return value;
}

FUNCTION uint of_last_lane(uint value) { return __shfl_sync(kEveryLane, value, 31); }

// By one warp.
FUNCTION uint sum_earlier_tiles(volatile ulong* posts, uint epoch, uint own_sum) {
  const uint lane = threadIdx.x;
  if (lane == 0) posts[blockIdx.x] = post_of(epoch, false, own_sum);
  uint sum = 0;
  uint wholes = 0;
  for (int tile = blockIdx.x - 1 - lane; wholes == 0; tile -= 32) {
    ulong post = post_of(epoch, true, 0);
    do {
      if (tile >= 0) post = posts[tile];
    } while (!__all_sync(kEveryLane, is_current(post, epoch)));
    wholes = __ballot_sync(kEveryLane, is_whole(post));
    sum += of_last_lane(sum_up_to_lane((wholes & ((1U << lane) - 1)) == 0 ? static_cast<uint>(post) : 0));
  }
  if (lane == 0) posts[blockIdx.x] = post_of(epoch, true, sum + own_sum);
  return sum;
}

FUNCTION void scan_tile(uint* values, uint count, ulong* posts, uint epoch) {
  constexpr uint kRounds = kThreadItems / 4;
  __shared__ uint sums[kBlockWarps];
  const uint warp = threadIdx.x / 32;
  const uint first = blockIdx.x * kPostedTile + warp * 32 * kThreadItems + threadIdx.x % 32 * 4;
  uint4 fours[kRounds];
#pragma unroll
  for (uint round = 0, i = first; round < kRounds; ++round, i += 128) {
    fours[round] = i + 3 < count ? *reinterpret_cast<const uint4*>(values + i)
                                 : uint4{i < count ? values[i] : 0, i + 1 < count ? values[i + 1] : 0,
                                         i + 2 < count ? values[i + 2] : 0, 0};
  }
  uint total = 0;
#pragma unroll
  for (uint4& four : fours) {
    const uint own = four.x + four.y + four.z + four.w;
    const uint so_far = sum_up_to_lane(own);
    const uint before = total + so_far - own;
    four = {before, before + four.x, before + four.x + four.y, before + own - four.w};
    total += of_last_lane(so_far);
  }
  if (threadIdx.x % 32 == 0) sums[warp] = total;
  __syncthreads();
  if (warp == 0) {
    const uint own = threadIdx.x < kBlockWarps ? sums[threadIdx.x] : 0;
    const uint so_far = sum_up_to_lane(own);
    const uint earlier = sum_earlier_tiles(posts, epoch, of_last_lane(so_far));
    if (threadIdx.x < kBlockWarps) sums[threadIdx.x] = earlier + so_far - own;
  }
  __syncthreads();
  const uint start = sums[warp];
#pragma unroll
  for (uint round = 0, i = first; round < kRounds; ++round, i += 128) {
    const uint4 four = {start + fours[round].x, start + fours[round].y, start + fours[round].z, start + fours[round].w};
    if (i + 3 < count) {
      *reinterpret_cast<uint4*>(values + i) = four;
    } else {
      if (i < count) values[i] = four.x;
      if (i + 1 < count) values[i + 1] = four.y;
      if (i + 2 < count) values[i + 2] = four.z;
    }
  }
}

// A digit is a byte, and a block has a thread for each of its values.
static_assert(kItemGroup == 256);
FUNCTION uint digit_of(ulong word, uint pass) { return static_cast<uint>(word >> 32) >> 8 * pass & 255; }

FUNCTION void count_all_digits(const ulong* words, uint count, uint* totals) {
  __shared__ uint counts[kSortPasses][kItemGroup];
  for (auto& row : counts) row[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 4
  for (uint i = blockIdx.x * kItemGroup + threadIdx.x; i < count; i += gridDim.x * kItemGroup) {
    const ulong word = __ldg(words + i);
    for (uint pass = 0; pass < kSortPasses; ++pass) atomicAdd(&counts[pass][digit_of(word, pass)], 1);
  }
  __syncthreads();
  for (uint pass = 0; pass < kSortPasses; ++pass)
    atomicAdd(totals + pass * kItemGroup + threadIdx.x, counts[pass][threadIdx.x]);
}

struct SortedTile {
  ulong words[kPostedTile];
  uint places[kBlockWarps][kItemGroup];  // of each warp's first word with each digit
  uint sums[kBlockWarps];
};

FUNCTION uint sum_of_lower_threads(uint value, SortedTile& tile) {
  const uint so_far = sum_up_to_lane(value);
  if (threadIdx.x % 32 == 31) tile.sums[threadIdx.x / 32] = so_far;
  __syncthreads();
  uint sum = so_far - value;
#pragma unroll
  for (uint warp = 0; warp < kBlockWarps; ++warp) sum += warp < threadIdx.x / 32 ? tile.sums[warp] : 0;
  __syncthreads();
  return sum;
}

// Words that are missing count as the greatest, and so stay last. `counted` hears how many have this thread's digit.
// Returns where the first of those is.
template <class Listener>
FUNCTION uint sort_tile_by_digit(const ulong* from, uint count, uint pass, SortedTile& tile, const Listener& counted) {
  const uint lane = threadIdx.x % 32;
  const uint first = (threadIdx.x - lane) * kThreadItems + lane;
  uint* const places = tile.places[threadIdx.x / 32];
  ulong words[kThreadItems];
#pragma unroll
  for (uint k = 0; k < kThreadItems; ++k) words[k] = first + 32 * k < count ? from[first + 32 * k] : ~ulong{0};
  for (uint digit = lane; digit < kItemGroup; digit += 32) places[digit] = 0;
  __syncwarp();
#pragma unroll
  for (const ulong word : words) atomicAdd(places + digit_of(word, pass), 1);
  __syncthreads();

  uint alike = 0;
  for (const auto& row : tile.places) alike += row[threadIdx.x];
  counted(alike);
  const uint start = sum_of_lower_threads(alike, tile);
  uint next = start;
  for (auto& row : tile.places) {
    const uint own = row[threadIdx.x];
    row[threadIdx.x] = next;
    next += own;
  }
  __syncthreads();

#pragma unroll
  for (const ulong word : words) {
    const uint digit = digit_of(word, pass);
    uint peers = kEveryLane;
#pragma unroll
    for (uint bit = 1; bit < kItemGroup; bit *= 2) {
      const uint holders = __ballot_sync(kEveryLane, (digit & bit) != 0);
      peers &= (digit & bit) != 0 ? holders : ~holders;
    }
    const uint leader = highest_bit(peers);
    const uint place = __shfl_sync(kEveryLane, lane == leader ? atomicAdd(places + digit, __popc(peers)) : 0, leader);
    tile.words[place + __popc(peers & ((1U << lane) - 1))] = word;
  }
  __syncthreads();
  return start;
}

FUNCTION void sort_only_tile(ulong* words, uint count) {
  __shared__ SortedTile tile;
#pragma unroll 1
  for (uint pass = 0; pass < kSortPasses; ++pass)
    sort_tile_by_digit(pass == 0 ? words : tile.words, count, pass, tile, [](uint) {});
  for (uint i = threadIdx.x; i < count; i += kItemGroup) words[i] = tile.words[i];
}

FUNCTION void move_tile_by_digit(const ulong* from, ulong* to, uint count, uint pass, const uint* totals, ulong* posts,
                                 uint epoch) {
  __shared__ SortedTile tile;
  __shared__ uint shifts[kItemGroup];
  const uint held = min(count - blockIdx.x * kPostedTile, kPostedTile);
  volatile ulong* const own_post = posts + blockIdx.x * kItemGroup + threadIdx.x;
  // The first tile's words follow all that have a lower digit.
  uint before = blockIdx.x == 0 ? sum_of_lower_threads(totals[pass * kItemGroup + threadIdx.x], tile) : 0;
  uint alike = 0;
  const uint start = sort_tile_by_digit(from + blockIdx.x * kPostedTile, held, pass, tile, [&](uint counted) {
    alike = counted;
    *own_post = post_of(epoch, blockIdx.x == 0, before + alike);
  });
  if (blockIdx.x > 0) {
    ulong post = 0;
    for (volatile ulong* earlier = own_post - kItemGroup; !is_whole(post); earlier -= kItemGroup) {
      do post = *earlier;
      while (!is_current(post, epoch));
      before += static_cast<uint>(post);
    }
    *own_post = post_of(epoch, true, before + alike);
  }
  shifts[threadIdx.x] = before - start;
  __syncthreads();
#pragma unroll
  for (uint k = 0, i = threadIdx.x; k < kThreadItems; ++k, i += kItemGroup) {
    const ulong word = tile.words[i];
    if (i < held) to[shifts[digit_of(word, pass)] + i] = word;
  }
}

}  // namespace virial::kernels
