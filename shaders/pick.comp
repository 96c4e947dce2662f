// Finds the body nearest to a pixel in two runs: first the least distance, then the first body at it.
layout(std430, binding = 0) buffer Nearest {
  uint least_distance;
  uint nearest_body;
};

uniform vec2 pointer;
uniform float reach;
uniform bool second_run;

void visit(uint body, uint style) {
  Sight sight = sight_of(body);
  float gap = distance(sight.point, pointer);
  if (!(sight.depth > 0.0 && gap <= reach)) return;
  // A body that shows as a bright star is more likely the one that was meant.
  uint rank = floatBitsToUint((gap + 0.5) / (1.0 + 1e5 * sparkle_of(style)));
  if (second_run && rank == least_distance) atomicMin(nearest_body, body);
  if (!second_run && rank < least_distance) atomicMin(least_distance, rank);
}
