// Turns one plane's integer sums into a texture, and clears them for the next use.
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) writeonly buffer Sums { uvec4 cleared[]; };
layout(binding = 6) uniform usamplerBuffer sums;  // a software renderer reads this far faster than a storage buffer
layout(binding = 7) uniform sampler2D earlier;
layout(binding = 0) writeonly uniform image2D target;

uniform ivec2 size;
uniform int first_row;
uniform uint plane;  // its first cell, from the buffer's
uniform uint cell_count;
uniform vec4 per_count;
uniform bool accumulate;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, first_row);
  uint cell = plane + uint(texel.y * size.x + texel.x);
  if (any(greaterThanEqual(texel, size)) || cell >= cell_count) return;
  uvec4 counts = texelFetch(sums, int(cell));
  if (counts != uvec4(0u)) cleared[cell] = uvec4(0u);
  vec4 value = per_count * vec4(counts);
  if (accumulate) value += texelFetch(earlier, texel, 0);
  imageStore(target, texel, within_half(value));
}
