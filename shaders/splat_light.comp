// Sums each body's light. The brightest also show as stars.
uniform int colouring;  // as Colouring
uniform bool has_painted_dust;
uniform float evenness;
uniform float immersion;  // in a disc, whose volume takes over the glow and the dust
layout(binding = 3) uniform sampler2D optical_depths;

const int by_tint = 0, by_origin = 1, by_speed = 2, by_line_of_sight = 4;

// Painted dust reddens what lies behind it, and young stars shine where it is gathered.
vec3 dust_effect(Sight sight, uint style) {
  vec3 column = column_at(sight.point);  // optical depth, depth code, clumping
  float behind = smoothstep(-0.08, 0.025, 16.0 * (depth_code(sight.depth) - column.g));
  return exp(-column.r * behind * vec3(0.72, 1.0, 1.3)) * (is_young(style) ? column.b : 1.0);
}

vec3 light_through_disc(Sight sight) {
  vec4 depths = textureLod(optical_depths, 0.5 * sight.point / centre, 0.0);
  const vec4 starts = vec4(0.0, 0.01, 0.04, 0.16);
  vec4 passed = clamp((sight.depth - starts) / vec4(0.01, 3.0 * starts.yzw), vec4(0.0), vec4(1.0, 1.0, 1.0, 3.0));
  return exp(-dot(passed, depths - vec4(0.0, depths.xyz)) * extinction);
}

// An amount and a place on the ramp, which the last pass turns into a colour.
vec3 measure(uint body, Sight sight) {
  if (colouring != by_speed && colouring != by_line_of_sight) return vec3(1.0, 0.0, 0.0);
  vec3 velocity = vector_at(count + body);
  float receding = dot(mat3(view) * velocity, sight.direction) / length(view[0].xyz);
  return vec3(1.0, clamp(colouring == by_speed ? length(velocity) : 0.5 + 0.5 * receding, 0.0, 1.0), 0.0);
}

// `gain` is for a star's light, as the sight's stretch is for the glow's.
void shine(uint body, uint style, vec2 traits, Sight sight, float gain) {
  if (!is_in_picture(sight)) return;
  float bodies = is_immersed && immersion >= 1.0 ? 0.0 : stands_for(body, sight.depth);
  float nearness = focus * focus / (sight.depth * sight.depth);
  float sparkle = sparkle_of(style) * nearness;
  vec4 colour = vec4(measure(body, sight), 1.0);
  if (colouring <= by_origin)
    colour = texelFetch(palette, ivec2(colouring == by_tint ? tint_of(style) : origin_of(style), colouring), 0);
  if (is_close_up && hole.w > 0.0 && colouring == by_tint && (is_grain(style) || is_gas(traits)))
    colour.rgb = glow_near_hole(body, place_seen(sight_of(body)), colour.rgb);
  if (colouring == by_tint && is_new_star(traits)) {
    colour = colour_at_age(traits.y);
    // Stars are born in clusters, a few of them great, which dissolve.
    float richness = pow(noise(body + 77u) + 0.004, -0.9) / 4.2;
    float light = colour.a * weight_of(style) * share_per_weight * nearness;
    float clustered = 0.6 / (1.0 + traits.y / 80.0);
    sparkle = min(clustered * richness * light, 3e-4 * nearness);
    colour.a *= 1.0 - clustered;
    float ionising = smoothstep(0.0, 1.0, traits.y) * (1.0 - smoothstep(3.0, 9.0, traits.y));
    if (is_immersed) ionising *= 1.0 - immersion;
    if (has_gas_dust && ionising > 0.0 && richness > 1.0)
      draw_nebula(sight, ionising * min(3.5 * min(richness, 14.0) * light, 2e-3 * nearness), 0.8 * pow(richness, 0.2),
                  noise(body));
  }
  bool is_point = is_grain(style) && colouring <= by_origin;
  bool is_star = is_point || (sparkle > faintest_star && colouring <= by_origin);
  if (bodies == 0.0 && !is_star) return;

  vec3 veil = vec3(1.0);
  vec3 clear = colour.rgb;
  if (has_painted_dust) colour.rgb *= dust_effect(sight, style);
  if (has_gas_dust) {
    vec3 column = column_at(sight.point);
    veil = veil_of(column.r);
    colour.rgb *= light_through(column, sight.depth - (is_new_star(traits) ? cleared_depth : 0.0));
  }
  if (is_immersed) colour.a *= 1.0 - immersion;
  if (bodies > 0.0 && !is_point)
    deposit(body, sight, colour.rgb / veil * (colour.a * weight_of(style) * bodies), evenness * bodies);
  if (!is_star) return;
  if (is_immersed) colour.rgb = mix(colour.rgb, clear * light_through_disc(sight), immersion);
  float prominence = is_point ? max(2.0, sparkle / faintest_star / 16.0) : sparkle / faintest_star;
  draw_star(sight.point, colour.rgb * (gain * sparkle * star_counts_per_sparkle * smoothstep(1.0, 2.0, prominence)),
            prominence, noise(place_of(body)));
}

void visit(uint body, uint style) {
  vec2 traits = traits_of(body);
  if (has_gas_dust && is_gas(traits)) return;
  Sight sight = sight_of(body);
  if (is_box && sight.depth > 0.0) sight = sight_from(spread_in_void(body, position_of(body)));
  if (!is_close_up) {
    shine(body, style, traits, sight, 1.0);
    return;
  }
  if (!(sight.depth > 0.0)) return;
  float share = past_worlds(sight, is_grain(style));
  float side = 1.0;
  do {
    Sight image = hole.w > 0.0 ? image_of(sight, place_seen(sight), side) : sight;
    float gain = share * (hole.w > 0.0 ? image.stretch : 1.0);
    image.stretch *= share;
    if (gain > 1e-3) shine(body, style, traits, image, gain);
    side -= 2.0;
  } while (hole.w > 0.0 && side > -2.0);
}
