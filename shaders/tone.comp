// From what develop() gives to dithered sRGB with premultiplied alpha.
layout(std140, binding = 0) uniform Meter { float metered_stops; };

layout(binding = 6) uniform sampler2D backdrop;  // bodies that it hides have been left out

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
  vec4 sum = vec4(0.0);
  ivec2 within = ivec2(0);
  do {
    vec3 light = develop(pixel * supersampling + within, gain);
    vec4 behind = has_backdrop ? texelFetch(backdrop, pixel * supersampling + within, 0) : vec4(0.0);
    sum += vec4(has_backdrop ? light + (1.0 - light) * behind.rgb : light, behind.a);
  } while (step_within(within, ivec2(0), ivec2(supersampling - 1)));
  sum /= float(supersampling * supersampling);
  vec3 colour = to_srgb(sum.rgb);
  float alpha = max(colour.r, max(colour.g, colour.b));
  // The empty sky is left flat, where noise would only cost bytes.
  colour = max(colour + (noise(uint(pixel.y * 8192 + pixel.x)) - 0.5) * min(dither, 4.0 * alpha), 0.0);
  vec4 result = transparent ? vec4(colour, max(max(colour.r, sum.a), max(colour.g, colour.b)))
                            : vec4(colour + sky * (1.0 - max(alpha, sum.a)), 1.0);
  float inside =
      fisheye ? clamp(0.5 * float(min(size.x, size.y)) - length(vec2(pixel) + 0.5 - 0.5 * vec2(size)) + 0.5, 0.0, 1.0)
              : 1.0;
  imageStore(target, pixel, vec4(result.rgb * inside, transparent ? result.a * inside : 1.0));
}
