// Real dust gathers far more than collisionless bodies do, so its contrast with its surroundings is raised.
layout(binding = 3) uniform sampler2D surroundings;
layout(binding = 4) uniform sampler2D wider_surroundings;

uniform float wider_share;
uniform float opacity;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(texel, textureSize(sharp, 0)))) return;
  vec4 column = finest_at(texel);
  vec2 place = (vec2(texel) + 0.5) / vec2(textureSize(sharp, 0));
  float around = mix(blurred(surroundings, place * vec2(textureSize(surroundings, 0)), 0.5).r,
                     blurred(wider_surroundings, place * vec2(textureSize(wider_surroundings, 0)), 0.5).r, wider_share);
  float contrast = min((column.r + 0.01) / (around + 0.01), 2.5);
  float optical_depth = opacity * pow(column.r + 1e-9, 0.7) * contrast * contrast;
  imageStore(target, texel, vec4(log(1.0 + optical_depth), column.g / max(column.r, 1e-9), 0.4 + 0.6 * contrast, 0.0));
}
