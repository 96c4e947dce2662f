// From a pixel to its line of sight, which is the inverse of sight_of(). The eye of a pair is at the origin.
layout(local_size_x = 16, local_size_y = 8) in;

uniform ivec2 first_pixel;
uniform vec2 centre;
uniform float focal_length;
uniform bool fisheye;
uniform float squint;  // of an eye, toward the focus

ivec2 own_pixel() { return first_pixel + ivec2(gl_GlobalInvocationID.xy); }

vec3 ray_through(ivec2 pixel) {
  vec2 offset = (vec2(pixel) + 0.5 - centre) / focal_length;
  float angle = max(length(offset), 1e-9);
  return fisheye ? vec3(offset * (sin(angle) / angle), -cos(angle))
                 : normalize(vec3(offset.x - squint, offset.y, -1.0));
}

// Equirectangular, with longitude zero in the middle. `blur` is a pixel's size in radians.
vec3 on_map(sampler2D map, vec3 direction, float blur) {
  vec2 place = vec2(0.5 + atan(direction.y, direction.x) / (2.0 * pi), acos(clamp(direction.z, -1.0, 1.0)) / pi);
  return textureLod(map, place, log2(blur * float(textureSize(map, 0).y) / pi)).rgb;
}
