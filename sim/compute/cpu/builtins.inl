// The dialect's built-in functions on the CPU. Those of groups are only declared, as it runs no groups.
#pragma once
#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__)

#include <atomic>
#include <bit>
#include <cmath>

namespace virial::kernels {

using std::exp, std::floor, std::expm1, std::fabs, std::fmax, std::fmin, std::log, std::log1p, std::pow, std::rint,
    std::sqrt;

REAL_FUNCTION Real mul_add(Real a, Real b, Real c) { return a * b + c; }
REAL_FUNCTION Real inverse_sqrt(Real x) { return 1 / std::sqrt(x); }
REAL_FUNCTION Real if_greater(Real a, Real b, Real x) { return a > b ? x : 0; }
REAL_FUNCTION Real times(Real x, float factor) { return x * factor; }
FUNCTION float square_root(float x) { return std::sqrt(x); }
FUNCTION float larger(float a, float b) { return a < b ? b : a; }
FUNCTION float smaller(float a, float b) { return a < b ? a : b; }
FUNCTION float positive_part(float x) { return larger(x, 0); }  // of one at most
FUNCTION float quick_inverse(float x) { return 1 / x; }
FUNCTION float quick_root(float x) { return std::sqrt(x); }
FUNCTION uint leading_zeros(ulong bits) { return std::countl_zero(bits); }
FUNCTION uint lowest_bit(uint bits) { return std::countr_zero(bits); }
FUNCTION uint highest_bit(uint bits) { return 31 - std::countl_zero(bits); }
FUNCTION uint count_ones(uint bits) { return std::popcount(bits); }
FUNCTION ulong bits_of(double x) { return std::bit_cast<ulong>(x); }

FUNCTION uint bits_of_float(float x) { return std::bit_cast<uint>(x); }
FUNCTION float float_of_bits(uint bits) { return std::bit_cast<float>(bits); }

FUNCTION uint add_atomically(uint* word, uint amount) { return std::atomic_ref(*word).fetch_add(amount); }

FUNCTION void add_long_atomically(ulong* sum, ulong amount) {
  std::atomic_ref(*sum).fetch_add(amount, std::memory_order_relaxed);
}

FUNCTION void raise_atomically(uint* word, uint value) {
  const std::atomic_ref shared(*word);
  for (uint old = shared.load(); old < value && !shared.compare_exchange_weak(old, value);) {
  }
}

// A GPU has other lanes to run while it waits.
FUNCTION void fetch_ahead(const void* place) { __builtin_prefetch(place); }

FUNCTION Quad load_constant(const Quad* place) { return *place; }

FUNCTION void load_pair_early(uint* pair, const uint* place) {
  pair[0] = place[0];
  pair[1] = place[1];
}

uint group_index();
uint lane_index();
void sync_group();

}  // namespace virial::kernels
#endif
