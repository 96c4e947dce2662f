// The last blend, then an asinh stretch that keeps hue (Lupton et al. 2004), to dithered sRGB.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D sharp;
layout(binding = 1) uniform sampler2D coarser;
layout(binding = 0, rgba8) writeonly uniform image2D target;

uniform float bodies_per_brightness;
uniform float least_sharpness;

const float knee = 0.2;  // the brightness at which the stretch turns from linear to logarithmic
const vec3 sky = vec3(0.0006, 0.0008, 0.0016);

vec3 to_srgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, greaterThan(linear, vec3(0.0031308)));
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  vec3 smoothed = textureLod(coarser, (vec2(pixel) + 0.5) / vec2(textureSize(sharp, 0)), 0.0).rgb;
  vec3 light = blend_by_density(texelFetch(sharp, pixel, 0).rgb, smoothed, bodies_per_brightness, least_sharpness);

  float brightness = max(luminance(light), 1e-9);
  float stretched = asinh(brightness / knee);
  float level = stretched * (0.03 + stretched * (0.012 + 0.004 * stretched));
  // Channels approach white one by one, as on film, and none clips.
  vec3 colour = sky + (1.0 - sky) * (1.0 - exp(-light * (level / brightness)));
  float dither = (noise(uint(pixel.y * 8192 + pixel.x)) - 0.5) / 255.0;
  imageStore(target, pixel, vec4(to_srgb(colour) + dither, 1.0));
}
