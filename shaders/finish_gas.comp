// From the gas's sums to its columns of dust.
uniform float opacity;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(texel, textureSize(sharp, 0)))) return;
  vec3 sums = finest_at(texel).rgb;
  vec2 moments = sums.gb / max(sums.r, 1e-12);
  float optical_depth = 6.0 * asinh(opacity * sums.r / 6.0);  // the thickest clouds have gaps that are not resolved
  imageStore(target, texel, vec4(optical_depth, moments.x, sqrt(max(moments.y - moments.x * moments.x, 0.0)), 0.0));
}
