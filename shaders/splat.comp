// Adds each body's light to the four pixels round it. Integer sums do not depend on the order of the atomics.
layout(local_size_x = 256) in;

layout(std430, binding = 0) buffer Sums { uint sums[]; };
layout(std430, binding = 1) readonly buffer Positions { float positions[]; };
layout(std430, binding = 2) readonly buffer Lights { uint lights[]; };

uniform uint count;
uniform mat4 view;
uniform ivec2 size;
uniform ivec2 padded;
uniform float focal_length;  // pixels
uniform float focus;         // the depth at which a body has its own brightness
uniform float most_boost;
uniform float counts_per_light;

void splat(uint body) {
  vec4 light = unpackUnorm4x8(lights[body]);
  if (light.a == 0.0) return;
  vec3 seen = (view * vec4(positions[3u * body], positions[3u * body + 1u], positions[3u * body + 2u], 1.0)).xyz;
  float depth = -seen.z;
  vec2 point = seen.xy * (focal_length / depth) + 0.5 * vec2(size) - 0.5;
  if (!(depth > 0.0 && all(greaterThan(point, vec2(-1.0))) && all(lessThan(point, vec2(padded))))) return;

  vec3 counts = light.rgb * (light.a * counts_per_light * min(focus * focus / (depth * depth), most_boost));
  float rounding = noise(body);  // unbiased, though a body among millions has only a few counts
  for (int corner = 0; corner < 4; ++corner) {
    ivec2 pixel = ivec2(floor(point)) + ivec2(corner & 1, corner >> 1);
    if (any(lessThan(pixel, ivec2(0))) || any(greaterThanEqual(pixel, padded))) continue;
    vec2 overlap = 1.0 - abs(vec2(pixel) - point);
    uvec3 share = uvec3(counts * (overlap.x * overlap.y) + rounding);
    int first = 3 * (pixel.y * padded.x + pixel.x);
    for (int channel = 0; channel < 3; ++channel) atomicAdd(sums[first + channel], share[channel]);
  }
}

void main() {
  for (uint body = gl_GlobalInvocationID.x; body < count; body += gl_NumWorkGroups.x * gl_WorkGroupSize.x) splat(body);
}
