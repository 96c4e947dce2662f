// What the passes of a rock's surface share. Places count from the eye.

// Each texel of the surface has the inverse of the nearest depth, and sums over the bodies just behind that.
const int cell_nearness = 0, cell_weight = 1, cell_depth = 2, cell_kelvins = 3, cell_colour = 4, cell_grain = 7;
layout(std430, binding = 0) buffer Cells { uint cells[]; };
layout(std430, binding = 4) buffer Shadows { uint shadows[]; };  // the height toward the sun, in texels

uniform ivec2 used;
uniform float spacing;
uniform int colouring;
uniform float gain;
uniform vec4 cut;
uniform vec4 to_sun;
uniform mat4 to_shadows;
uniform int shadow_side;

const int natural = 0, by_origin = 1, by_temperature = 2, by_material = 3;

int cell_at(ivec2 texel) { return 8 * (texel.y * used.x + texel.x); }

// A body that shows only through a crack may have been left out, so a neighbour stands in.
int filled_cell_at(ivec2 texel) {
  int cell = cell_at(clamp(texel, ivec2(0), used - 1));
  for (int i = 0; i < 12 && cells[cell] != 0u && cells[cell + cell_weight] == 0u; ++i) {
    int other =
        cell_at(clamp(texel + (1 + i / 4) * (2 * (i & 1) - 1) * ivec2(i >> 1 & 1, ~i >> 1 & 1), ivec2(0), used - 1));
    if (cells[other + cell_weight] != 0u) cell = other;
  }
  return cell;
}

float mean_in(int cell, int sum) { return float(cells[cell + sum]) / float(max(cells[cell + cell_weight], 1u)); }

// The share of the sun that is seen from there.
float sunlight_at(vec3 place) {
  vec3 point = (to_shadows * vec4(place, 1.0)).xyz;
  float per_spacing = 1.0 / (spacing * length(to_shadows[0].xyz));
  ivec2 low = ivec2(floor(point.xy - 1.5));
  if (any(lessThan(low, ivec2(0))) || any(greaterThan(low + 4, ivec2(shadow_side)))) return 1.0;
  vec2 sums = vec2(0.0);
  ivec2 texel = low;
  do {
    vec2 weights = max(2.0 - abs(vec2(texel) + 0.5 - point.xy), 0.0);
    float above = (uintBitsToFloat(shadows[texel.y * shadow_side + texel.x]) - point.z) * per_spacing;
    sums += weights.x * weights.y * vec2(1.0 - smoothstep(1.5, 4.0, above), 1.0);
  } while (step_within(texel, low, low + 3));
  return sums.x / sums.y;
}

// The light of a black body. As an eye would, it takes the hottest for white, and squeezes their range.
vec3 glow_of(float kelvins) {
  float heat = min(kelvins, 6e4) / 1000.0;
  return blackbody(760.0 * pow(heat + 1e-3, 0.42)) *
         (0.03 * pow(heat + 1e-3, 1.7) / (1.0 + 0.08 * heat) * smoothstep(0.7, 2.6, heat));
}
