// Light round a Schwarzschild black hole. Lengths are in its GM/c².

const float critical_impact = 5.19615242;

// The whole angle, over Einstein's 4/b. It has the series' first four terms in 1/b, and nearly the logarithm's
// constant at the critical impact parameter (Bozza 2002).
float strong_bending(float impact) {
  float x = min(critical_impact / impact, 0.999999);
  float logarithm = x < 0.01 ? x * (1.0 + 0.5 * x) : -log(1.0 - x);
  return (logarithm - x * (0.2302 + x * (0.0637 + x * (0.029 + x * (0.017 + 0.06 * x * x))))) * impact / 4.0;
}

// Of the path between two points. The cosines are of the angles at its ends, between it and the way to the hole.
float bending(float impact, float near_cosine, float far_cosine) {
  return 2.0 / impact * (near_cosine + far_cosine) *
         mix(1.0, strong_bending(impact), smoothstep(0.0, 0.5, near_cosine));
}
