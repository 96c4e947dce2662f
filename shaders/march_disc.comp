// Follows each line of sight through a disc, from near to far. Its light and its dust fall off exponentially with the
// height, which is integrated exactly, so that no step misses a thin layer.
layout(binding = 0) uniform sampler2D light_map;
layout(binding = 1) uniform sampler2D height_map;
layout(binding = 2) uniform sampler2D dust_map;
layout(binding = 0) writeonly uniform image2D target;          // alpha is how far the eye is among the stars
layout(binding = 1) writeonly uniform image2D optical_depths;  // up to 0.01, 0.04, 0.16 and 0.64

uniform float eye;  // its step aside
uniform mat4 to_disc;
uniform mat4 to_clouds;
uniform float dust;
uniform int steps;

const vec3 extinction = vec3(0.84, 1.0, 1.18);

const float thickest = 0.3;

// Its middle and its scale height.
vec2 layer_of(vec3 sums) {
  vec2 sides = 0.25 * sums.gb / max(sums.r, 1e-9);
  float middle = sides.x - sides.y;
  return vec2(middle, max(2.0 * min(sides.x, sides.y) + 0.5 * abs(middle), 0.003));
}

// The mean density between two heights, where the whole column is 1.
float density_between(vec2 heights, vec2 layer) {
  vec2 scaled = (heights - layer.x) / layer.y;
  vec2 below = 0.5 * sign(scaled) * (1.0 - exp(-abs(scaled)));
  float span = scaled.y - scaled.x;
  return (abs(span) < 0.02 ? 0.5 * exp(-abs(scaled.x)) : (below.y - below.x) / span) / layer.y;
}

// Clouds of all sizes, of which those count that a step of this length can resolve. They do not move with the eye, and
// this factor on the density has a mean of 1.
float clouds_at(vec3 place, float smallest) {
  const mat3 turn = mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);
  float finest = -log2(smallest);
  float sum = 0.0;
  for (int k = 0; k < 6; ++k) {
    float octave = floor(finest) - float(k);
    float weight = min(finest - octave, 1.0) * min(octave + 6.0 - finest, 1.0) * clamp(0.4 * (octave - 3.5), 0.0, 1.0);
    vec3 point = exp2(octave) * place + 0.37 * octave;
    weight *= 1.3 + 0.17 * (finest - octave);
    sum += weight * (ripple(mod(octave, 2.0) == 0.0 ? turn * point : point * turn) - 0.07 * weight);
  }
  return exp(sum);
}

void main() {
  vec3 seen = ray_through(own_pixel());
  vec3 start = eye * (fisheye ? cross(seen, vec3(0.0, 1.0, 0.0)) : vec3(1.0, 0.0, 0.0));
  vec3 origin = (to_disc * vec4(start, 1.0)).xyz;
  vec3 ray = normalize(mat3(to_disc) * seen);
  vec3 cloud_origin = (to_clouds * vec4(start, 1.0)).xyz;
  vec3 cloud_ray = normalize(mat3(to_clouds) * seen);

  vec3 per_ray = 1.0 / mix(ray, vec3(1e-9), equal(ray, vec3(0.0)));
  vec3 to_middle = -origin * per_ray;
  vec3 to_walls = vec3(map_reach, map_reach, thickest) * abs(per_ray);
  vec3 entries = to_middle - to_walls;
  vec3 exits = to_middle + to_walls;
  float near = max(max(entries.x, entries.y), max(entries.z, 0.0));
  float far = min(min(exits.x, exits.y), exits.z);

  float among = 1.0 - smoothstep(0.02, 0.12, abs(origin.z));
  among *= smoothstep(0.0, 0.02, luminance(textureLod(light_map, 0.5 + 0.5 * origin.xy / map_reach, 0.0).rgb));

  const float lead = 0.012;  // steps grow in proportion to the distance from this far behind the eye
  float growth = pow((far + lead) / (near + lead), 1.0 / float(steps));
  vec3 light = vec3(0.0);
  vec4 depths = vec4(0.0);
  float depth = 0.0;
  for (int i = 0; i < steps && near < far && depth < 7.0; ++i) {
    float next = (near + lead) * growth - lead;
    vec2 heights = origin.z + ray.z * vec2(near, next);
    float steepness = smoothstep(0.002, 0.01, abs(heights.y - heights.x));  // then most lies where the plane is crossed
    float distance = mix(0.5 * (near + next), clamp(to_middle.z, near, next), steepness);
    vec2 place = (origin.xy + distance * ray.xy) / map_reach;
    float level = log2(distance / focal_length * float(textureSize(light_map, 0).x) / (2.0 * map_reach));
    float length_within = (next - near) * (1.0 - smoothstep(0.85, 1.0, length(place)));
    vec3 dusty = textureLod(dust_map, 0.5 + 0.5 * place, level).rgb;
    float own_depth = dust * dusty.r * density_between(heights, layer_of(dusty)) * length_within;
    vec3 own_light = textureLod(light_map, 0.5 + 0.5 * place, level).rgb * length_within *
                     density_between(heights, layer_of(textureLod(height_map, 0.5 + 0.5 * place, level).rgb));
    own_light *= 1.0 - 0.985 * among * exp(-distance * distance / 0.035);  // the nearest is in stars
    own_depth *= 1.0 - 0.8 * exp(-distance / 0.015);                       // and the eye in a bubble
    if (own_depth > 5e-4)
      own_depth *= clouds_at(cloud_origin + distance * cloud_ray, (distance + lead) * max(1.3 / focal_length, 0.0028));
    vec3 through = exp(-own_depth * extinction);
    light += own_light * exp(-depth * extinction) *
             (own_depth > 1e-3 ? (1.0 - through) / (own_depth * extinction) : vec3(1.0));
    depths += own_depth * clamp((vec4(0.01, 0.04, 0.16, 0.64) - near) / (next - near), 0.0, 1.0);
    depth += own_depth;
    near = next;
  }

  imageStore(target, own_pixel(), vec4(within_half(vec4(light, 0.0)).rgb, among));
  imageStore(optical_depths, own_pixel(), min(depths, 50.0));
}
