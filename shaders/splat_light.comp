// Sums each body's light. The brightest also show as stars, in a plane after the pyramid's last level.
layout(binding = 0) uniform sampler2D palette;  // rows: tints, origins, the ramp
layout(binding = 1) uniform sampler2D dust;     // optical depth, depth code, clumping

uniform int colouring;  // as Colouring
uniform bool has_dust;
uniform vec2 dust_scale;  // from pixels to its texture
uniform float star_width;
uniform float star_counts_per_sparkle;
uniform float faintest_star;  // as a sparkle at the focus

const int by_tint = 0, by_origin = 1, by_speed = 2, by_line_of_sight = 4;

// A Moffat profile, which reaches further the brighter the star is.
void draw_star(vec2 point, vec3 counts, float prominence, float rounding) {
  float reach = star_width * min(2.6 + 0.55 * log2(prominence) * log2(prominence) / 3.0, 12.0);
  ivec2 low = ivec2(ceil(point - 0.5 - reach));
  ivec2 high = ivec2(floor(point - 0.5 + reach));
  float per_core2 = 1.0 / (3.0 * star_width * star_width);
  float per_reach2 = 1.0 / (reach * reach);
  uint plane = first_cell_of(levels);
  for (ivec2 texel = low; texel.y <= high.y;
       texel = texel.x < high.x ? texel + ivec2(1, 0) : ivec2(low.x, texel.y + 1)) {
    vec2 offset = vec2(texel) + 0.5 - point;
    float radius2 = dot(offset, offset);
    float root = inversesqrt(1.0 + radius2 * per_core2);
    float share = 1.5 / pi * per_core2 * (root * root) * (root * root) * root * max(0.0, 1.0 - radius2 * per_reach2);
    add_to_cell(plane, padded, texel, uvec4(min(counts * share, 1e7) + rounding, 0.0));
  }
}

// Dust reddens what lies behind it, and young stars shine where it is gathered.
vec3 dust_effect(Sight sight, uint style) {
  vec3 column = textureLod(dust, sight.point * dust_scale, 0.0).rgb;
  float behind = smoothstep(-0.08, 0.025, 16.0 * (depth_code(sight.depth) - column.g));
  return exp(-column.r * behind * vec3(0.72, 1.0, 1.3)) * (is_young(style) ? column.b : 1.0);
}

// An amount and a place on the ramp, which the last pass turns into a colour.
vec3 measure(uint body, Sight sight) {
  if (colouring != by_speed && colouring != by_line_of_sight) return vec3(1.0, 0.0, 0.0);
  vec3 velocity = vector_at(count + body);
  float receding = dot(mat3(view) * velocity, sight.direction) / length(view[0].xyz);
  return vec3(1.0, clamp(colouring == by_speed ? length(velocity) : 0.5 + 0.5 * receding, 0.0, 1.0), 0.0);
}

void visit(uint body, uint style) {
  Sight sight = sight_of(body);
  if (!is_in_picture(sight)) return;
  float bodies = stands_for(body, sight.depth);
  float sparkle = sparkle_of(style) * focus * focus / (sight.depth * sight.depth);
  bool is_point = is_grain(style) && colouring <= by_origin;
  bool is_star = is_point || (sparkle > faintest_star && colouring <= by_origin);
  if (bodies == 0.0 && !is_star) return;

  vec4 colour = vec4(measure(body, sight), 1.0);
  if (colouring <= by_origin)
    colour = texelFetch(palette, ivec2(colouring == by_tint ? tint_of(style) : origin_of(style), colouring), 0);
  if (has_dust) colour.rgb *= dust_effect(sight, style);
  if (bodies > 0.0 && !is_point) deposit(body, sight, colour.rgb * (colour.a * weight_of(style) * bodies), bodies);
  if (!is_star) return;
  float prominence = is_point ? 2.0 : sparkle / faintest_star;
  draw_star(sight.point, colour.rgb * (sparkle * star_counts_per_sparkle * smoothstep(1.0, 2.0, prominence)),
            prominence, noise(body));
}
