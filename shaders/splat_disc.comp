// Sums the bodies face on. The first map has their light's colour. The second has its luminance, and that times the
// height above the plane and the depth below it, each in quarters. The third has those three for the dust.
uniform mat4 to_disc;
uniform int map;
uniform bool has_gas_dust;

void visit(uint body, uint style) {
  vec2 traits = traits_of(body);
  bool is_dusty_gas = has_gas_dust && is_gas(traits);
  if (is_grain(style) || (map < 2 ? is_dusty_gas : has_gas_dust ? !is_dusty_gas : !is_dust(style))) return;
  vec3 place = (to_disc * (view * vec4(position_of(body), 1.0))).xyz;
  Sight sight = Sight(vec3(0.0), centre + focal_length * place.xy, focus, 1.0 - smoothstep(0.25, 0.5, abs(place.z)));
  float bodies = stands_for(body, sight.depth);
  if (!is_in_picture(sight) || bodies == 0.0 || !(sight.stretch > 0.0)) return;
  vec4 colour = is_new_star(traits) ? colour_at_age(traits.y) : texelFetch(palette, ivec2(tint_of(style), 0), 0);
  vec3 light = colour.rgb * colour.a;
  vec3 heights = vec3(1.0, max(4.0 * place.z, 0.0), max(-4.0 * place.z, 0.0));
  const float evenness = 0.25;  // seen edge on, any noise would be large blots
  deposit(body, sight,
          bodies * weight_of(style) *
              (map == 0   ? light
               : map == 1 ? luminance(light) * heights
                          : heights),
          evenness * bodies);
}
