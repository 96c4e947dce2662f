// Each level has half the side of the last. A texel sums light and optical depth, before the surface and behind it.
layout(std430, binding = 5) buffer Vapour { uint vapour[]; };

uniform ivec2 vapour_base;  // twice the first level's size

const int vapour_levels = 7;
const float vapour_counts = 65536.0;

ivec2 vapour_size(int level) { return (vapour_base >> (level + 1)) + 1; }

int first_of_level(int level) {
  int first = 0;
  for (int finer = 0; finer < level; ++finer) first += 8 * vapour_size(finer).x * vapour_size(finer).y;
  return first;
}
