// Smooth random fields in space.

uint seed_of(vec3 cell) {
  uvec3 whole = uvec3(ivec3(cell) + 32768);
  return whole.x * 73856093u ^ whole.y * 19349663u ^ whole.z * 83492791u;
}

vec3 three_at(vec3 cell) {
  uint seed = seed_of(cell);
  return vec3(noise(seed), noise(seed + 1u), noise(seed + 2u));
}

// From -1 to 1.
float ripple(vec3 point) {
  vec3 cell = floor(point);
  vec3 share = smoothstep(0.0, 1.0, point - cell);
  uvec3 low = uvec3(ivec3(cell) + 32768) * uvec3(73856093u, 19349663u, 83492791u);
  uvec3 high = low + uvec3(73856093u, 19349663u, 83492791u);
  uvec4 square = uvec4(low.x ^ low.y, high.x ^ low.y, low.x ^ high.y, high.x ^ high.y);
  uvec4 below = (square ^ low.z) * 747796405u;
  uvec4 above = (square ^ high.z) * 747796405u;
  vec4 corners =
      mix(vec4((below ^ below >> 15u) * 277803737u >> 8u), vec4((above ^ above >> 15u) * 277803737u >> 8u), share.z);
  vec2 edges = mix(corners.xz, corners.yw, share.x);
  return mix(edges.x, edges.y, share.y) / 8388608.0 - 1.0;
}

// Octaves fade out as they near `blur`, so that nothing shimmers or pops.
float fractal(vec3 point, float blur, int octaves) {
  const mat3 turn = 2.1 * mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);
  float sum = 0.0;
  for (float size = 0.6; octaves > 0 && blur < 0.7; --octaves, size *= 0.6, blur *= 2.1) {
    sum += size * (1.0 - smoothstep(0.3, 0.7, blur)) * ripple(point);
    point = turn * point + 7.3;
  }
  return sum;
}
