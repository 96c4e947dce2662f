// Maps of a galaxy like ours, as splat_disc.comp would make them. Sizes follow Bland-Hawthorn and Gerhard (2016), and
// the arms' places are invented. Here lengths are in kpc.
layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) writeonly uniform image2D light_map;
layout(binding = 1) writeonly uniform image2D height_map;
layout(binding = 2) writeonly uniform image2D dust_map;

const float kpc = 1.0 / 16.0;

// From 0 to 1, on a trailing spiral. The galaxy turns clockwise.
float on_arm(vec2 place, float arms, float lead, float narrowness) {
  float wander = 0.5 * fractal(vec3(0.3 * place, 2.0), 0.0, 3);
  return exp(narrowness *
             (cos(arms * (atan(place.y, place.x) - 4.0 * log(length(place) + 0.5) + wander / arms + lead)) - 1.0));
}

vec4 layer(float amount, float height) { return vec4(amount * vec3(1.0, vec2(2.0 * height * kpc)), 0.0); }

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  vec2 place = (2.0 * (vec2(texel) + 0.5) / vec2(imageSize(light_map)) - 1.0) * map_reach / kpc;
  float radius = length(place);
  vec2 in_bar = mat2(0.891, 0.454, -0.454, 0.891) * place;
  float beyond_bar = smoothstep(2.2, 4.2, radius);
  float edge = 1.0 - smoothstep(11.0, 22.0, radius);
  float bulge = 26.0 * exp(-length(in_bar / vec2(0.85, 0.5))) + 1.6 * exp(-pow(length(in_bar / vec2(3.8, 1.2)), 2.5));
  float old = 3.6 * edge * exp(-radius / 3.5) * mix(0.8, 0.8 + 0.7 * on_arm(place, 2.0, 0.1, 1.2), beyond_bar);
  float twist = 1.6 * log(radius + 0.5);
  vec2 sheared = mat2(cos(twist), -sin(twist), sin(twist), cos(twist)) * place;
  float patches = exp(1.3 * fractal(vec3(0.9 * sheared, 7.0), 0.0, 5));
  float arms = 0.5 * on_arm(place, 2.0, 0.1, 3.0) + 0.5 * on_arm(place, 4.0, 0.1, 1.4);
  float young = 1.3 * edge * beyond_bar * exp(-radius / 5.5) * (0.2 + arms * patches);
  float clusters = pow(noise(uint(texel.y * 1024 + texel.x)) + 0.002, -0.62) / 2.4;
  young *= clusters;
  float nebulae = 4.0 * young * smoothstep(0.6, 0.9, ripple(vec3(5.3 * sheared, 3.0)) * min(arms * patches, 1.2));
  vec3 light = bulge * vec3(1.3, 0.94, 0.58) +
               old * mix(vec3(1.22, 0.96, 0.68), vec3(0.9, 1.0, 1.2), smoothstep(3.0, 12.0, radius)) +
               young * vec3(0.55, 1.0, 2.0) + nebulae * vec3(1.0, 0.2, 0.4);
  float height = (bulge * (0.36 + 0.1 * radius) + old * 0.3 + young * 0.1) / (bulge + old + young + 1e-9);
  float lanes = exp(1.5 * fractal(vec3(1.3 * sheared, 11.0), 0.0, 4)) * (0.3 + 2.2 * on_arm(place, 4.0, 0.3, 3.5));
  float dust = 1.7 * edge * exp(-radius / 5.5) * smoothstep(0.3, 3.5, radius) * lanes;
  imageStore(light_map, texel, vec4(light, 0.0));
  imageStore(height_map, texel, layer(1.0, height));
  imageStore(dust_map, texel, layer(dust, 0.075 + 0.002 * radius));
}
