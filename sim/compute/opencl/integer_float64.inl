// Float64 for an OpenCL device without it. The results are the same, except that subnormals count as zero and all that
// is not finite is one value.

typedef ulong Float64;
#define NOT_FINITE 0x7ff8000000000000UL

int exponent_of(Float64 a) { return (int)(a >> 52) & 0x7ff; }

// With its leading bit at the top.
ulong digits_of(Float64 a) { return exponent_of(a) == 0 ? 0 : a << 11 | 1UL << 63; }

// Rounds to nearest, ties to even. The lowest bit of `digits` stands for all that was shifted out.
Float64 pack(ulong sign, int exponent, ulong digits) {
  if (digits == 0) return sign;
  const int shift = (int)clz(digits);
  digits <<= shift;
  exponent -= shift;
  if (exponent <= 0) return sign;
  const ulong kept = digits >> 11;
  const ulong magnitude = ((ulong)(min(exponent, 0x7ff) - 1) << 52) + kept + ((digits & 0x7ff) + (kept & 1) > 0x400);
  return magnitude >> 52 >= 0x7ff ? NOT_FINITE : sign | magnitude;
}

Float64 float64_add(Float64 a, Float64 b) {
  const Float64 large = a << 1 < b << 1 ? b : a;
  const Float64 small = a << 1 < b << 1 ? a : b;
  if (exponent_of(large) == 0x7ff) return NOT_FINITE;
  const int gap = min(exponent_of(large) - exponent_of(small), 63);
  const ulong whole = digits_of(small) >> 1;
  const ulong aligned = whole >> gap | (ulong)(whole >> gap << gap != whole);
  const ulong sum = (a ^ b) >> 63 ? (digits_of(large) >> 1) - aligned : (digits_of(large) >> 1) + aligned;
  return pack((sum == 0 ? a & b : large) & 1UL << 63, exponent_of(large) + 1, sum);
}

Float64 float64_mul(Float64 a, Float64 b) {
  if (exponent_of(a) == 0x7ff || exponent_of(b) == 0x7ff) return NOT_FINITE;
  const ulong digits = mul_hi(digits_of(a), digits_of(b)) | (ulong)(digits_of(a) * digits_of(b) != 0);
  return pack((a ^ b) & 1UL << 63, exponent_of(a) + exponent_of(b) - 1022, digits);
}

Float64 to_float64(float x) {
  const ulong bits = as_uint(x);
  const int exponent = (int)(bits >> 23) & 0xff;
  if (exponent == 0xff) return NOT_FINITE;
  return pack(bits >> 31 << 63, exponent + 1023 - 127, exponent == 0 ? 0 : bits << 40 | 1UL << 63);
}

float to_float(Float64 a) {
  const float magnitude = ldexp(convert_float_rte(digits_of(a) >> 11), exponent_of(a) - 1075);
  return a >> 63 ? -magnitude : magnitude;
}

Float64 float64_negated(Float64 a) { return a ^ 1UL << 63; }
