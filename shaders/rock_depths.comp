// The nearest ball in each texel.

void visit(uint place, uint unused) {
  if (place >= listed_count) return;
  uint body = listed[place];
  uint style = styles[body];
  Grain grain = grain_of(body, style);
  if (grain.solid < 0.02) return;
  float radius = texels_of(grain, grain.radius);
  ivec2 low, high;
  if (!bound_disc(grain.sight.point, radius, used, low, high)) return;
  ivec2 texel = low;
  do {
    vec2 offset = (vec2(texel) + 0.5 - grain.sight.point) / radius;
    float inside = 1.0 - dot(offset, offset);
    uint nearness = floatBitsToUint(1.0 / (grain.sight.depth - 0.5 * grain.radius * inside));
    if (inside > 0.0 && cells[cell_at(texel)] < nearness) atomicMax(cells[cell_at(texel)], nearness);
  } while (step_within(texel, low, high));
}
