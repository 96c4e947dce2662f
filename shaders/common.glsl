#version 430 core
// Precedes every shader.
#extension GL_NV_gpu_shader5 : enable
#extension GL_NV_shader_atomic_int64 : enable

const float pi = 3.14159265;

// In [0, 1), and the same for the same input: the PCG hash (Jarzynski and Olano 2020).
float noise(uint seed) {
  uint state = seed * 747796405u + 2891336453u;
  uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

// To the next texel of a rectangle, row by row; false after its last. Costly loops test at their ends, as llvmpipe runs
// the body once more after a test at the start has failed.
bool step_within(inout ivec2 texel, ivec2 low, ivec2 high) {
  texel = texel.x < high.x ? texel + ivec2(1, 0) : ivec2(low.x, texel.y + 1);
  return texel.y <= high.y;
}

float luminance(vec3 colour) { return dot(colour, vec3(0.2126, 0.7152, 0.0722)); }

vec4 sample_at(sampler2D source, vec2 point) { return textureLod(source, point / vec2(textureSize(source, 0)), 0.0); }

// The mean of four bilinear samples, `reach` texels off a point given in texels.
vec4 blurred(sampler2D source, vec2 point, float reach) {
  return 0.25 * (sample_at(source, point + vec2(reach, reach)) + sample_at(source, point + vec2(-reach, reach)) +
                 sample_at(source, point + vec2(reach, -reach)) + sample_at(source, point - vec2(reach, reach)));
}

// Keeps the hue of what is too bright for half floats.
vec4 within_half(vec4 texel) {
  const float largest = 60000.0;
  return vec4(texel.rgb * (largest / max(max(texel.r, texel.g), max(texel.b, largest))), min(texel.a, largest));
}
