// Which fluids search together. That spares walks and loads, but each sink then tests the others' candidates too.
#pragma once

#include "sim/modules/sph/paths.inl"

BEGIN_SHARED

// Of places or of velocities. For places, the high w is the greatest support and the low one as ClusterRuns::spacing.
STRUCT(Span3) {
  Quad low;
  Quad high;
};

FUNCTION Span3 no_span() {
  const Span3 span = {quad(1e30F, 1e30F, 1e30F, 1e30F), quad(-1e30F, -1e30F, -1e30F, 0)};
  return span;
}

FUNCTION Span3 span_about(Quad point, float x, float y, float z) {
  const Span3 span = {quad(point.x - x, point.y - y, point.z - z, point.w),
                      quad(point.x + x, point.y + y, point.z + z, point.w)};
  return span;
}

FUNCTION Span3 joined(Span3 a, Span3 b) {
  const Span3 span = {
      quad(smaller(a.low.x, b.low.x), smaller(a.low.y, b.low.y), smaller(a.low.z, b.low.z), smaller(a.low.w, b.low.w)),
      quad(larger(a.high.x, b.high.x), larger(a.high.y, b.high.y), larger(a.high.z, b.high.z),
           larger(a.high.w, b.high.w))};
  return span;
}

// Some fluids in a row, and the cheapest way to search for them.
STRUCT(Runs) {
  Span3 places;
  float cost;   // in kernels' worth of candidates
  uint starts;  // this and the next have a bit for each fluid
  uint crowded;
};

CONSTANT(kSearchCost, 12);  // beside that of its candidates

FUNCTION Runs no_runs() {
  const Runs runs = {no_span(), 0, 1, 0};
  return runs;
}

// Omega is high where far denser gas lies at the kernel's edge. Such a crowded fluid can have a thousand times the
// neighbours of others, so it searches alone.
FUNCTION Runs lone_run(Quad place, float omega) {
  Runs runs = {span_about(place, 0, 0, 0), kSearchCost + 1, 1, omega > 2 ? 1U : 0U};
  runs.places.low.w *= inverse_sqrt(larger(omega, 1));
  return runs;
}

// Of two halves. One search meets what lies within the greatest support of their box, which may be so wide at most.
FUNCTION Runs joined_runs(Runs a, Runs b, uint count, float widest) {
  const Span3 span = joined(a.places, b.places);
  const float per_spacing = quick_inverse(span.low.w);
  const float x = per_spacing * (span.high.x - span.low.x);
  const float y = per_spacing * (span.high.y - span.low.y);
  const float z = per_spacing * (span.high.z - span.low.z);
  const float h = per_spacing * span.high.w;
  const float met = h * (h * (h + 0.75F * (x + y + z)) + 0.48F * (x * y + y * z + z * x)) + 0.24F * x * y * z;
  const float cost = kSearchCost + met * (1 + 0.06F * (float)count);
  const bool pays = cost < a.cost + b.cost && (a.crowded | b.crowded) == 0 && count <= kMostSinks &&
                    greatest_difference(span.low, span.high) <= widest;
  const Runs runs = {span, pays ? cost : a.cost + b.cost, pays ? 1 : a.starts | b.starts << count / 2,
                     a.crowded | b.crowded << count / 2};
  return runs;
}

END_SHARED
