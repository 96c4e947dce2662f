// Float64 for positions, velocities and their sums, on every device.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

#if defined(__OPENCL_VERSION__) && !defined(HAS_FLOAT64)
#include "sim/compute/opencl/integer_float64.inl"
#else
typedef double Float64;  // NOLINT(modernize-use-using)

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF  // so that it rounds as the integers do
#endif
FUNCTION Float64 float64_add(Float64 a, Float64 b) { return a + b; }
FUNCTION Float64 float64_mul(Float64 a, Float64 b) { return a * b; }
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT ON
#endif

FUNCTION Float64 float64_negated(Float64 a) { return -a; }
FUNCTION Float64 to_float64(float x) { return x; }
FUNCTION float to_float(Float64 a) { return (float)a; }
#endif

FUNCTION Float64 float64_sub(Float64 a, Float64 b) { return float64_add(a, float64_negated(b)); }
FUNCTION bool float64_is_finite(Float64 a) { return (bits_of(a) >> 52 & 0x7ff) != 0x7ff; }

// To the precision that `like` points to, and back.
#if defined(__OPENCL_VERSION__) && !defined(REAL_IS_DOUBLE)
#define real_like(like, a) to_float(a)
#define float64_of to_float64
#else
REAL_FUNCTION Real real_like(const Real* like, Float64 a) {
  (void)like;
  return (Real)a;
}
REAL_FUNCTION Float64 float64_of(Real x) { return x; }
#endif

// As the host's Vec3.
STRUCT(Vector) { Float64 axis[3]; };

END_SHARED
