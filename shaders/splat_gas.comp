// Sums the gas along each line of sight, each body as wide as its kernel: with its depths, or with its temperature.
// Hot gas then counts for more, as in its own light; by mass alone the cold would hide it.
uniform bool for_dust;

void visit(uint body, uint style) {
  vec2 traits = traits_of(body);
  if (!is_gas(traits)) return;
  Sight sight = sight_of(body);
  float bodies = stands_for(body, sight.depth);
  if (!is_in_picture(sight) || bodies == 0.0) return;
  float code = gas_depth_code(sight.depth - focus);
  float warmth = clamp(1.0 + log2(traits.y + 1e-9) / log2(1e4), 0.0, 1.0);
  float level = 1.2 * max(0.0, log2(0.3 * traits.x * length(view[0].xyz) * focal_length / sight.depth));
  float nearness = min(1.0, 256.0 * sight.depth * sight.depth / (focus * focus));  // or the sums could overflow
  const float evenness = 5.0;  // pressure spaces bodies, so they are less noisy than so many stars
  deposit_at(level, body, sight,
             nearness * bodies * weight_of(style) *
                 (for_dust ? vec3(1.0, code, code * code) : exp2(6.0 * (warmth - 1.0)) * vec3(1.0, warmth, 0.0)),
             evenness * bodies);
}
