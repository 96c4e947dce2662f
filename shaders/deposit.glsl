// Adds to a pyramid's integer sums, which do not depend on the order of the atomics. A cell holds three amounts and a
// number of bodies. The cells of all levels form one row, of which the buffer holds a stretch.
#if defined(GL_NV_shader_atomic_int64) && defined(GL_NV_gpu_shader5)
layout(std430, binding = 0) buffer Sums { uint64_t sums[]; };

// No sum overflows, so two can share an atomic.
void add_to_sums(uint cell, uvec4 counts) {
  if (counts.xy != uvec2(0u)) atomicAdd(sums[2u * cell], packUint2x32(counts.xy));
  if (counts.zw != uvec2(0u)) atomicAdd(sums[2u * cell + 1u], packUint2x32(counts.zw));
}
#else
layout(std430, binding = 0) buffer Sums { uint sums[]; };

void add_to_sums(uint cell, uvec4 counts) {
  for (uint channel = 0u; channel < 4u; ++channel) {
    if (counts[channel] != 0u) atomicAdd(sums[4u * cell + channel], counts[channel]);
  }
}
#endif

uniform uint first_cell;
uniform uint cell_count;
uniform ivec2 padded;
uniform int levels;
uniform float focus;        // the depth at which a body has its own brightness
uniform float focus_level;  // where such a body goes
uniform float thinning_depth;
uniform float counts_per_amount;

const float counts_per_body = 16.0;

uint first_cell_of(int level) {
  uint fourfold = 4u * uint(padded.x * padded.y);  // so that the shift is exact for the plane after the last level too
  return (fourfold - (fourfold >> uint(2 * level))) / 3u;
}

void add_to_cell(uint plane, ivec2 size, ivec2 texel, uvec4 counts) {
  uint cell = plane + uint(texel.y * size.x + texel.x) - first_cell;
  if (all(lessThan(uvec2(texel), uvec2(size))) && cell < cell_count) add_to_sums(cell, counts);
}

// Shares between four texels, so that a moving body does not shimmer. The rounding is unbiased.
void add_to_level(int level, vec2 point, vec4 counts, float rounding) {
  counts.rgb *= exp2(-2.0 * max(0.0, float(level) - focus_level));
  point = point / float(1 << level) - 0.5;
  for (int corner = 0; corner < 4; ++corner) {
    ivec2 texel = ivec2(floor(point)) + ivec2(corner & 1, corner >> 1);
    vec2 overlap = 1.0 - abs(vec2(texel) - point);
    add_to_cell(first_cell_of(level), padded >> level, texel, uvec4(counts * (overlap.x * overlap.y) + rounding));
  }
}

// Nearer bodies are wider, so they go to coarser levels.
float level_at(float depth) { return max(0.0, focus_level + log2(focus / depth)); }

bool is_in_picture(Sight sight) {
  float margin = exp2(min(level_at(sight.depth), float(levels)) + 1.0);
  return sight.depth > 0.0 && all(greaterThan(sight.point, vec2(-margin))) &&
         all(lessThan(sight.point, vec2(padded) + margin));
}

// From so far that hundreds of bodies share a pixel, a fixed few stand for the rest, or their atomics would queue up.
// Returns how many this one stands for. They fade in and out with the distance.
float stands_for(uint body, float depth) {
  float kept = thinning_depth * thinning_depth / (depth * depth);
  if (kept >= 2.0) return 1.0;
  kept = max(kept, 256.0 / float(max(count, whole_count)));
  if (kept >= 2.0) return 1.0;
  float mean = kept <= 1.0 ? 0.75 * kept : 1.0 - (1.0 - 0.5 * kept) * (1.0 - 0.5 * kept) / kept;
  return clamp(2.0 - 2.0 * noise(~place_of(body)) / kept, 0.0, 1.0) / mean;
}

void deposit_at(float level, uint body, Sight sight, vec3 amounts, float bodies) {
  float top = float(levels - 1);
  float gain = focus * focus / (sight.depth * sight.depth) * sight.stretch * exp2(-4.0 * max(0.0, level - top));
  vec4 counts = vec4(amounts * (counts_per_amount * gain), counts_per_body * bodies);
  level = min(level, top);
  float coarser = smoothstep(0.5, 1.0, fract(level));
  float rounding = noise(place_of(body));
  int step = 0;
  do {
    add_to_level(int(level) + step, sight.point, (step == 0 ? 1.0 - coarser : coarser) * counts, rounding);
  } while (++step < (coarser > 0.0 ? 2 : 1));
}

void deposit(uint body, Sight sight, vec3 amounts, float bodies) {
  deposit_at(level_at(sight.depth), body, sight, amounts, bodies);
}

// From 0 to 1, so that a pyramid can average it.
float depth_code(float depth) { return clamp(0.5 + (depth - focus) / 16.0, 0.0, 1.0); }
