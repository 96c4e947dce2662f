// From what develop() gives to dithered sRGB with premultiplied alpha.
layout(std140, binding = 0) uniform Meter { float metered_stops; };

uniform ivec2 size;
uniform int supersampling;
uniform bool metered;
uniform float stops;
uniform float dither;
uniform bool transparent;
uniform bool fisheye;

const vec3 sky = vec3(2.0, 3.0, 6.0) / 255.0;

vec3 to_srgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, greaterThan(linear, vec3(0.0031308)));
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, size))) return;
  float gain = exp2(stops + (metered ? metered_stops : 0.0));
  vec3 sum = vec3(0.0);
  ivec2 within = ivec2(0);
  do {
    sum += develop(pixel * supersampling + within, gain);
  } while (step_within(within, ivec2(0), ivec2(supersampling - 1)));
  vec3 colour = to_srgb(sum / float(supersampling * supersampling));
  float alpha = max(colour.r, max(colour.g, colour.b));
  // The empty sky is left flat, where noise would only cost bytes.
  colour = max(colour + (noise(uint(pixel.y * 8192 + pixel.x)) - 0.5) * min(dither, 4.0 * alpha), 0.0);
  vec4 result =
      transparent ? vec4(colour, max(colour.r, max(colour.g, colour.b))) : vec4(colour + sky * (1.0 - alpha), 1.0);
  float inside =
      fisheye ? clamp(0.5 * float(min(size.x, size.y)) - length(vec2(pixel) + 0.5 - 0.5 * vec2(size)) + 0.5, 0.0, 1.0)
              : 1.0;
  imageStore(target, pixel, vec4(result.rgb * inside, transparent ? result.a * inside : 1.0));
}
