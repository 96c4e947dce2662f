// The last step down a pyramid of amounts and places on the ramp, to linear colour.
layout(binding = 4) uniform sampler2D palette;

uniform bool by_density;
uniform vec2 density_decades;  // at the ramp's ends

vec3 develop(ivec2 texel, float gain) {
  vec2 sums = finest_at(texel).rg;
  float density = (log2(sums.r + 1e-20) / log2(10.0) - density_decades.x) / (density_decades.y - density_decades.x);
  float place = by_density ? density : sums.g / max(sums.r, 1e-9);
  float shade = by_density ? smoothstep(-0.15, 0.0, density) : 1.0 - exp(-5.0 * stretch(gain * sums.r));
  return shade * sample_at(palette, vec2(0.5 + 255.0 * clamp(place, 0.0, 1.0), 2.5)).rgb;
}
