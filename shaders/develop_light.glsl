// The last step down the pyramid, and the stars, to linear colour.
layout(binding = 3) uniform sampler2D stars;

uniform float pixels_in_coarsest;

vec3 develop(ivec2 texel, float gain) {
  vec4 glow = finest_at(texel);
  // A body that is all alone shows as a star, not as a blot.
  float company = glow.a * pixels_in_coarsest;
  vec3 light = gain * (glow.rgb * (company / (company + 0.7)) + texelFetch(stars, texel, 0).rgb);
  float brightness = max(luminance(light), 1e-9);
  // Channels approach white one by one, as on film, and none reaches it.
  const float saturation = 1.25;
  vec3 exposed = pow(light / brightness, vec3(saturation)) * stretch(brightness);
  return 1.0 - 1.0 / (1.0 + exposed * (1.0 + 0.7 * exposed));
}
