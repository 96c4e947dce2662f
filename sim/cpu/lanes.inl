// What the physics needs of a SIMD type. Included once for each Highway target, inside that target's namespace.

namespace hn = hwy::HWY_NAMESPACE;

template <class V>
HWY_INLINE V mul_add(V a, V b, V c) {
  return hn::MulAdd(a, b, c);
}

template <class V>
HWY_INLINE V inverse_sqrt(V x) {
  const hn::DFromV<V> tag;
  // Only x86 has an estimate that one Newton step takes to float32 accuracy.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3 && std::is_same_v<hn::TFromV<V>, float>) {
    const V estimate = hn::ApproximateReciprocalSqrt(x);
    return hn::Set(tag, 0.5F) * estimate * hn::NegMulAdd(x * estimate, estimate, hn::Set(tag, 3.0F));
  } else {
    return hn::Set(tag, 1) / hn::Sqrt(x);
  }
}

template <class V>
HWY_INLINE V if_greater(V a, V b, V x) {
  return hn::IfThenElseZero(hn::Gt(a, b), x);
}

#undef PHYSICS_FUNCTION
#define PHYSICS_FUNCTION \
  template <class Real>  \
  HWY_INLINE

#include "sim/physics/pair.inl"
