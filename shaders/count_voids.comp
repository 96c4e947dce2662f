// Counts no further than matters, which spares a halo's atomics their queue.

void visit(uint body, uint style) {
  uint cell = cell_of_grid(ivec3(place_on_grid(position_of(body))));
  if (crowding[cell] < most_counted) atomicAdd(crowding[cell], 1u);
}
