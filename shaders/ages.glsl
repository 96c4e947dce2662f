// The colours of bodies.
layout(binding = 0) uniform sampler2D palette;  // rows: tints, origins, the ramp, ages

// The row runs from a million years to ten thousand million. Alpha is the light of a unit of weight.
vec4 colour_at_age(float megayears) {
  return sample_at(palette, vec2(0.5 + 255.0 * clamp(log2(megayears + 1e-3) / log2(1e4), 0.0, 1.0), 3.5));
}
