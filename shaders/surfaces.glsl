// What worlds are made of. Places are unit vectors in a world's own axes, and `blur` is a pixel in its radii.
layout(binding = 0) uniform sampler2D map;

const int rocky = 0, icy = 1, banded = 2, cloudy = 3, earth = 4, mapped = 5, star = 6;  // as Surface

uniform vec4 colour;   // and how much contrast its patterns have
uniform vec4 pattern;  // where in the random fields they are

struct Ground {
  vec3 albedo;
  vec3 slope;
  float gloss;
};

void add_craters(inout Ground ground, vec3 place, float blur) {
  for (float cells = 2.3; cells < 90.0 && cells * blur < 0.1; cells *= 1.9) {
    vec3 point = cells * (place + 0.012 / cells * ground.slope) + pattern.xyz;
    vec3 chance = three_at(floor(point));
    float radius = 0.1 + 0.26 * chance.x * chance.y;
    vec3 offset = (fract(point) - 0.5 - (chance.zxy - 0.5) * (1.0 - 2.8 * radius)) / radius;
    float from_middle = length(offset);
    float seen = 1.0 - smoothstep(0.04, 0.1, cells * blur);
    float wall = smoothstep(0.35, 0.9, from_middle) * (1.0 - smoothstep(0.9, 1.05, from_middle));
    float apron = smoothstep(0.95, 1.1, from_middle) * (1.0 - smoothstep(1.1, 1.4, from_middle));
    ground.slope += seen * (0.2 + 0.3 * chance.z) * (wall - 0.4 * apron) * offset;
    ground.albedo *= 1.0 + seen * 0.35 * chance.z * chance.z * (wall + apron);
  }
}

Ground ground_at(vec3 place, float blur) {
  Ground ground = Ground(colour.rgb, vec3(0.0), 0.0);
  if (surface == rocky || surface == icy) {
    float broad = fractal(1.7 * place + pattern.xyz, 1.7 * blur, 8);
    float fine = fractal(14.0 * place + pattern.zxy, 14.0 * blur, 6);
    ground.albedo *= exp(0.25 * fine) * mix(1.0, 1.0 - 0.55 * colour.a, smoothstep(0.0, 0.16, broad));
    ground.slope = 0.1 * vec3(fine, fine * broad, -fine);
    if (surface == rocky) add_craters(ground, place, blur);
    if (surface == icy) {
      float crack = min(abs(fractal(3.0 * place + pattern.yzx, 3.0 * blur, 3)), abs(ripple(7.0 * place)));
      ground.albedo *=
          mix(vec3(1.0), vec3(0.7, 0.48, 0.32), 0.02 / (0.02 + 3.0 * blur) * exp(-crack / (0.02 + 3.0 * blur)));
    }
  } else if (surface == banded || surface == cloudy) {
    float drawn_out = surface == banded ? 3.0 : 1.5;
    float swirl = fractal(vec3(7.0, 7.0, 7.0 * drawn_out) * place + pattern.xyz, 12.0 * blur, 6);
    float latitude = place.z + colour.a * swirl * (surface == banded ? 0.028 : 0.4);
    float band = 0.45 * cos(13.0 * latitude) * (1.0 - place.z * place.z) +
                 fractal(vec3(pattern.xy, 9.0 * latitude), 9.0 * blur, 5);
    vec3 belts =
        mix(vec3(0.62, 0.42, 0.3), vec3(1.18, 1.24, 1.32), smoothstep(-0.6, 0.45, band + 0.25 * swirl * colour.a));
    ground.albedo *=
        mix(vec3(1.0), belts, colour.a) * mix(vec3(1.0), vec3(0.62, 0.68, 0.76), smoothstep(0.65, 0.98, abs(place.z)));
  } else if (surface == earth || surface == mapped) {
    ground.albedo = on_map(map, place, blur);
  }
  if (surface != earth) return ground;

  ground.gloss = smoothstep(1.5, 3.0, ground.albedo.b / (ground.albedo.r + 0.002));
  ground.albedo = mix(1.3 * ground.albedo, vec3(0.004, 0.016, 0.05), ground.gloss);
  vec3 wind = vec3(ripple(3.0 * place), ripple(3.0 * place + 11.0), ripple(3.0 * place + 23.0));
  // The subtropics are clear.
  float cloud = fractal(vec3(4.0, 4.0, 6.5) * place + 0.8 * wind, 4.0 * blur, 8) + 0.12 * cos(7.5 * place.z);
  cloud = 0.92 * smoothstep(0.06, 0.55, cloud);
  return Ground(mix(ground.albedo, vec3(0.85), cloud), vec3(0.0), ground.gloss * (1.0 - cloud));
}
