// The last step down the pyramid, the stars, and the way from light to dithered sRGB with premultiplied alpha.
layout(std430, binding = 3) readonly buffer Meter { float metered_stops; };
layout(binding = 3) uniform sampler2D stars;
layout(binding = 4) uniform sampler2D palette;

uniform ivec2 size;
uniform int supersampling;
uniform int colouring;  // as Colouring
uniform bool filmic;
uniform bool metered;
uniform float stops;
uniform vec2 density_decades;  // at the ramp's ends
uniform float dither;
uniform bool transparent;
uniform bool fisheye;

const int by_origin = 1, by_density = 3;
const vec3 sky = vec3(2.0, 3.0, 6.0) / 255.0;

vec3 to_srgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, greaterThan(linear, vec3(0.0031308)));
}

// Both curves grow without bound and only in brightness, so that hue is kept (Lupton et al. 2004).
float stretch(float brightness) {
  if (filmic) return 0.9 * log(1.0 + 0.2 * brightness * (brightness + 0.1) / (brightness + 0.4));
  float decades = asinh(brightness / 0.3);
  return decades * (0.05 + decades * (0.022 + 0.011 * decades));
}

vec3 ramp(float place) { return sample_at(palette, vec2(0.5 + 255.0 * clamp(place, 0.0, 1.0), 2.5)).rgb; }

vec3 develop(ivec2 texel, float gain) {
  vec3 light = finest_at(texel).rgb;
  if (colouring == by_density) {
    float place = (log2(light.r + 1e-20) / log2(10.0) - density_decades.x) / (density_decades.y - density_decades.x);
    return ramp(place) * smoothstep(-0.15, 0.0, place);
  }
  if (colouring > by_origin) return ramp(light.g / max(light.r, 1e-9)) * (1.0 - exp(-5.0 * stretch(gain * light.r)));
  light = gain * (light + texelFetch(stars, texel, 0).rgb);
  float brightness = max(luminance(light), 1e-9);
  // Channels approach white one by one, as on film, and none reaches it.
  const float saturation = 1.25;
  vec3 exposed = pow(light / brightness, vec3(saturation)) * stretch(brightness);
  return 1.0 - 1.0 / (1.0 + exposed * (1.0 + 0.7 * exposed));
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, size))) return;
  float gain = exp2(stops + (metered ? metered_stops : 0.0));
  vec3 sum = vec3(0.0);
  for (int i = 0; i < supersampling * supersampling; ++i) {
    sum += develop(pixel * supersampling + ivec2(i % supersampling, i / supersampling), gain);
  }
  vec3 colour = to_srgb(sum / float(supersampling * supersampling));
  float alpha = max(colour.r, max(colour.g, colour.b));
  // The empty sky is left flat, where noise would only cost bytes.
  colour = max(colour + (noise(uint(pixel.y * 8192 + pixel.x)) - 0.5) * min(dither, 4.0 * alpha), 0.0);
  vec4 result = transparent ? vec4(colour, max(colour.r, max(colour.g, colour.b))) : vec4(colour + sky * (1.0 - alpha), 1.0);
  float inside = fisheye ? clamp(0.5 * float(min(size.x, size.y)) - length(vec2(pixel) + 0.5 - 0.5 * vec2(size)) + 0.5, 0.0, 1.0) : 1.0;
  imageStore(target, pixel, vec4(result.rgb * inside, transparent ? result.a * inside : 1.0));
}
