// The last step down the pyramid, and the stars, to linear colour.
layout(binding = 3) uniform sampler2D stars;
layout(binding = 5) uniform sampler2D dust;

layout(binding = 7) uniform sampler2D volume;

uniform float volume_gain;  // zero where it is metered with the bodies
uniform float pixels_in_coarsest;
uniform vec2 dust_scale;

vec3 develop(ivec2 texel, float gain) {
  vec4 glow = finest_at(texel);
  if (has_gas_dust) glow.rgb *= veil_of(textureLod(dust, (vec2(texel) + 0.5) * dust_scale, 0.0).r);
  // A body that is all alone shows as a star, not as a blot.
  float company = glow.a * pixels_in_coarsest;
  vec3 light = gain * (glow.rgb * (company / (company + 0.7)) + texelFetch(stars, texel, 0).rgb);
  if (has_volume) light += (volume_gain > 0.0 ? volume_gain : gain) * texelFetch(volume, texel, 0).rgb;
  float brightness = max(luminance(light), 1e-9);
  // Channels approach white one by one, as on film, and none reaches it.
  vec3 hue = light / brightness;
  vec3 exposed = hue * sqrt(sqrt(hue)) * stretch(brightness);  // a little more saturated
  return 1.0 - 1.0 / (1.0 + exposed * (1.0 + 0.7 * exposed));
}
