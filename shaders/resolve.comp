// Turns the integer sums into brightness, and clears them for the next frame.
layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 0) buffer Sums { uint sums[]; };
layout(binding = 0, rgba16f) writeonly uniform image2D target;

uniform ivec2 padded;
uniform float brightness_per_count;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  int first = 3 * (pixel.y * padded.x + pixel.x);
  vec3 light = brightness_per_count * vec3(sums[first], sums[first + 1], sums[first + 2]);
  float peak = max(light.r, max(light.g, light.b));
  if (peak > 0.0) sums[first] = sums[first + 1] = sums[first + 2] = 0u;
  const float largest_half = 60000.0;
  imageStore(target, pixel, vec4(light * (largest_half / max(peak, largest_half)), 1.0));
}
