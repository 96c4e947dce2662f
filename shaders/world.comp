// One world and its rings, traced in its own axes and in units of its equatorial radius.
layout(
    binding = 1) uniform sampler2D rings;  // by azimuth and radius: optical depth, and whether there are enough bodies

layout(binding = 0, rgba16f) uniform image2D target;  // linear light, premultiplied

uniform mat4 to_world;  // turns the eye's axes
uniform vec4 middle;    // the way to it from the eye, and its distance
uniform vec4 sun;       // the way to it, and its angular radius
uniform vec4 air;       // the colour that it scatters, and its scale height
uniform vec4 casters[4];
uniform float polar_stretch;
uniform float turned;  // the rings do not turn with it
uniform bool has_saturns_rings;
uniform vec4 hole;  // that lies before it, if it is lensed

vec3 to_sphere(vec3 vector) { return vector * vec3(1.0, 1.0, polar_stretch); }

// The share of the sun's disc that a ball leaves. It is exact in the umbra, in an annular eclipse and outside the
// penumbra.
float past_ball(vec3 offset, float radius, vec3 to_sun, float blur) {
  float along = dot(offset, to_sun);
  float disc = max(along * sun.w, blur);
  float overlap = 1.0 - smoothstep(abs(radius - disc), radius + disc, length(cross(offset, to_sun)));
  return along > 0.0 && radius > 0.0 ? 1.0 - overlap * min(1.0, radius * radius / (disc * disc)) : 1.0;
}

float past_casters(vec3 point, float blur) {
  float lit = 1.0;
  for (int i = 0; i < 4; ++i) lit *= past_ball(casters[i].xyz - point, casters[i].w, sun.xyz, blur);
  return lit;
}

// The C and B rings, Cassini's division, and the A ring with Encke's gap, with rough optical depths.
float saturns_depth(float radius, float blur) {
  const vec2 edges[9] = vec2[](vec2(1.239, 0.1), vec2(1.526, 0.9), vec2(1.64, 1.6), vec2(1.951, -2.5), vec2(2.027, 0.7),
                               vec2(2.08, -0.3), vec2(2.214, -0.5), vec2(2.219, 0.5), vec2(2.269, -0.5));
  float depth = 0.0;
  for (int i = 0; i < 9; ++i) depth += edges[i].y * clamp((radius - edges[i].x) / blur + 0.5, 0.0, 1.0);
  return max(depth, 0.0);
}

// Its optical depth, and the ringlets' brightness.
vec2 ring_at(vec2 point, float blur) {
  float radius = length(point);
  vec2 measured =
      textureLod(rings, vec2((atan(point.y, point.x) + turned) / (2.0 * pi), (radius - 1.0) / (ring_reach - 1.0)), 0.0)
          .rg;
  float ringlets = fractal(vec3(0.5, 0.5, 14.0 * radius), 14.0 * blur, 6);
  float depth = mix(has_saturns_rings ? saturns_depth(radius, blur) : 0.0,
                    radius > 1.0 && radius < ring_reach ? measured.r : 0.0, measured.g);
  return vec2(depth * exp(0.6 * ringlets), 1.0 + 0.4 * ringlets);
}

// Single scattering in a slab (Chandrasekhar 1960), by grains that mostly throw light back.
vec4 ring_light(vec3 point, vec3 ray, float blur) {
  vec2 ring = ring_at(point.xy, blur);
  float seen = max(abs(ray.z), 1e-3);
  float lit = max(abs(sun.z), 0.02);
  float gap = abs(seen - lit) < 1e-3 ? 1e-3 : seen - lit;
  float through = max(lit / gap * (exp(-ring.x / (lit + gap)) - exp(-ring.x / lit)), 0.0) +
                  0.05 * lit * (1.0 - exp(-ring.x / seen));
  float scattered =
      ray.z * sun.z < 0.0 ? lit / (seen + lit) * (1.0 - exp(-ring.x * (1.0 / seen + 1.0 / lit))) : through;
  float shade = past_casters(point, blur) * past_ball(-to_sphere(point), 1.0, normalize(to_sphere(sun.xyz)), blur);
  vec3 albedo = ring.y * mix(vec3(0.2, 0.18, 0.16), vec3(0.8, 0.62, 0.41), smoothstep(0.05, 1.1, ring.x));
  return vec4(albedo * (0.8 - 0.3 * dot(ray, sun.xyz)) * scattered * (shade + 0.004), 1.0 - exp(-ring.x / seen));
}

vec3 starlight(vec3 place, float cosine, float blur) {
  float grains = fractal(45.0 * place + pattern.xyz, 45.0 * blur, 4);
  // Eddington's limb darkening, which is stronger in the blue.
  return colour.rgb * (2.0 + 0.35 * grains) * pow(vec3(0.4 + 0.6 * cosine), vec3(1.3, 1.8, 2.6));
}

vec3 daylight(vec3 point, vec3 ray, float blur) {
  vec3 level = normalize(to_sphere(to_sphere(point)));
  float cosine = max(-dot(level, ray), 0.0);
  float coarse = blur / sqrt(max(cosine, 0.05));
  if (surface == star) return starlight(normalize(point), cosine, coarse);
  Ground ground = ground_at(normalize(point), coarse);
  float height = dot(level, sun.xyz);
  float lit = max(dot(normalize(level - ground.slope + level * dot(level, ground.slope)), sun.xyz), 0.0) *
              smoothstep(-0.03, 0.05, height);
  // Bare ground is nearly as bright at the limb as in the middle (Lommel and Seeliger).
  if (surface == rocky || surface == icy) lit = mix(lit, 2.0 * lit / (lit + cosine + 0.05), 0.5);
  float shade = past_casters(point, blur);
  if (has_rings && point.z * sun.z < 0.0) {
    float slant = max(abs(sun.z), 1e-3);
    shade *= 0.03 + 0.97 * exp(-ring_at(point.xy + sun.xy * abs(point.z) / slant, 2.0 * blur / slant).x / slant);
  }
  float glint = ground.gloss * 0.45 * pow(max(dot(level, normalize(sun.xyz - ray)), 0.0), 90.0);
  vec3 light = lit * (ground.albedo + glint);
  vec3 haze = 1.0 - exp(-air.rgb / (cosine + 0.06));
  light = mix(light, vec3(0.75 * smoothstep(-0.12, 0.7, height)), haze);
  return shade * light + 0.003 * ground.albedo;  // so that the night side has an outline
}

// Beyond the limb.
vec4 halo(vec3 nearest, vec3 ray, float altitude, float blur) {
  if (surface == star)
    return vec4(colour.rgb * (0.35 * exp(-altitude / 0.06) + 0.1 / (1.0 + 30.0 * altitude * altitude)) *
                    (1.0 - smoothstep(0.0, 2.0, altitude)),
                0.0);
  float height = max(air.w, blur);
  vec3 haze = 1.0 - exp(-16.0 * air.rgb * air.w / height * exp(-altitude / height));
  float forward = pow(max(dot(ray, sun.xyz), 0.0), 12.0);
  return vec4(haze * (0.75 + 2.0 * forward) * smoothstep(-0.12 - 0.2 * forward, 0.7, dot(normalize(nearest), sun.xyz)),
              0.0);
}

// From the middle to the nearest point of a line of sight. The way to the middle is taken out first, which keeps the
// digits of a far world.
vec3 abreast_of(vec3 seen) { return middle.w * (mat3(to_world) * cross(cross(seen, middle.xyz), -seen)); }

float way_to_ring(vec3 abreast, vec3 ray) { return -abreast.z / (abs(ray.z) < 1e-6 ? 1e-6 : ray.z); }

// The straight way to what a pixel shows of the world, as for a thin lens. w is zero in the hole's shadow.
vec4 sight_through(ivec2 pixel) {
  vec3 ray = ray_through(pixel);
  if (!is_lensed) return vec4(ray, 1.0);
  vec4 turn = turn_by(hole, ray, focal_length);
  return vec4(normalize(mix(turned_by(turn.xyz, ray), ray, length(hole.xyz) / middle.w)), turn.w);
}

float ring_radius_at(ivec2 pixel) {
  vec3 seen = sight_through(pixel).xyz;
  vec3 ray = mat3(to_world) * seen;
  return length(abreast_of(seen) + way_to_ring(abreast_of(seen), ray) * ray);
}

void main() {
  ivec2 pixel = own_pixel();
  vec4 sight = sight_through(pixel);
  vec3 seen = sight.xyz;
  vec3 ray = mat3(to_world) * seen;
  float ahead = middle.w * dot(seen, middle.xyz);
  vec3 abreast = abreast_of(seen);
  float blur = middle.w / focal_length;

  vec3 way = to_sphere(ray);
  float to_nearest = -dot(to_sphere(abreast), way) / dot(way, way);
  vec3 nearest = abreast + to_nearest * ray;
  float miss = length(to_sphere(nearest));
  float to_ground = to_nearest - sqrt(max(1.0 - miss * miss, 0.0)) / length(way);
  float limb_blur = blur * sqrt(max(1.0 - 1.0 / (middle.w * middle.w), 0.01));
  float cover = ahead > 0.0 ? clamp((1.0 - miss) / limb_blur + 0.5, 0.0, 1.0) : 0.0;
  vec4 result = ahead > 0.0 ? halo(nearest, ray, max(miss - 1.0, 0.0), limb_blur) : vec4(0.0);
  if (cover > 0.0)
    result =
        mix(result, vec4(daylight(abreast + to_ground * ray, ray, (ahead + to_ground) / focal_length), 1.0), cover);

  if (has_rings) {
    float to_ring = way_to_ring(abreast, ray);
    vec3 point = abreast + to_ring * ray;
    float width = max(abs(ring_radius_at(pixel + ivec2(1, 0)) - length(point)) +
                          abs(ring_radius_at(pixel + ivec2(0, 1)) - length(point)),
                      1e-5);
    vec4 ring = ahead + to_ring > 0.0 && length(point) < ring_reach ? ring_light(point, ray, width) : vec4(0.0);
    result = to_ring < to_ground ? ring + (1.0 - ring.a) * result : result + (1.0 - result.a) * ring;
  }
  result = sight.w * vec4(1.0 - exp(-1.35 * result.rgb), result.a);
  if (result != vec4(0.0))
    imageStore(target, pixel, result.a < 1.0 ? result + (1.0 - result.a) * imageLoad(target, pixel) : result);
}
