// The dual tree walk, as every device makes it. Its arithmetic is in sim/physics/walk_rules.inl.
//
// The walk goes down the tree levels. A sink cell inherits its parent's local expansion and the sources that the parent
// left undecided. It takes those it can by M2L, opens those larger than itself, and leaves the rest to its children.
// What a leaf cannot so take is summed pair by pair, or, where that is a crowd far smaller than the leaf, walked by
// each body alone.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

STRUCT(Local) {
  float terms[kLocalTerms];
  float allowed_error;  // of the acceleration, for one interaction
}
ALIGNED(16);

STRUCT(WalkSettings) {
  float softening2;
  float floor2;
  float tolerance;      // one interaction's estimated error, as a share of the sink's acceleration
  float widest_angle2;  // of the sum of the radii over the distance; the series diverges at 1
  float scale;          // from the tree's units to the field's, for an acceleration
  float depth_scale;
  float clump_share;  // of the allowed error, for a clump that is taken whole
  uint own_softs;     // whether each body has its own softening; a constant in each kernel
  uint is_far;        // such a constant too: whether only the far part of a changeover is wanted
  float changeover;
  float per_changeover;
  uint is_periodic;  // and a third. The rest is for a periodic box.
  float box;
  float per_box;

  float least_error;  // that is allowed, as the mesh's acceleration is there anyway
  Cut cut;
};

FUNCTION WalkSettings fixed_as(WalkSettings settings, uint own_softs, uint is_periodic, uint is_far) {
  settings.own_softs = own_softs;
  settings.is_far = is_far;

  settings.is_periodic = is_periodic;
  return settings;
}

// To the nearest image. Leaves are small enough that no other is within the cutoff.
FUNCTION void offset_to_source(float* offset, Cell sink, Cell source, WalkSettings settings) {
  offset_between(offset, sink, source);
  if (!settings.is_periodic) return;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) offset[axis] -= settings.box * rint(offset[axis] * settings.per_box);
}

// Of the half_square() of own softenings: the middle of their span, and how far they lie from it. One array holds those
// of the cells and then of the bodies. Where it is not used, all are zero.
STRUCT(Soft) {
  float middle;
  float range;
};

FUNCTION Soft soft_of(GLOBAL const Soft* softs, uint index, WalkSettings settings) {
  const Soft none = {0, 0};
  return settings.own_softs ? softs[index] : none;
}

FUNCTION uint first_body_soft(const TreeView* tree) { return tree->root + 2; }

FUNCTION float softening2_of(float sink, float source, WalkSettings settings) {
  return settings.own_softs ? sink + source : settings.softening2;
}

STRUCT(Sink) {
  Cell cell;
  float allowed_error;
  uint first_body;
  uint end_body;
  Soft soft;
};

// An active body among so few that each walks the whole tree alone.
STRUCT(SingleWalk) {
  uint leaf;
  uint body;
  float allowed_error;
};

FUNCTION Sink sink_for_cell(const TreeView* tree, uint cell, float allowed_error, Soft soft) {
  const Sink sink = {tree->cells[cell], allowed_error, tree->first_body[cell], tree->first_body[cell + 1], soft};
  return sink;
}

FUNCTION Sink sink_for_body(const TreeView* tree, uint leaf, uint body, float allowed_error, Soft soft) {
  const Sink sink = {cell_of_body(tree, leaf, body), allowed_error, body, body + 1, soft};
  return sink;
}

FUNCTION bool shares_bodies(const Sink* sink, uint first_body, uint end_body) {
  return (first_body < sink->end_body) & (end_body > sink->first_body);
}

// A sink's acceleration is estimated before its walk, from its far field so far and the monopoles of what is undecided.
// Using no earlier step's forces keeps a force pass a function of the positions alone.
FUNCTION void add_source_to_guess(float* guess, const Sink* sink, const float* offset, float radius, float mass,
                                  const uint* bodies, Soft soft, WalkSettings settings) {
  // A sun that outweighs its cell does not feel its own mass, and deserves accurate forces all the same.
  const float felt = shares_bodies(sink, bodies[0], bodies[1]) ? larger(0, mass - sink->cell.rest.w) : mass;
  const float t = larger(0, 1 - length2_of(offset) * (settings.cut.per_cutoff * settings.cut.per_cutoff));
  add_to_guess(guess, offset, settings.is_periodic ? felt * t * t : felt, sink->cell.centre.w + radius,
               softening2_of(sink->soft.middle, soft.middle, settings), settings.floor2);
}

FUNCTION Local inherited_by(Cell cell, Cell parent, const Local* parents, const float* guess, WalkSettings settings) {
  float offset[3];
  offset_between(offset, parent, cell);
  Local own;
  shift_local(own.terms, kLocalTerms, parents->terms, 1.0F, offset);
  own.allowed_error = allowed_error_of(guess, own.terms, settings.tolerance);
  if (settings.is_periodic) own.allowed_error += settings.least_error;
  return own;
}

// Of a source with these bodies. It has no branches, so that it runs in lanes.
FUNCTION int judge(int kind, const Sink* sink, float distance2, float radius, float mass, const uint* bodies,
                   bool openable, Soft soft, WalkSettings settings) {
  const float own_radius = sink->cell.centre.w;
  const float softened2 = distance2 + softening2_of(sink->soft.middle, soft.middle, settings);
  const bool accurate = expansion_suffices(own_radius, sink->allowed_error, radius, mass, softened2, settings.tolerance,
                                           settings.widest_angle2);
  const bool alike = (settings.own_softs == 0) | softenings_agree(sink->soft.range + soft.range, sink->allowed_error,
                                                                  mass, softened2, settings.tolerance);
  const bool is_short = (settings.is_periodic == 0) | ((own_radius + radius) * settings.cut.per_cutoff < 1.5F);
  const bool is_lost = (settings.is_periodic != 0) & is_cut_off(quick_root(distance2) - own_radius - radius, mass,
                                                                sink->allowed_error, settings.cut.per_cutoff);
  const float clear = own_radius + radius + settings.changeover;
  const bool is_whole = (settings.is_far == 0) | (softened2 - (sink->soft.range + soft.range) > clear * clear);
  // Within the softening even cells that overlap will do, but no body may feel its own potential.
  const bool apply_m2l = accurate & alike & is_short & is_whole & !shares_bodies(sink, bodies[0], bodies[1]);
  const bool is_crowd = (kind == kLeafSink) & may_be_crowd(own_radius, radius) &
                        (bodies[1] - bodies[0] > (settings.is_periodic ? 8U : 1U) * kLeafBodies);
  return verdict_for(kind, own_radius, radius, is_lost ? 0 : mass, apply_m2l, openable, is_crowd);
}

// The first four terms of an expansion are a potential and an acceleration.
FUNCTION Quad field_from(const float* terms, WalkSettings settings) {
  return quad(settings.scale * terms[1], settings.scale * terms[2], settings.scale * terms[3],
              settings.depth_scale * terms[0]);
}

END_SHARED
