// Points and patches of light, in a plane after the pyramid's last level that is never smoothed.
uniform float star_width;
uniform float star_counts_per_sparkle;
uniform float faintest_star;  // as a sparkle at the focus

// A secondary mirror's four vanes throw light out along a cross, where it falls as the square of the distance.
void draw_spikes(vec2 point, vec3 counts, float prominence, float rounding) {
  float reach = star_width * min(2.5 * sqrt(prominence), 90.0);
  for (float along = 1.0; along < reach; ++along) {
    float share = 0.035 / star_width * (1.0 - along / reach) / (6.0 + along * along / (16.0 * star_width * star_width));
    for (int piece = 0; piece < 8; ++piece) {
      vec2 way = vec2((piece & 1) * 2 - 1, (piece & 2) - 1);
      vec2 place = point + along * way;
      float row = floor(place.y) + 0.5;
      float x = place.x + (row - place.y) * way.x * way.y - 0.5;
      float weight = piece < 4 ? 1.0 - fract(x) : fract(x);
      add_to_cell(first_cell_of(levels), padded, ivec2(floor(x) + float(piece >> 2), floor(row)),
                  uvec4(min(counts * (share * weight), 1e7) + rounding, 0.0));
    }
  }
}

// A round aperture's first rings, and the halo that its mirrors scatter.
float wings_at(float widths) {
  float ring = sin(1.3 * widths);
  return smoothstep(1.5, 3.0, widths) *
         (0.12 * ring * ring / (1.0 + widths * widths * widths) + 0.012 / (9.0 + widths * widths)) /
         (star_width * star_width);
}

// A Moffat profile, which reaches further the brighter the star is.
void draw_star(vec2 point, vec3 counts, float prominence, float rounding) {
  if (is_telescope && prominence > 20.0)
    draw_spikes(point, counts * smoothstep(20.0, 60.0, prominence), prominence, rounding);
  float reach = star_width * min(2.6 + 0.55 * log2(prominence) * log2(prominence) / 3.0, 12.0);
  float wings = is_telescope ? smoothstep(5.0, 40.0, prominence) : 0.0;
  reach *= 1.0 + wings;
  ivec2 low = ivec2(ceil(point - 0.5 - reach));
  ivec2 high = ivec2(floor(point - 0.5 + reach));
  float per_core2 = 1.0 / (3.0 * star_width * star_width);
  float per_reach2 = 1.0 / (reach * reach);
  uint plane = first_cell_of(levels);
  ivec2 texel = low;
  do {
    vec2 offset = vec2(texel) + 0.5 - point;
    float radius2 = dot(offset, offset);
    float root = inversesqrt(1.0 + radius2 * per_core2);
    float share = 1.5 / pi * per_core2 * (root * root) * (root * root) * root;
    if (is_telescope) share += wings * wings_at(sqrt(radius2) / star_width);
    share *= max(0.0, 1.0 - radius2 * per_reach2);
    add_to_cell(plane, padded, texel, uvec4(min(counts * share, 1e7) + rounding, 0.0));
  } while (step_within(texel, low, high));
}
