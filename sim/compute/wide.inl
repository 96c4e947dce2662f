// Float64 for positions, velocities and their sums, on every device.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

#if defined(__OPENCL_VERSION__) && !defined(HAS_FLOAT64)
#include "sim/compute/opencl/integer_float64.inl"
#else
typedef double Wide;  // NOLINT(modernize-use-using)

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF  // so that it rounds as the integers do
#endif
FUNCTION Wide wide_add(Wide a, Wide b) { return a + b; }
FUNCTION Wide wide_mul(Wide a, Wide b) { return a * b; }
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT ON
#endif

FUNCTION Wide wide_negated(Wide a) { return -a; }
FUNCTION Wide to_wide(float x) { return x; }
FUNCTION float to_float(Wide a) { return (float)a; }
#endif

FUNCTION Wide wide_sub(Wide a, Wide b) { return wide_add(a, wide_negated(b)); }
FUNCTION bool wide_is_finite(Wide a) { return (bits_of(a) >> 52 & 0x7ff) != 0x7ff; }

// To the precision that `like` points to, and back.
#if defined(__OPENCL_VERSION__) && !defined(REAL_IS_DOUBLE)
#define real_like(like, a) to_float(a)
#define wide_of to_wide
#else
REAL_FUNCTION Real real_like(const Real* like, Wide a) {
  (void)like;
  return (Real)a;
}
REAL_FUNCTION Wide wide_of(Real x) { return x; }
#endif

// As the host's Vec3.
STRUCT(Vector) { Wide axis[3]; };

END_SHARED
