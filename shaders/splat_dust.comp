// Sums the dust along each line of sight, and its depth.

void visit(uint body, uint style) {
  if (!is_dust(style)) return;
  Sight sight = sight_of(body);
  if (!is_in_picture(sight)) return;
  float bodies = stands_for(body, sight.depth);
  if (bodies > 0.0) deposit(body, sight, bodies * weight_of(style) * vec3(1.0, depth_code(sight.depth), 0.0), bodies);
}
