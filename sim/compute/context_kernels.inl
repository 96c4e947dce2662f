#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

CONSTANT(kScanChunk, 64);

KERNEL(write_zeros, ulong first, GLOBAL uint* words) {
  TAKE_ITEM(i);
  words[first + i] = 0;
}

KERNEL(sum_chunks, GLOBAL const uint* values, uint count, GLOBAL uint* sums) {
  TAKE_ITEM(chunk);
  uint sum = 0;
  for (uint i = chunk * kScanChunk; i < least(count, (chunk + 1) * kScanChunk); ++i) sum += values[i];
  sums[chunk] = sum;
}

// A single chunk needs no start.
KERNEL(scan_chunks, GLOBAL uint* values, uint count, GLOBAL const uint* starts) {
  TAKE_ITEM(chunk);
  uint sum = items > 1 ? starts[chunk] : 0;
  for (uint i = chunk * kScanChunk; i < least(count, (chunk + 1) * kScanChunk); ++i) {
    const uint value = values[i];
    values[i] = sum;
    sum += value;
  }
}

END_SHARED
