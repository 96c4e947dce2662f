// When the multipole solver may use a source's expansion, and what it does otherwise. Conditions are joined without
// branches, so that lanes stay together.

// By precedence: the greatest that applies wins.
enum { kSumPairs, kDefer, kOpen, kM2l, kIgnore };
enum { kBranchSink, kLeafSink, kBodySink };

FUNCTION int greater_of(int a, int b) { return a < b ? b : a; }

// Adds a source's monopole to a guess of a sink's acceleration: three components, then the sum of the magnitudes.
// `offset` is the source's centre minus the sink's, and `size` the sum of their radii.
FUNCTION void add_to_guess(float* guess, const float* offset, float mass, float size, float softening2, float floor2) {
  const float spread2 = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2] + 0.5F * size * size;
  const float inverse = inverse_sqrt(spread2 + softening2);
  const float acceleration = mass * inverse * inverse;
  guess[0] += acceleration * (inverse * offset[0]);
  guess[1] += acceleration * (inverse * offset[1]);
  guess[2] += acceleration * (inverse * offset[2]);
  guess[3] += acceleration * (inverse * spread2 * inverse_sqrt(spread2 + floor2));
}

// Accelerations may cancel at the centre, but not all over the cell: hence a share of their magnitudes.
FUNCTION float allowed_error_of(const float* guess, const float* local, float tolerance) {
  const float x = guess[0] + local[1];
  const float y = guess[1] + local[2];
  const float z = guess[2] + local[3];
  return tolerance * (square_root(x * x + y * y + z * z) + 0.03F * guess[3]);
}

// After Dehnen (2014), the error is taken as the first neglected term, M / r^2 (size / r)^4, so light sources may come
// much closer than heavy ones. `softened2` is the squared distance plus the squared softening.
FUNCTION bool expansion_suffices(float sink_radius, float allowed_error, float source_radius, float mass,
                                 float softened2, float tolerance, float widest_angle2) {
  const float inverse = inverse_sqrt(softened2);
  const float acceleration = mass * inverse * inverse;
  const float whole = (sink_radius + source_radius) * inverse;
  // A source's bodies count by their mean, but the error at a sink's rim counts in full.
  const float mixed = larger(sink_radius + 0.5F * source_radius, source_radius) * inverse;
  // The errors that many small sources make in one large sink add up. Each therefore answers for a sink's volume
  // at its own density, or for the sink's whole acceleration if that is less.
  const float sink2 = (sink_radius * inverse) * (sink_radius * inverse);
  const float sink4 = sink2 * sink2;
  const bool crowd_passes = (sink4 <= tolerance) | (acceleration * (sink_radius * sink_radius * sink_radius) * sink4 <=
                                                    allowed_error * (source_radius * source_radius * source_radius));
  return (whole * whole < widest_angle2) & (acceleration * (mixed * mixed) * (mixed * mixed) <= allowed_error) &
         crowd_passes;
}

// An expansion gives all pairs one softening, whose square is off by up to `range`. That changes an acceleration by 1.5
// range / r^2 of itself, and alike for many sources, so each gets only a small part of the allowed error.
FUNCTION bool softenings_agree(float range, float allowed_error, float mass, float softened2, float tolerance) {
  const float inverse = inverse_sqrt(softened2);
  const float share = 1.5F * range * inverse * inverse;
  return (share <= tolerance) | (mass * inverse * inverse * share <= 0.03F * allowed_error);
}

// For a few bodies within a radius of their centre of mass. Salmon and Warren (1994) bound the error by the
// acceleration at their rim times angle^2. Distant clumps are many, and each gets a small part of the allowed error. A
// close one is that close to few of the sink's bodies, and gets more.
FUNCTION bool monopole_suffices(float allowed_error, float radius, float mass, float softened2) {
  const float inverse = inverse_sqrt(softened2);
  const float clearance = softened2 * inverse - radius;
  const float angle = radius * inverse;
  const float allowed_mass = allowed_error * clearance * clearance;
  return (clearance > 0) & ((5.0F * mass * angle * angle <= allowed_mass) | (0.035F * mass <= allowed_mass * angle));
}

// For a mass that comes no nearer than `gap`. What the cut leaves of an acceleration is under (0.25 + t^2) t of it.
FUNCTION bool is_cut_off(float gap, float mass, float allowed_error, float per_cutoff) {
  const float t = 1 - gap * gap * (per_cutoff * per_cutoff);
  return (gap > 0) & (mass * (0.25F + t * t) * t <= allowed_error * gap * gap);
}

// A leaf leaves so small a source to its bodies, unless that holds few enough to be opened.
FUNCTION bool may_be_crowd(float sink_radius, float source_radius) { return source_radius < 0.6F * sink_radius; }

FUNCTION int verdict_for(int sink_kind, float sink_radius, float source_radius, float mass, bool apply_m2l,
                         bool openable, bool is_crowd) {
  const bool open = openable & !is_crowd & ((sink_kind != kBranchSink) | (source_radius > 1.1F * sink_radius));
  return greater_of(greater_of((int)((sink_kind == kBranchSink) | openable) * kDefer, (int)open * kOpen),
                    greater_of((int)apply_m2l * kM2l, (int)(mass == 0) * kIgnore));
}
