// Lays the far vapour, the surface and the near vapour over what is behind them.
layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 1) uniform sampler2D lit;
layout(binding = 2) uniform sampler2D heat;
layout(binding = 3) uniform sampler2D near_vapour;
layout(binding = 4) uniform sampler2D far_vapour;
layout(binding = 0, rgba16f) uniform image2D target;

uniform vec2 coarseness;  // the pixels in a texel of the surface, and of the vapour

// Thin vapour is stretched, as faint light is in a photograph.
vec4 veil_of(vec4 sums) {
  float stretch = 1.0 + 3.0 / (1.0 + 25.0 * sums.a);
  float cover = 1.0 - exp(-stretch * sums.a);
  return vec4(sums.rgb * (sums.a > 1e-3 ? cover / sums.a : stretch), cover);
}

vec4 over(vec4 front, vec4 back) { return front + (1.0 - front.a) * back; }

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  vec2 point = (vec2(pixel) + 0.5) / coarseness.x;
  float edge = min(0.5, 0.45 / coarseness.x);
  float cover = smoothstep(0.6 - edge, min(0.6 + edge, 0.99), blurred(lit, point, 0.8).a);
  vec4 surface = blurred(lit, point, 0.25);
  if (cover > 0.0) {
    vec2 hot = blurred(heat, point, 0.25).rg / max(surface.a, 1e-3);
    surface.rgb = surface.rgb / max(surface.a, 1e-3) +
                  (colouring == natural ? gain * hot.y * glow_of(1000.0 * hot.x) : vec3(0.0));
  }
  point = (vec2(pixel) + 0.5) / coarseness.y;
  vec4 light = over(veil_of(sample_at(near_vapour, point)),
                    over(cover * vec4(surface.rgb, 1.0), veil_of(sample_at(far_vapour, point))));
  if (colouring == natural) light.rgb = 1.0 - exp(-1.35 * light.rgb);
  if (light != vec4(0.0)) imageStore(target, pixel, over(min(light, 1.0), imageLoad(target, pixel)));
}
