// Sums the weights of a sample of the bodies, which fall with their distance from the eye, and their first and second
// moments. Every other word is left free, for the sums of several processes.
layout(std430, binding = 0) buffer Moments { int moments[]; };

uniform float sampled;

void visit(uint body, uint style) {
  if (is_grain(style) || noise(place_of(body) + 5u) > sampled) return;
  vec3 seen = (view * vec4(position_of(body), 1.0)).xyz;
  float root = 1.0 / (1.0 + dot(seen, seen) / 0.16);
  float weight = 16384.0 * root * root * root;
  if (!(weight > 1.0)) return;
  atomicAdd(moments[0], int(round(weight)));
  for (int axis = 0; axis < 3; ++axis) {
    vec3 terms = round(weight * seen[axis] * vec3(1.0, seen[axis], seen[(axis + 1) % 3]));
    for (int k = 0; k < 3; ++k) atomicAdd(moments[2 * (1 + 3 * k + axis)], int(terms[k]));
  }
}
