// A box's bodies start on a lattice, whose rows would show wherever it has only been stretched. So they are counted on
// a grid, and where they are sparse each is drawn anywhere in the room that it stands for.
layout(std430, binding = 4) buffer Crowding { uint crowding[]; };

uniform int grid_side;  // a cell has about 8 bodies

const uint most_counted = 40u;

vec3 place_on_grid(vec3 position) { return float(grid_side) * fract(position / box.w); }

uint cell_of_grid(ivec3 place) {
  place = (place + grid_side) % grid_side;
  return uint(place.x + grid_side * (place.y + grid_side * place.z));
}

vec3 spread_in_void(uint body, vec3 position) {
  vec3 place = place_on_grid(position) - 0.5;
  float bodies = 0.0;
  for (int corner = 0; corner < 8; ++corner) {
    ivec3 cell = ivec3(floor(place)) + ivec3(corner & 1, corner >> 1 & 1, corner >> 2);
    vec3 overlap = 1.0 - abs(vec3(cell) - place);
    bodies += overlap.x * overlap.y * overlap.z * float(min(crowding[cell_of_grid(cell)], most_counted));
  }
  float room = box.w / float(grid_side) * pow(max(bodies, 1.0), -1.0 / 3.0) * (1.0 - smoothstep(9.0, 20.0, bodies));
  uint seed = 3u * place_of(body);
  return position + room * (vec3(noise(seed + 11u), noise(seed + 12u), noise(seed + 13u)) - 0.5);
}
