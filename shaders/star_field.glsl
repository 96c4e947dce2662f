// Random stars, infinitely far away.

const mat3 turn =
    mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);  // so that the lattices' rows do not add up

// A flat picture's pixels span smaller angles toward its edges.
float foreshortening() { return fisheye ? 1.0 : pow(-ray_through(own_pixel()).z, 1.3); }

// A star lies wholly in its cell of a lattice that a sphere cuts.
vec3 stars_of(vec3 ray, float cells, float faintest) {
  vec3 cell = floor(ray * cells);
  vec3 star = cell + 0.15 + 0.7 * three_at(cell);
  float width = min(max(0.55 * foreshortening() / focal_length, 2e-4), 0.07 / cells);
  float light = faintest * pow(noise(seed_of(cell) + 3u) + 0.002, -0.8);
  vec3 offset = (ray - normalize(star)) / width;
  float peak = min(light * 0.55 * foreshortening() / (focal_length * width), 6.0) * exp(-0.5 * dot(offset, offset));
  return abs(length(star) - cells) < 0.12
             ? peak * mix(blackbody(3200.0 / (1.0 - 0.8 * noise(seed_of(cell) + 4u))), vec3(1.0), 0.3)
             : vec3(0.0);
}
