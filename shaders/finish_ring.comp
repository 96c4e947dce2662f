// From counts of bodies to optical depths. Tracers have no size, so the usual one is given a depth of 1.3.
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Counts { uint counts[]; };
layout(binding = 0) writeonly uniform image2D target;

uniform ivec2 cells;

shared vec2 sums[256];

// Where a cell differs from its whole ring by no more than chance, it takes the ring's mean.
void main() {
  vec2 sum = vec2(0.0);
  for (int row = int(gl_LocalInvocationID.x); row < cells.y; row += 256) {
    float radius = mix(1.0, ring_reach, (float(row) + 0.5) / float(cells.y));
    for (int column = 0; column < cells.x; ++column) {
      float count = float(counts[row * cells.x + column]) / 64.0;
      sum += count * vec2(count / radius, 1.0);
    }
  }
  sums[gl_LocalInvocationID.x] = sum;
  barrier();
  sum = vec2(1e-9);
  for (int other = 0; other < 256; ++other) sum += sums[other];

  for (int row = int(gl_LocalInvocationID.x); row < cells.y; row += 256) {
    float radius = mix(1.0, ring_reach, (float(row) + 0.5) / float(cells.y));
    float mean = 0.0;
    for (int column = 0; column < cells.x; ++column)
      mean += float(counts[row * cells.x + column]) / (64.0 * float(cells.x));
    for (int column = 0; column < cells.x; ++column) {
      float excess = float(counts[row * cells.x + column]) / 64.0 - mean;
      float count = mean + excess * excess * excess / (excess * excess + 4.0 * mean + 1e-3);
      imageStore(target, ivec2(column, row),
                 vec4(1.3 * count / radius * sum.y / sum.x, smoothstep(200.0, 800.0, sum.y), 0.0, 0.0));
    }
  }
}
