// A quad round each of the canvas's shapes.
layout(location = 0) in vec4 ends;
layout(location = 1) in vec4 colour;
layout(location = 2) in vec4 form;  // kind, half width, and where a sphere's light comes from

uniform vec2 size;

out vec2 local;  // pixels from the middle, along and across
flat out vec2 half_size;
flat out vec4 shape_colour;
flat out vec4 shape_form;

void main() {
  vec2 along = ends.zw - ends.xy;
  float extent = length(along);
  along = extent > 0.0 ? along / extent : vec2(1.0, 0.0);
  // Lines end square and exactly, so that the pieces of a curve neither overlap nor part.
  half_size = vec2(extent > 0.0 ? 0.5 * extent : form.y, form.y);
  local = (half_size + vec2(extent > 0.0 ? 0.0 : 1.0, 1.0)) * vec2(2 * (gl_VertexID & 1) - 1, (gl_VertexID & 2) - 1);
  vec2 point = 0.5 * (ends.xy + ends.zw) + local.x * along + local.y * vec2(-along.y, along.x);
  gl_Position = vec4((2.0 * point / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
  shape_colour = colour;
  shape_form = form;
}
