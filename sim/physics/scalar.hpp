// The shared physics for plain floats and doubles, on the host and in CUDA kernels.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define VIRIAL_ANYWHERE __host__ __device__ __forceinline__
#else
#define VIRIAL_ANYWHERE inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define PHYSICS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PHYSICS_UNROLL
#else
#define PHYSICS_UNROLL _Pragma("GCC unroll 64")
#endif

namespace virial::physics {

template <class Real>
VIRIAL_ANYWHERE Real mul_add(Real a, Real b, Real c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

VIRIAL_ANYWHERE float inverse_sqrt(float x) {
#ifdef __CUDA_ARCH__
  // One instruction: rsqrtf() adds three for subnormals, which the softening floor rules out.
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / std::sqrt(x);
#endif
}

VIRIAL_ANYWHERE double inverse_sqrt(double x) {
#ifdef __CUDA_ARCH__
  // One third-order step takes the hardware's 20-bit estimate to full precision, without rsqrt()'s special cases.
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double residual = fma(-x * estimate, estimate, 1.0);
  return fma(estimate * residual, fma(0.375, residual, 0.5), estimate);
#else
  return 1 / std::sqrt(x);
#endif
}

template <class Real>
VIRIAL_ANYWHERE Real if_greater(Real a, Real b, Real x) {
  return a > b ? x : 0;
}

VIRIAL_ANYWHERE float square_root(float x) { return std::sqrt(x); }

VIRIAL_ANYWHERE float times(float x, float factor) { return x * factor; }

#define PHYSICS_RULE VIRIAL_ANYWHERE
#define PHYSICS_INDEX constexpr VIRIAL_ANYWHERE
#define PHYSICS_FUNCTION \
  template <class Real>  \
  VIRIAL_ANYWHERE

#include "sim/physics/terms.inl"

#include "sim/physics/pair.inl"

#include "sim/physics/expansion.inl"

#include "sim/physics/walk_rules.inl"

}  // namespace virial::physics
