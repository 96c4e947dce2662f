// Halves a level with the weights 1, 3, 3, 1, so that a moving body does not flicker in it, and adds it to the next.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D finer;
layout(binding = 1) uniform sampler2D own;
layout(binding = 0) writeonly uniform image2D inherited;
layout(binding = 1) writeonly uniform image2D sharp;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(texel, textureSize(own, 0)))) return;
  vec4 from_finer = blurred(finer, 2.0 * (vec2(texel) + 0.5), 0.75) * vec4(1.0, 1.0, 1.0, 4.0);
  imageStore(inherited, texel, within_half(from_finer));
  imageStore(sharp, texel, within_half(from_finer + texelFetch(own, texel, 0)));
}
