// From among them, some of a disc's light resolves into stars, which are thickest where it is brightest.
layout(binding = 0) uniform sampler2D coarse_light;
layout(binding = 1) uniform sampler2D optical_depths;
layout(binding = 0) writeonly uniform image2D target;

uniform mat4 to_clouds;
uniform float gain;

void main() {
  vec2 place = (vec2(own_pixel()) + 0.5) / vec2(imageSize(target));
  vec4 light = textureLod(coarse_light, place, 0.0);
  if (light.a > 0.0) {
    vec3 ray = normalize(mat3(to_clouds) * ray_through(own_pixel()));
    vec4 clear = exp(-textureLod(optical_depths, place, 0.0));
    float glow = luminance(light.rgb);
    float usual = 0.5 + 0.6 * sqrt(glow);
    vec3 stars = 8.0 * usual *
                 (stars_of(ray, 19.0, 0.06) + clear.x * stars_of(turn * ray, 47.0, 0.025) +
                  clear.y * stars_of(ray * turn, 79.0, 0.015));
    vec3 grain = (light.rgb + 0.05) * (stars_of(ray.yzx, 131.0, 0.3) + stars_of(turn * ray.zxy, 197.0, 0.35) +
                                       stars_of(ray.zxy * turn, 263.0, 0.35));
    light.rgb = light.rgb * (1.0 - 0.15 * light.a) + light.a * (stars + grain);
  }
  imageStore(target, own_pixel(), within_half(vec4(gain * light.rgb, 0.0)));
}
