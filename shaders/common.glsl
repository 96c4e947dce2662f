#version 430 core
// Precedes every shader.

// In [0, 1), and the same for the same input: the PCG hash (Jarzynski and Olano 2020).
float noise(uint seed) {
  uint state = seed * 747796405u + 2891336453u;
  uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

float luminance(vec3 colour) { return dot(colour, vec3(0.2126, 0.7152, 0.0722)); }

// The mean of four bilinear samples, `reach` texels off a point given in texels.
vec3 blurred(sampler2D source, vec2 point, float reach) {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  return 0.25 * (textureLod(source, (point + vec2(reach, reach)) * texel, 0.0).rgb +
                 textureLod(source, (point + vec2(-reach, reach)) * texel, 0.0).rgb +
                 textureLod(source, (point + vec2(reach, -reach)) * texel, 0.0).rgb +
                 textureLod(source, (point - vec2(reach, reach)) * texel, 0.0).rgb);
}

// A texel keeps its own light where enough bodies fall on it to mean something, and else takes the level above.
// Cores stay sharp and sparse tails turn smooth. What never stays is the bloom; what always stays shows as stars.
vec3 blend_by_density(vec3 sharp, vec3 smoothed, float bodies_per_brightness, float least_sharpness) {
  float bodies = luminance(smoothed) * bodies_per_brightness;
  return mix(smoothed, sharp, mix(least_sharpness, 0.8, bodies / (bodies + 9.0)));
}
