// Adds the coarser levels to one.
layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 1) uniform sampler2D coarser[2];
layout(binding = 0) writeonly uniform image2D targets[2];

uniform int level;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(texel, vapour_size(level)))) return;
  int cell = first_of_level(level) + 8 * (texel.y * vapour_size(level).x + texel.x);
  for (int side = 0; side < 2; ++side, cell += 4) {
    vec4 sum = vec4(vapour[cell], vapour[cell + 1], vapour[cell + 2], vapour[cell + 3]) / vapour_counts;
    if (level + 1 < vapour_levels) sum += blurred(coarser[side], 0.5 * (vec2(texel) + 0.5), 0.5);
    imageStore(targets[side], texel, within_half(sum));
  }
}
