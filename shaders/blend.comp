// One step back down the pyramid.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D sharp;
layout(binding = 1) uniform sampler2D coarser;
layout(binding = 0, rgba16f) writeonly uniform image2D target;

uniform float bodies_per_brightness;
uniform float least_sharpness;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  vec2 centre = vec2(texel) + 0.5;
  vec3 light = blend_by_density(blurred(sharp, centre, 0.35), blurred(coarser, 0.5 * centre, 0.5), bodies_per_brightness,
                                least_sharpness);
  imageStore(target, texel, vec4(light, 1.0));
}
