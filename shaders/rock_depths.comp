// The nearest ball in each texel, for the eye and for the sun.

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

void visit(uint body, uint style) {
  Grain grain = grain_of(body, style);
  if (grain.light == 0.0 || grain.solid < 0.02) return;
  cast_shadow(grain);
  float radius = texels_of(grain, grain.radius);
  ivec2 low, high;
  if (!is_seen(grain) || !bound_disc(grain.sight.point, radius, used, low, high)) return;
  ivec2 texel = low;
  do {
    vec2 offset = (vec2(texel) + 0.5 - grain.sight.point) / radius;
    float inside = 1.0 - dot(offset, offset);
    uint nearness = floatBitsToUint(1.0 / (grain.sight.depth - 0.5 * grain.radius * inside));
    if (inside > 0.0 && cells[cell_at(texel)] < nearness) atomicMax(cells[cell_at(texel)], nearness);
  } while (step_within(texel, low, high));
}
