// From a pixel to its line of sight, which is the inverse of sight_of(). The eye of a pair is at the origin.
uniform vec2 centre;
uniform float focal_length;
uniform bool fisheye;
uniform float squint;  // of an eye, toward the focus

out vec4 result;  // linear light, premultiplied

vec3 ray_of_pixel() {
  vec2 offset = (gl_FragCoord.xy - centre) / focal_length;
  float angle = max(length(offset), 1e-9);
  return fisheye ? vec3(offset * (sin(angle) / angle), -cos(angle))
                 : normalize(vec3(offset.x - squint, offset.y, -1.0));
}

// Equirectangular, with longitude zero in the middle. `blur` is a pixel's size in radians.
vec3 on_map(sampler2D map, vec3 direction, float blur) {
  vec2 place = vec2(0.5 + atan(direction.y, direction.x) / (2.0 * pi), acos(clamp(direction.z, -1.0, 1.0)) / pi);
  return textureLod(map, place, log2(blur * float(textureSize(map, 0).y) / pi)).rgb;
}
