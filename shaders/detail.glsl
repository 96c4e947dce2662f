// One step back down a pyramid. A level's detail is kept as far as enough bodies fall on a texel for it to mean
// something, which is Wiener's filter for shot noise: cores stay sharp and sparse tails turn smooth. The detail that
// is never kept is the bloom.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D sharp;
layout(binding = 1) uniform sampler2D coarser_inherited;
layout(binding = 2) uniform sampler2D coarser_smooth;
layout(binding = 0) writeonly uniform image2D target;

uniform float most_detail;

// Where little detail is kept, what is kept comes from `soft`, or magnified texels would show.
vec4 add_detail(vec4 fine, vec4 soft, vec4 inherited, vec4 smoothed) {
  const float bodies_for_half = 8.0;
  inherited.a /= 4.0;
  smoothed.a /= 4.0;
  float excess = soft.a - inherited.a;
  float evidence = smoothed.a + 2.0 * excess * excess / (smoothed.a + 1.0);  // an edge counts too
  float kept = evidence / (evidence + bodies_for_half);
  return max(smoothed + most_detail * kept * (mix(soft, fine, kept * kept) - inherited), 0.0);
}

vec4 finest_at(ivec2 texel) {
  vec2 coarse = 0.5 * (vec2(texel) + 0.5);
  vec4 fine = texelFetch(sharp, texel, 0);
  return add_detail(fine, fine, sample_at(coarser_inherited, coarse), sample_at(coarser_smooth, coarse));
}
