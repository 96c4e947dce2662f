// A body of rock as its passes see it. Its tint has the material in two bits, and the terrain's height in six.
const uint iron = 0u, granite = 1u, ice = 2u, ideal_gas = 3u, first_paint = 245u;

layout(std430, binding = 6) buffer Listed {
  uint listed_count;
  uint listed[];  // the bodies that may show, in any order
};

struct Grain {
  Sight sight;
  vec3 place;
  float support;
  float density;  // of granite's
  float solid;    // the share of it that belongs to the surface
  float radius;   // of its ball there
  float kelvins;
  float light;  // that worlds leave it; zero also if it is cut away
};

Grain grain_of(uint body, uint style) {
  Grain grain;
  grain.sight = sight_of(body);
  grain.place = (view * vec4(position_of(body), 1.0)).xyz;
  vec2 traits = traits_of(body);
  grain.support = max(traits.x * length(view[0].xyz), 1e-9);
  grain.kelvins = traits.y;
  grain.density = weight_of(style) * pow(2.4 * spacing / grain.support, 3.0);
  // Hot vapour may be as dense as a cold spray.
  float least = 0.16 + 0.14 * smoothstep(3000.0, 14000.0, grain.kelvins);
  grain.solid = tint_of(style) == 64u * ideal_gas ? 0.0 : smoothstep(least, 1.8 * least, grain.density);
  grain.radius = 0.36 * grain.support * sqrt(grain.solid);
  grain.light = dot(cut, vec4(grain.place, 1.0)) > 0.1 * spacing || !is_gas(traits) ? 0.0 : 1.0;
  return grain;
}

bool is_seen(Grain grain) { return grain.sight.depth > 2.0 * grain.radius && past_worlds(grain.sight, false) > 0.0; }

// In texels. A body that is smaller than one still covers it.
float texels_of(Grain grain, float length) { return clamp(length * focal_length / grain.sight.depth, 0.75, 48.0); }

bool bound_disc(vec2 point, float radius, ivec2 size, out ivec2 low, out ivec2 high) {
  low = ivec2(clamp(ceil(point - radius - 0.5), vec2(0.0), vec2(size)));
  high = ivec2(clamp(floor(point + radius - 0.5), vec2(-1.0), vec2(size - 1)));
  return all(lessThanEqual(low, high));
}
