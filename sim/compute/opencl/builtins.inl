// The dialect's built-in functions in OpenCL C. The host defines what the device has.
#pragma once
#ifdef __OPENCL_VERSION__

#ifdef HAS_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef float4 Quad;

#define mul_add(a, b, c) ((a) * (b) + (c))
#define if_greater(a, b, x) ((a) > (b) ? (x) : 0)
#define times(x, factor) ((x) * (factor))
#define square_root sqrt
#define quick_inverse(x) (1 / (x))
#define quick_root sqrt
#define leading_zeros(bits) ((uint)clz((ulong)(bits)))
#define lowest_bit(bits) (31 - clz((uint)(bits) & -(uint)(bits)))
#define highest_bit(bits) (31 - clz((uint)(bits)))
#define count_ones popcount
#define bits_of as_ulong
#define bits_of_float as_uint
#define float_of_bits as_float
#define add_atomically atomic_add
#define load_constant(place) (*(place))
#define fetch_ahead(place)
#define group_index() ((uint)get_group_id(0))
#define lane_index() ((uint)get_local_id(0))
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE)

// A GPU's native root is good to the last bits of a float, and a CPU's is not.
#if defined(IS_GPU) && !defined(REAL_IS_DOUBLE)
#define inverse_sqrt native_rsqrt
#else
#define inverse_sqrt rsqrt
#endif

FUNCTION float larger(float a, float b) { return fmax(a, b); }
FUNCTION float smaller(float a, float b) { return fmin(a, b); }
FUNCTION float positive_part(float x) { return clamp(x, 0.0F, 1.0F); }

FUNCTION void add_long_atomically(GLOBAL ulong* sum, ulong amount) {
  const uint carry = atomic_add((GLOBAL uint*)sum, (uint)amount) + (uint)amount < (uint)amount ? 1 : 0;
  if ((uint)(amount >> 32) + carry != 0) atomic_add((GLOBAL uint*)sum + 1, (uint)(amount >> 32) + carry);
}

FUNCTION void raise_atomically(GLOBAL uint* word, uint value) {
  if (*word < value) atomic_max(word, value);
}

FUNCTION void load_pair_early(uint* pair, GLOBAL const uint* place) {
  pair[0] = place[0];
  pair[1] = place[1];
}

#endif
