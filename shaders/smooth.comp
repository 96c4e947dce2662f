// A coarse level is magnified many times, so it is filtered more widely than the finest.

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  vec2 point = vec2(texel) + 0.5;
  vec4 smoothed = add_detail(texelFetch(sharp, texel, 0), blurred(sharp, point, 0.35),
                             blurred(coarser_inherited, 0.5 * point, 0.4), blurred(coarser_smooth, 0.5 * point, 0.4));
  imageStore(target, texel, within_half(smoothed));
}
