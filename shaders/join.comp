// One or two finished pictures into an area of another, as Joiner describes.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D first;
layout(binding = 1) uniform sampler2D second;
layout(binding = 0) writeonly uniform image2D target;

uniform int way;
uniform ivec2 corner;
uniform ivec2 size;
uniform float face_angle;

vec4 on_face(sampler2D face, vec2 aside, float angle) {
  return textureLod(face, 0.5 + aside * (angle / face_angle / max(length(aside), 1e-9)), 0.0);
}

vec4 on_sphere(vec2 place) {
  vec2 angles = (place - 0.5) * vec2(2.0 * pi, pi);
  vec2 aside = vec2(cos(angles.y) * sin(angles.x), sin(angles.y));
  float from_front = atan(length(aside), cos(angles.y) * cos(angles.x));
  return mix(on_face(first, aside, from_front), on_face(second, aside * vec2(-1.0, 1.0), pi - from_front),
             smoothstep(radians(80.0), radians(100.0), from_front));
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, size))) return;
  vec4 colour = way == 2 ? on_sphere((vec2(pixel) + 0.5) / vec2(size)) : texelFetch(first, pixel, 0);
  if (way == 1) {
    // The left eye gets grey, or it would miss all that is blue.
    vec4 right = texelFetch(second, pixel, 0);
    colour = vec4(luminance(colour.rgb), right.gb, max(colour.a, right.a));
  }
  imageStore(target, corner + pixel, colour);
}
