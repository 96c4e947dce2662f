// What lies behind all bodies, as black holes bend it.
layout(binding = 0) uniform sampler2D map;

uniform mat4 to_source;
uniform float brightness;
uniform bool has_stars;  // besides the map
uniform vec4 holes[2];   // where, and GM/c²
uniform int hole_count;

const mat3 turn =
    mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);  // so that the lattices' rows do not add up

// A star lies wholly in its cell of a lattice that a sphere cuts.
vec3 stars_of(vec3 ray, float cells, float faintest) {
  vec3 cell = floor(ray * cells);
  vec3 star = cell + 0.15 + 0.7 * three_at(cell);
  float width = min(max(0.55 / focal_length, 2e-4), 0.07 / cells);
  float light = faintest * pow(noise(seed_of(cell) + 3u) + 0.002, -0.8);
  vec3 offset = (ray - normalize(star)) / width;
  float peak = min(light * 0.55 / (focal_length * width), 6.0) * exp(-0.5 * dot(offset, offset));
  return abs(length(star) - cells) < 0.12
             ? peak * mix(blackbody(3200.0 / (1.0 - 0.8 * noise(seed_of(cell) + 4u))), vec3(1.0), 0.3)
             : vec3(0.0);
}

void main() {
  vec3 ray = ray_of_pixel();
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
  result = vec4(min(clear * brightness * light, 1.0), 1.0 - clear);
}
