// Blends the bodies that lie just behind the nearest into a surface, and sums the vapour.
layout(binding = 0) uniform sampler2D palette;

uniform float to_vapour;  // from the surface's texels to those of its first level
uniform float opacity;
uniform float bloom;

vec3 colour_of(uint style, float kelvins) {
  uint tint = tint_of(style);
  if (colouring == by_origin || tint >= first_paint)
    return 0.75 * texelFetch(palette, ivec2(origin_of(style), 1), 0).rgb;
  if (colouring == by_temperature)
    return textureLod(palette, vec2(log2(kelvins / 316.0 + 1e-3) / log2(100.0), 2.5 / 4.0), 0.0).rgb;
  const vec3 flat_colours[4] =
      vec3[](vec3(0.3, 0.42, 0.62), vec3(0.75, 0.36, 0.12), vec3(0.6, 0.9, 0.95), vec3(0.7, 0.5, 0.9));
  if (colouring == by_material) return flat_colours[tint / 64u];
  const vec3 lowlands[4] = vec3[](vec3(0.08, 0.085, 0.1), vec3(0.035, 0.036, 0.042), vec3(0.42, 0.4, 0.38), vec3(0.5));
  const vec3 highlands[4] = vec3[](vec3(0.14, 0.145, 0.16), vec3(0.21, 0.145, 0.095), vec3(0.8, 0.86, 0.92), vec3(0.5));
  float height = float(tint % 64u) / 63.0;
  return mix(lowlands[tint / 64u], highlands[tint / 64u], 0.45 * smoothstep(0.3, 0.45, height) + 0.55 * height);
}

// How far the body lies behind what is nearest in that texel; very negative if nothing is there.
float behind_in(ivec2 texel, Grain grain) {
  uint nearness = cells[cell_at(clamp(texel, ivec2(0), used - 1))];
  return nearness == 0u ? -1e30 : grain.sight.depth - 1.0 / uintBitsToFloat(nearness);
}

// A bit for each of five texels under it where a surface hides it by more than `margin`.
uint hidden_at(Grain grain, float radius, float margin) {
  const vec2 corners[5] = vec2[](vec2(0.0), vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0));
  uint bits = 0u;
  for (int i = 0; i < 5; ++i)
    bits |= behind_in(ivec2(grain.sight.point + radius * corners[i]), grain) > margin ? 1u << i : 0u;
  return bits;
}

void add_to_surface(uint body, Grain grain, vec3 colour) {
  float radius = texels_of(grain, 1.7 * grain.radius);
  float thickness = 2.2 * max(grain.radius, spacing) + 2.0 * grain.sight.depth / focal_length;
  ivec2 low, high;
  if (hidden_at(grain, 0.5 * radius, thickness) == 31u || !bound_disc(grain.sight.point, radius, used, low, high))
    return;
  // Each body carries its own patch of fine detail, which so moves with the matter.
  mat3 to_patch = transpose(mat3(view)) * (2.6 / length(view[0].xyz));
  vec3 origin = 200.0 * vec3(noise(3u * body), noise(3u * body + 1u), noise(3u * body + 2u));
  ivec2 texel = low;
  do {
    vec2 offset = (vec2(texel) + 0.5 - grain.sight.point) / radius;
    float inside = max(1.0 - dot(offset, offset), 0.0);
    float behind = behind_in(texel, grain) / thickness;
    float weight = behind < -1.0 ? 0.0 : floor(512.0 * inside * inside * (1.0 - smoothstep(0.35, 1.0, abs(behind))));
    if (weight == 0.0) continue;
    int cell = cell_at(texel);
    atomicAdd(cells[cell + cell_weight], uint(weight));
    atomicAdd(cells[cell + cell_depth], uint(weight * 64.0 * (behind * thickness / spacing + 64.0)));
    atomicAdd(cells[cell + cell_kelvins], uint(weight * min(grain.kelvins, 6e4)));
    for (int i = 0; i < 3; ++i) atomicAdd(cells[cell + cell_colour + i], uint(weight * 1024.0 * colour[i]));
    atomicAdd(cells[cell + cell_grain], uint(weight * 256.0 * (1.0 + ripple(origin + to_patch * vec3(offset, 0.0)))));
  } while (step_within(texel, low, high));
}

// `amount` is summed over the surface's texels.
void add_to_vapour(uint body, vec2 point, float radius, vec4 amount, bool is_behind) {
  int level = clamp(int(floor(log2(max(radius * to_vapour / 1.5, 1.0)))), 0, vapour_levels - 1);
  float scale = to_vapour / float(1 << level);
  radius = clamp(radius * scale, 1.0, 6.0);
  point *= scale;
  ivec2 low, high;
  if (!bound_disc(point, radius, vapour_size(level), low, high)) return;
  amount *= vapour_counts * scale * scale * 3.0 / (pi * radius * radius);
  int first = first_of_level(level) + (is_behind ? 4 : 0);
  ivec2 texel = low;
  do {
    vec2 offset = (vec2(texel) + 0.5 - point) / radius;
    float inside = max(1.0 - dot(offset, offset), 0.0);
    uvec4 counts = uvec4(min(inside * inside * amount + noise(body), 1e7));
    int cell = first + 8 * (texel.y * vapour_size(level).x + texel.x);
    for (int i = 0; i < 4; ++i) {
      if (counts[i] > 0u) atomicAdd(vapour[cell + i], counts[i]);
    }
  } while (step_within(texel, low, high));
}

void visit(uint place, uint unused) {
  if (place >= listed_count) return;
  uint body = listed[place];
  uint style = styles[body];
  Grain grain = grain_of(body, style);
  vec3 colour = colour_of(style, grain.kelvins);
  vec3 glow = colouring == natural ? gain * glow_of(grain.kelvins) : vec3(0.0);
  float texels = focal_length / grain.sight.depth;
  if (grain.solid >= 0.02) {
    add_to_surface(body, grain, colour * past_worlds(grain.sight, true));
    float shown = 1.0 - smoothstep(0.0, grain.radius, behind_in(ivec2(grain.sight.point), grain) - 0.5 * grain.radius);
    if (shown > 0.0 && glow.r > 0.0)
      add_to_vapour(body, grain.sight.point, 0.09 * centre.y,
                    vec4(0.25 * bloom * shown * pow(grain.radius * texels, 2.0) * glow, 0.0), false);
  }
  if (grain.solid == 1.0) return;
  // Droplets and dust hide more than true vapour does.
  float thickness =
      mix(70.0 + 900.0 * grain.density, 4.0 + 10.0 * grain.density, smoothstep(4000.0, 11000.0, grain.kelvins));
  float depth = opacity * thickness * (1.0 - grain.solid) * weight_of(style) * pow(spacing, 3.0) * texels * texels;
  if (cut != vec4(0.0)) depth *= 0.3;
  vec3 light = colouring == natural ? glow / (1.0 + 0.5 * luminance(glow)) +
                                          gain * (vec3(0.06, 0.07, 0.09) + colour) *
                                              (0.015 + 0.9 * sunlight_at(grain.place) * past_worlds(grain.sight, true))
                                    : colour;
  // Cold rubble does not fill its kernel, as vapour does.
  float radius = mix(sqrt(min(1.5 * spacing, 0.6 * grain.support) * 0.6 * grain.support), 0.6 * grain.support,
                     smoothstep(300.0, 2000.0, grain.kelvins)) *
                 texels;
  add_to_vapour(body, grain.sight.point, radius, depth * vec4(light, 1.0), hidden_at(grain, radius, spacing) != 0u);
  // Some of the spray glitters.
  float spark = pow(noise(body + 0x40000000u), 9.0) * min(depth, 0.5 * pow(0.01 * centre.y, 2.0));
  if (colouring == natural && behind_in(ivec2(grain.sight.point), grain) < spacing)
    add_to_vapour(body, grain.sight.point, 1.3 / to_vapour, vec4(0.3 * spark * glow / (0.1 + luminance(glow)), 0.0),
                  false);
}
