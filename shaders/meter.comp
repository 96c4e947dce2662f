// Moves the automatic exposure toward what suits the lit parts of the picture. The dark sky has no say.
layout(local_size_x = 64) in;

layout(std430, binding = 3) buffer Meter { float stops; };
layout(binding = 5) uniform sampler2D light;

layout(binding = 7) uniform sampler2D volume;

uniform bool is_immersed;
uniform vec2 extent;  // of the picture in the texture
uniform float adaptation;
uniform bool measures;  // the red channel alone is the amount

shared vec2 rows[64];

void main() {
  uint row = gl_LocalInvocationID.x;
  vec2 sum = vec2(0.0);
  for (int column = 0; column < 96; ++column) {
    vec3 texel = textureLod(light, extent * (vec2(column, row) + 0.5) / vec2(96.0, 64.0), 0.0).rgb;
    if (is_immersed) texel += 1.7 * textureLod(volume, (vec2(column, row) + 0.5) / vec2(96.0, 64.0), 0.0).rgb;
    float brightness = measures ? texel.r : luminance(texel);
    if (brightness > 1e-6) sum += pow(brightness, 0.7) * vec2(log2(brightness), 1.0);
  }
  rows[row] = sum;
  barrier();
  if (row != 0u) return;
  for (int other = 1; other < 64; ++other) sum += rows[other];
  float wanted = sum.y > 0.0 ? clamp(0.05 - 0.85 * sum.x / sum.y, -12.0, 5.0) : 0.0;
  stops = adaptation >= 1.0 ? wanted : mix(stops, wanted, sum.y > 0.0 ? adaptation : 0.0);
}
