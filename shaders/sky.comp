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
    vec4 own = turn_by(holes[i], ray, focal_length);
    bend += own.xyz;
    clear *= own.w;
  }
  ray = normalize(mat3(to_source) * turned_by(bend, ray));
  vec3 light = on_map(map, ray, 1.0 / focal_length);
  if (has_stars)
    light += stars_of(ray, 17.0, 0.06) +
             (0.6 + 120.0 * light.g) * (stars_of(turn * ray, 43.0, 0.012) + stars_of(ray * turn, 67.0, 0.005));
  imageStore(target, own_pixel(), vec4(min(clear * brightness * light, 1.0), 1.0 - clear));
}
