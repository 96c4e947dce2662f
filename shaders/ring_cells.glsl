// A world's rings are the bodies near its equator's plane, out to ring_reach.
uniform mat4 to_ring;  // from the eye's space, to the world's radii

// From 0 to 1: its azimuth, its radius, and whether it belongs.
vec3 place_in_ring(vec3 seen) {
  vec3 point = (to_ring * vec4(seen, 1.0)).xyz;
  float radius = (length(point.xy) - 1.0) / (ring_reach - 1.0);
  return vec3(fract(atan(point.y, point.x) / (2.0 * pi)), radius,
              radius > 0.0 && radius < 1.0 && abs(point.z) < 0.05 ? 1.0 : 0.0);
}
