// Smooths the surface's depths across and up by turns, but not over an edge. Zero stands for no surface.
layout(binding = 1) uniform sampler2D depths;
layout(binding = 0) writeonly uniform image2D target;

uniform int pass;

float depth_at(ivec2 texel) {
  texel = clamp(texel, ivec2(0), used - 1);
  if (pass > 0) return texelFetch(depths, texel, 0).r;
  int cell = filled_cell_at(texel);
  return cells[cell + cell_weight] == 0u
             ? 0.0
             : 1.0 / uintBitsToFloat(cells[cell]) + spacing * (mean_in(cell, cell_depth) / 64.0 - 64.0);
}

void main() {
  ivec2 texel = own_pixel();
  float own = depth_at(texel);
  ivec2 way = ivec2(1 - pass % 2, pass % 2);
  float reach = clamp(2.6 * spacing * focal_length / own, 1.5, 20.0);
  float jump = 4.0 * spacing + 8.0 * own / focal_length;
  // Both sides count alike, or a slope would bend at its ends.
  vec2 sums = vec2(0.0, 1.0);
  for (int step = 1; own > 0.0 && float(step) < reach; ++step) {
    vec2 gaps = vec2(depth_at(texel + step * way), depth_at(texel - step * way)) - own;
    float share = 1.0 - float(step * step) / (reach * reach);
    sums += share * share * (1.0 - smoothstep(0.5 * jump, jump, abs(gaps.x + gaps.y))) * vec2(gaps.x + gaps.y, 2.0);
  }
  imageStore(target, texel, vec4(own + sums.x / sums.y));
}
