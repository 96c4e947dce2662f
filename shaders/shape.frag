// The canvas's shapes, with smooth edges and premultiplied alpha.
layout(binding = 0) uniform sampler2D lettering;

uniform bool grey;

in vec2 local;
flat in vec2 half_size;
flat in vec4 shape_colour;
flat in vec4 shape_form;

out vec4 result;

const int line = 0, text = 1, glow = 2, star = 3, planet = 4, ring = 5;  // as Canvas::Kind

void main() {
  int kind = int(shape_form.x);
  float radius = length(local) / half_size.y;
  float cover = clamp(half_size.y - (kind == line ? abs(local.y) : length(local)) + 0.5, 0.0, 1.0);
  vec3 colour = shape_colour.rgb;
  vec3 normal = vec3(local / half_size.y, sqrt(max(0.0, 1.0 - radius * radius)));
  if (kind == text) {
    cover = texture(lettering, 0.5 + 0.5 * local / half_size).r;
  } else if (kind == glow) {
    cover = max(0.0, 1.0 - radius) * max(0.0, 1.0 - radius) / (1.0 + 24.0 * radius * radius);
  } else if (kind == star) {
    colour = mix(colour, vec3(1.0), 0.9 * normal.z * normal.z);
  } else if (kind == planet) {
    vec3 to_light = normalize(vec3(shape_form.zw, 0.55));
    colour *= 0.22 + 0.88 * smoothstep(-0.15, 0.9, dot(normal, to_light));
  } else if (kind == ring) {
    cover *= clamp(length(local) - half_size.y + shape_form.z + 0.5, 0.0, 1.0);
  }
  result = vec4(grey ? vec3(luminance(colour)) : colour, 1.0) * (shape_colour.a * cover);
}
