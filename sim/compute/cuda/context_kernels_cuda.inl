// What a CUDA context needs for itself.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED
constexpr uint kPostedTile = 16 * kItemGroup;
constexpr uint kSortPasses = 4;
END_SHARED

#ifdef __CUDACC__
#include "sim/compute/cuda/scan_and_sort.cuh"
#endif

BEGIN_SHARED

// clang-format off
CUDA_KERNEL(copy_to_host, kItemGroup, 1, if (threadIdx.x < bytes) to[threadIdx.x] = from[threadIdx.x],
            uchar* to, const uchar* from, uint bytes)
CUDA_KERNEL(scan_tiles, kItemGroup, 4, scan_tile(values, count, posts, epoch),
            uint* values, uint count, ulong* posts, uint epoch)
CUDA_KERNEL(sort_few, kItemGroup, 1, sort_only_tile(words, count), ulong* words, uint count)
CUDA_KERNEL(total_digits, kItemGroup, 4, count_all_digits(words, count, totals),
            const ulong* words, uint count, uint* totals)
CUDA_KERNEL(move_by_digit, kItemGroup, 4, move_tile_by_digit(from, to, count, pass, totals, posts, epoch),
            const ulong* from, ulong* to, uint count, uint pass, const uint* totals, ulong* posts, uint epoch)
// clang-format on

END_SHARED
