// The shared physics, as device functions.
#pragma once

namespace virial::cuda {

__device__ inline float mul_add(float a, float b, float c) { return fmaf(a, b, c); }
__device__ inline double mul_add(double a, double b, double c) { return fma(a, b, c); }

/// One instruction: rsqrtf() adds three for subnormals, which the softening floor rules out.
__device__ inline float inverse_sqrt(float x) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

/// One third-order step takes the hardware's 20-bit estimate to full precision, without rsqrt()'s special cases.
__device__ inline double inverse_sqrt(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double residual = fma(-x * estimate, estimate, 1.0);
  return fma(estimate * residual, fma(0.375, residual, 0.5), estimate);
}

template <class Real>
__device__ Real if_greater(Real a, Real b, Real x) {
  return a > b ? x : 0;
}

#define PHYSICS_FUNCTION \
  template <class Real>  \
  __device__ __forceinline__

#include "sim/physics/pair.inl"

}  // namespace virial::cuda
