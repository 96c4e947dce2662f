// Halves a level with the weights 1, 3, 3, 1, so that a moving body does not flicker in it.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D finer;
layout(binding = 0, rgba16f) writeonly uniform image2D target;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  imageStore(target, texel, vec4(blurred(finer, 2.0 * (vec2(texel) + 0.5), 0.75), 1.0));
}
