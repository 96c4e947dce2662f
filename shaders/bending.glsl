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

// Of a line of sight from the eye, by a hole with its place and GM/c²: the turn toward it, and in w the share of the
// pixel that misses its shadow.
vec4 turn_by(vec4 hole, vec3 ray, float focal_length) {
  float range = length(hole.xyz) / hole.w;
  vec3 toward = normalize(hole.xyz);
  float cosine = dot(ray, toward);
  float sine = max(length(cross(ray, toward)), 1e-9);
  float per_sine = range / sqrt(max(1.0 - 2.0 / range, 1e-3));
  return vec4(bending(per_sine * sine, cosine, 1.0) * (toward - cosine * ray) / sine,
              cosine > 0.0 ? clamp((sine - critical_impact / per_sine) * focal_length + 0.5, 0.0, 1.0) : 1.0);
}

vec3 turned_by(vec3 turn, vec3 ray) {
  float angle = max(length(turn), 1e-12);
  return cos(angle) * ray + sin(angle) / angle * turn;
}
