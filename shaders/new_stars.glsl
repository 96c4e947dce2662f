// Stars that the gas has made, and the gas's dust as stars see it.
layout(binding = 1) uniform sampler2D dust;

uniform vec2 dust_scale;  // from pixels to its texture
uniform float share_per_weight;
uniform float nebula_radius;  // in pixels at the focus

const float cleared_depth = 0.027;  // new stars have blown away the dust that was nearest

vec3 column_at(vec2 point) { return textureLod(dust, point * dust_scale, 0.0).rgb; }

// The column's depths count as a bell, no thinner than a disc's stars could tell.
vec3 light_through(vec3 column, float depth) {
  float ahead = (gas_depth_code(depth - focus) - column.g + 0.006) / length(vec2(column.b, 0.005));
  return exp(-column.r * extinction / (1.0 + exp(-ahead * (1.6 + 0.07 * ahead * ahead))));
}

// The hottest stars make the gas round them glow, where there is any.
void draw_nebula(Sight sight, float sparkle, float size, float rounding) {
  const vec3 hydrogen = vec3(1.0, 0.16, 0.42);
  float radius = max(size * nebula_radius * focus / sight.depth, 2.0 * star_width);
  float counts = sparkle * star_counts_per_sparkle * 9.0 / (pi * radius * radius);
  radius = min(radius, 24.0 * star_width);
  ivec2 low = ivec2(ceil(sight.point - 0.5 - radius));
  ivec2 high = ivec2(floor(sight.point - 0.5 + radius));
  ivec2 texel = low;
  do {
    float near = 1.0 - distance(vec2(texel) + 0.5, sight.point) / radius;
    if (near <= 0.0) continue;
    vec3 column = column_at(vec2(texel) + 0.5);
    float thickness = column.r / 3.5;  // where there is more, dust takes the ultraviolet light first
    float lit = near * near * near * 3.0 * pow(thickness, 1.5) / (1.0 + thickness * thickness * thickness);
    vec3 light = hydrogen * light_through(column, sight.depth - cleared_depth) * (counts * lit);
    add_to_cell(first_cell_of(levels), padded, texel, uvec4(min(light, 1e7) + rounding, 0.0));
  } while (step_within(texel, low, high));
}
