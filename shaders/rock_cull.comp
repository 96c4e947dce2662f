// Most bodies lie deep inside. A first pass casts the shadows, and finds the nearest body in each tile of the picture.
// A second lists those that their own tile and its neighbours do not hide.
layout(std430, binding = 7) buffer Tiles { uint tiles[]; };

uniform bool lists;
uniform float tile_side;  // in texels
uniform ivec2 tile_counts;

void cast_shadow(Grain grain) {
  vec3 point = (to_shadows * vec4(grain.place, 1.0)).xyz;
  float radius = clamp(0.9 * grain.radius * length(to_shadows[0].xyz), 0.6, 8.0);
  ivec2 low, high;
  if (point.z < 0.0 || !bound_disc(point.xy, radius, ivec2(shadow_side), low, high)) return;
  ivec2 texel = low;
  do {
    int cell = texel.y * shadow_side + texel.x;
    if (distance(vec2(texel) + 0.5, point.xy) < radius && shadows[cell] < floatBitsToUint(point.z))
      atomicMax(shadows[cell], floatBitsToUint(point.z));
  } while (step_within(texel, low, high));
}

int tile_at(ivec2 tile) {
  tile = clamp(tile, ivec2(0), tile_counts - 1);
  return tile.y * tile_counts.x + tile.x;
}

void visit(uint body, uint style) {
  Grain grain = grain_of(body, style);
  if (grain.light == 0.0) return;
  if (!lists && grain.solid >= 0.02) cast_shadow(grain);
  if (!is_seen(grain)) return;
  ivec2 tile = ivec2(floor(grain.sight.point / tile_side));
  bool is_within = all(greaterThanEqual(tile, ivec2(0))) && all(lessThan(tile, tile_counts));
  if (!lists) {
    uint nearness = floatBitsToUint(1.0 / grain.sight.depth);
    if (grain.solid == 1.0 && is_within && tiles[tile_at(tile)] < nearness) atomicMax(tiles[tile_at(tile)], nearness);
    return;
  }
  uint least = ~0u;
  for (int i = 0; i < 9; ++i) least = min(least, tiles[tile_at(tile + ivec2(i % 3, i / 3) - 1)]);
  if (grain.solid < 1.0 || uintBitsToFloat(least) * (grain.sight.depth - 1.5 * max(grain.radius, spacing)) < 1.0)
    listed[atomicAdd(listed_count, 1u)] = body;
}
