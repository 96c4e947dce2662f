// What the physics needs of a SIMD type. Included once for each Highway target, inside that target's namespace.

namespace hn = hwy::HWY_NAMESPACE;

template <class V>
HWY_INLINE V mul_add(V a, V b, V c) {
  return hn::MulAdd(a, b, c);
}

/// Only x86 has an estimate good to 12 bits, which one Newton step takes to float32 accuracy.
template <class V>
constexpr bool kHasEstimate = HWY_ARCH_X86&& HWY_TARGET <= HWY_SSSE3&& std::is_same_v<hn::TFromV<V>, float>;

template <class V>
HWY_INLINE V estimate_inverse_sqrt(V x) {
  if constexpr (kHasEstimate<V>) {
    return hn::ApproximateReciprocalSqrt(x);
  } else {
    return hn::Set(hn::DFromV<V>(), 1) / hn::Sqrt(x);
  }
}

template <class V>
HWY_INLINE V inverse_sqrt(V x) {
  const hn::DFromV<V> tag;
  const V estimate = estimate_inverse_sqrt(x);
  if (!kHasEstimate<V>) return estimate;
  return hn::Set(tag, 0.5F) * estimate * hn::NegMulAdd(x * estimate, estimate, hn::Set(tag, 3));
}

template <class V>
HWY_INLINE V if_greater(V a, V b, V x) {
  return hn::IfThenElseZero(hn::Gt(a, b), x);
}

template <class V>
HWY_INLINE V times(V x, float factor) {
  return x * hn::Set(hn::DFromV<V>(), factor);
}

template <class V>
HWY_INLINE V lesser(V a, V b) {
  return hn::Min(a, b);
}

#undef REAL_FUNCTION
#define REAL_FUNCTION   \
  template <class Real> \
  HWY_INLINE

#include "sim/physics/pair.inl"

#include "sim/physics/changeover.inl"
