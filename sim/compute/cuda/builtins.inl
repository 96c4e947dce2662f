// The dialect's built-in functions under CUDA.
#pragma once
#ifdef __CUDACC__

namespace virial::kernels {

REAL_FUNCTION Real mul_add(Real a, Real b, Real c) { return fma(a, b, c); }
REAL_FUNCTION Real if_greater(Real a, Real b, Real x) { return a > b ? x : 0; }
REAL_FUNCTION Real times(Real x, float factor) { return x * factor; }
FUNCTION float square_root(float x) { return sqrtf(x); }
FUNCTION float larger(float a, float b) { return fmaxf(a, b); }
FUNCTION float smaller(float a, float b) { return fminf(a, b); }
FUNCTION float positive_part(float x) { return __saturatef(x); }
FUNCTION uint leading_zeros(ulong bits) { return __clzll(static_cast<long long>(bits)); }
FUNCTION uint lowest_bit(uint bits) { return __clz(static_cast<int>(__brev(bits))); }
FUNCTION uint highest_bit(uint bits) { return 31 - __clz(static_cast<int>(bits)); }
FUNCTION uint count_ones(uint bits) { return __popc(bits); }
FUNCTION ulong bits_of(double x) { return __double_as_longlong(x); }
FUNCTION uint bits_of_float(float x) { return __float_as_uint(x); }
FUNCTION float float_of_bits(uint bits) { return __uint_as_float(bits); }

// One instruction: rsqrtf() adds three for subnormals, which the softening floor rules out.
FUNCTION float inverse_sqrt(float x) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// These two are good to two units in the last place.
FUNCTION float quick_inverse(float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

FUNCTION float quick_root(float x) {
  float result;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// One third-order step takes the hardware's 20-bit estimate to full precision, without rsqrt()'s special cases.
FUNCTION double inverse_sqrt(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double residual = fma(-x * estimate, estimate, 1.0);
  return fma(estimate * residual, fma(0.375, residual, 0.5), estimate);
}

FUNCTION uint add_atomically(uint* word, uint amount) { return atomicAdd(word, amount); }

FUNCTION void add_long_atomically(ulong* sum, ulong amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), amount);
}

FUNCTION void raise_atomically(uint* word, uint value) {
  if (*word < value) atomicMax(word, value);
}

// Of what the kernel does not write, in one wide load, which the compiler would otherwise split by member.
FUNCTION Quad load_constant(const Quad* place) {
  const float4 value = __ldg(reinterpret_cast<const float4*>(place));
  return {value.x, value.y, value.z, value.w};
}

// The compiler cannot put this load off until it is needed, so it overlaps with others.
FUNCTION void load_pair_early(uint* pair, const uint* place) {
  asm volatile("ld.global.nc.u32 %0, [%2]; ld.global.nc.u32 %1, [%2 + 4];"
               : "=&r"(pair[0]), "=r"(pair[1])
               : "l"(place));
}

FUNCTION void fetch_ahead(const void*) {}
FUNCTION uint group_index() { return blockIdx.x; }
FUNCTION uint lane_index() { return threadIdx.x; }
FUNCTION void sync_group() { __syncthreads(); }

}  // namespace virial::kernels
#endif
