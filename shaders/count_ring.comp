layout(std430, binding = 0) buffer Counts { uint counts[]; };

uniform ivec2 cells;

void visit(uint body, uint style) {
  vec3 place = place_in_ring((view * vec4(position_of(body), 1.0)).xyz);
  if (place.z == 0.0 || !is_grain(style)) return;
  vec2 point = place.xy * vec2(cells) - 0.5;
  for (int corner = 0; corner < 4; ++corner) {
    ivec2 cell = ivec2(floor(point)) + ivec2(corner & 1, corner >> 1);
    vec2 overlap = 1.0 - abs(vec2(cell) - point);
    atomicAdd(counts[clamp(cell.y, 0, cells.y - 1) * cells.x + (cell.x + cells.x) % cells.x],
              uint(64.0 * overlap.x * overlap.y + 0.5));
  }
}
