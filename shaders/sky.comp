// What lies behind all bodies, as black holes bend it.
layout(binding = 0) uniform sampler2D map;
layout(binding = 0) writeonly uniform image2D target;  // linear light, premultiplied

uniform mat4 to_source;
uniform float brightness;
uniform bool has_stars;  // besides the map
uniform vec4 holes[2];   // where, and GM/c²
uniform int hole_count;

void main() {
  vec3 ray = ray_through(own_pixel());
  float clear = 1.0;
  vec3 bend = vec3(0.0);  // those of two holes add up
  for (int i = 0; i < hole_count; ++i) {
    float range = length(holes[i].xyz) / holes[i].w;
    vec3 toward = normalize(holes[i].xyz);
    float cosine = dot(ray, toward);
    float sine = max(length(cross(ray, toward)), 1e-9);
    float per_sine = range / sqrt(max(1.0 - 2.0 / range, 1e-3));
    if (cosine > 0.0) clear *= clamp((sine - critical_impact / per_sine) * focal_length + 0.5, 0.0, 1.0);
    bend += bending(per_sine * sine, cosine, 1.0) * (toward - cosine * ray) / sine;
  }
  float angle = max(length(bend), 1e-12);
  ray = cos(angle) * ray + sin(angle) / angle * bend;
  ray = normalize(mat3(to_source) * ray);
  vec3 light = on_map(map, ray, 1.0 / focal_length);
  if (has_stars)
    light += stars_of(ray, 17.0, 0.06) +
             (0.6 + 120.0 * light.g) * (stars_of(turn * ray, 43.0, 0.012) + stars_of(ray * turn, 67.0, 0.005));
  imageStore(target, own_pixel(), vec4(min(clear * brightness * light, 1.0), 1.0 - clear));
}
