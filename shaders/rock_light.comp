// Lights the surface. Both targets are premultiplied by whether there is one.
layout(binding = 1) uniform sampler2D depths;
layout(binding = 0) writeonly uniform image2D lit;   // reflected light
layout(binding = 1) writeonly uniform image2D heat;  // thousands of kelvin, and the share of the glow that gets out

float depth_at(ivec2 texel) { return texelFetch(depths, clamp(texel, ivec2(0), used - 1), 0).r; }

vec3 place_at(ivec2 texel, float depth) {
  vec3 ray = ray_through(texel);
  return ray * (fisheye ? depth : depth / -ray.z);
}

// Along the surface, on the side that is not over an edge.
vec3 tangent(ivec2 texel, ivec2 way, float depth) {
  vec2 gaps = vec2(depth_at(texel + way) - depth, depth - depth_at(texel - way));
  float limit = 12.0 * depth / focal_length;
  float gap = abs(gaps.x - gaps.y) < 0.2 * limit ? 0.5 * (gaps.x + gaps.y)
              : abs(gaps.x) < abs(gaps.y)        ? gaps.x
                                                 : gaps.y;
  return place_at(texel + way, depth + clamp(gap, -limit, limit)) - place_at(texel, depth);
}

float grain_at(ivec2 texel) {
  int cell = cell_at(clamp(texel, ivec2(0), used - 1));
  return cells[cell + cell_weight] == 0u ? 0.0 : mean_in(cell, cell_grain) / 256.0 - 1.0;
}

void main() {
  ivec2 texel = own_pixel();
  float depth = depth_at(texel);
  if (depth == 0.0) {
    imageStore(lit, texel, vec4(0.0));
    imageStore(heat, texel, vec4(0.0));
    return;
  }
  int cell = filled_cell_at(texel);
  vec3 place = place_at(texel, depth);
  vec3 to_eye = -normalize(place);
  vec3 level = normalize(cross(tangent(texel, ivec2(1, 0), depth), tangent(texel, ivec2(0, 1), depth)));
  float on_face = cut == vec4(0.0) ? 0.0 : smoothstep(-1.4, -0.8, dot(cut, vec4(place, 1.0)) / spacing);
  level = normalize(mix(level, cut.xyz, on_face));
  vec3 colour =
      vec3(mean_in(cell, cell_colour), mean_in(cell, cell_colour + 1), mean_in(cell, cell_colour + 2)) / 1024.0;
  float facing = max(dot(level, to_eye), 0.0);
  float sunlight = sunlight_at(place + spacing * level);
  if (colouring != natural) {
    float shade = 0.18 + 0.3 * facing + 0.75 * sunlight * max(dot(level, to_sun.xyz), 0.0);
    imageStore(lit, texel, vec4(gain * colour * mix(shade, 1.0, on_face), 1.0));
    imageStore(heat, texel, vec4(0.0));
    return;
  }

  float kelvins = mean_in(cell, cell_kelvins);
  float grain = grain_at(texel);
  vec2 slope = vec2(grain_at(texel + ivec2(1, 0)) - grain_at(texel - ivec2(1, 0)),
                    grain_at(texel + ivec2(0, 1)) - grain_at(texel - ivec2(0, 1)));
  float molten = smoothstep(700.0, 1800.0, kelvins);
  vec3 normal = normalize(level - 0.05 * spacing * focal_length / depth * facing * (1.0 - on_face) * vec3(slope, 0.0));
  float height = max(dot(normal, to_sun.xyz), 0.0) * smoothstep(-0.05, 0.1, dot(level, to_sun.xyz));
  float diffuse = mix(height, 2.0 * height / (height + facing + 0.1), 0.3);
  colour *= (1.0 + 0.5 * grain) * (1.0 - 0.85 * molten);
  imageStore(lit, texel, vec4(gain * colour * (2.0 * diffuse * sunlight + 0.015), 1.0));
  imageStore(heat, texel,
             vec4(1e-3 * kelvins * (1.0 + 0.6 * grain * (1.0 - on_face)),
                  0.1 + 1.1 * facing * (0.6 + 0.4 * sunlight * height), 0.0, 0.0));
}
