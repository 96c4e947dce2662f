// The multipole solver's downward pass and near field, on a tree that the host has built. An item works alone on one
// sink, so nothing depends on the width of a warp. sim/fmm describes the tree and the walk.

typedef struct {
  float4 centre;  // w is the radius
  float4 rest;    // w is the mass
} Cell;

typedef struct {
  float terms[kLocalTerms];
  float allowed_error;
} Local;

// Stretches of the pool: the sources that a cell defers and, for a leaf, its near leaves after those.
typedef struct {
  uint first;
  uint deferred;
  uint near;
} Lists;

typedef struct {
  global const Cell* cells;
  global const float* moments;
  global const uint* first_body;
  global const uint* first_child;
  float4 settings;  // the squared softening and its floor, the tolerance, the widest squared angle
  uint first_openable;
} Tree;

#define TREE_PARAMETERS                                                                 \
  global const Cell *cells, global const float *moments, global const uint *first_body, \
      global const uint *first_child, float4 settings, uint first_openable
#define TREE_ARGUMENTS \
  { cells, moments, first_body, first_child, settings, first_openable }

typedef struct {
  Cell cell;
  float allowed_error;
  uint first_body;
  uint end_body;
  int kind;
} Sink;

PHYSICS_RULE float3 offset_between(Cell from, Cell to) {
  return (to.centre.xyz - from.centre.xyz) + (to.rest.xyz - from.rest.xyz);
}

PHYSICS_RULE bool shares_bodies(const Tree* tree, const Sink* sink, uint source) {
  return tree->first_body[source] < sink->end_body && tree->first_body[source + 1] > sink->first_body;
}

PHYSICS_RULE int judge(const Tree* tree, const Sink* sink, uint source) {
  const Cell cell = tree->cells[source];
  const float3 offset = offset_between(sink->cell, cell);
  const float distance2 = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
  const float radius = sink->cell.centre.w;
  const bool absorb = expansion_suffices(radius, sink->allowed_error, cell.centre.w, cell.rest.w,
                                         distance2 + tree->settings.x, tree->settings.z, tree->settings.w) &&
                      !(spheres_touch(radius + cell.centre.w, distance2) && shares_bodies(tree, sink, source));
  const bool is_crowd = sink->kind == kLeafSink && may_be_crowd(radius, cell.centre.w) &&
                        tree->first_body[source + 1] - tree->first_body[source] > kLeafBodies;
  return verdict_for(sink->kind, radius, cell.centre.w, cell.rest.w, absorb, source >= tree->first_openable, is_crowd);
}

// Goes through a list, and depth first through the children of what is opened.
typedef struct {
  global const uint* list;
  uint left;
  int depth;
} Walk;

// Returns false at the end. The verdict is never kOpen. `stack` holds a range of children for each open cell.
PHYSICS_RULE bool next_source(const Tree* tree, const Sink* sink, Walk* walk, uint2* stack, uint* source,
                              int* verdict) {
  while (walk->depth > 0 || walk->left > 0) {
    if (walk->depth > 0) {
      *source = stack[walk->depth - 1].x++;
      if (*source + 1 == stack[walk->depth - 1].y) --walk->depth;
    } else {
      *source = *walk->list++;
      --walk->left;
    }
    *verdict = judge(tree, sink, *source);
    if (*verdict != kOpen) return true;
    stack[walk->depth++] = (uint2)(tree->first_child[*source], tree->first_child[*source + 1]);
  }
  return false;
}

PHYSICS_RULE void absorb(const Tree* tree, const Sink* sink, uint source, float* terms, int count) {
  const Cell cell = tree->cells[source];
  const float3 offset = offset_between(cell, sink->cell);
  const float components[3] = {offset.x, offset.y, offset.z};
  float multipole[kMultipoleTerms];
  multipole[0] = cell.rest.w;
  PHYSICS_UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; ++k) {
    multipole[k] = tree->moments[(size_t)source * (kMultipoleTerms - kFirstQuadrupole) + k - kFirstQuadrupole];
  }
  add_multipole_to_local(terms, count, multipole, components, tree->settings.x, tree->settings.y);
}

PHYSICS_RULE void shift_to(float* shifted, int count, global const Local* from, float3 offset) {
  const Local copy = *from;
  const float components[3] = {offset.x, offset.y, offset.z};
  shift_local(shifted, count, copy.terms, 1.0F, components);
}

// The cell from `low` up to `high` that holds a body.
PHYSICS_RULE uint cell_holding(global const uint* first_body, uint body, uint low, uint high) {
  while (high - low > 1) {
    const uint middle = low + (high - low) / 2;
    if (first_body[middle] <= body)
      low = middle;
    else
      high = middle;
  }
  return low;
}

// The root's parent is the sentinel after it, which defers the root and has no field.
kernel void start_walk(uint items, uint root, global Cell* cells, global Local* locals, global Lists* lists,
                       global uint* pool, global uint* used) {
  if (get_global_id(0) >= items) return;
  const Local none = {{0}, 0};
  const Lists root_alone = {0, 1, 0};
  cells[root + 1] = cells[root];
  locals[root + 1] = none;
  lists[root + 1] = root_alone;
  pool[0] = root;
  *used = 1;
}

// The first round counts the sink's lists, and the second fills them and absorbs. Lists that do not fit are dropped:
// the host sees that in `used`, enlarges the pool and repeats the walk.
kernel void walk_cells(uint count, uint first, int kind, uint first_parent, uint end_parent, TREE_PARAMETERS,
                       global Local* locals, global Lists* lists, global uint* pool, uint capacity, global uint* used) {
  if (get_global_id(0) >= count) return;
  const Tree tree = TREE_ARGUMENTS;
  const uint cell = first + get_global_id(0);
  const uint parent = cell_holding(first_body, first_body[cell], first_parent, end_parent);
  const Lists inherited = lists[parent];
  Sink sink = {cells[cell], 0, first_body[cell], first_body[cell + 1], kind};
  Local result;
  shift_to(result.terms, kLocalTerms, locals + parent, offset_between(cells[parent], sink.cell));

  float guess[4] = {0, 0, 0, 0};
  for (uint i = 0; i < inherited.deferred; ++i) {
    const uint source = pool[inherited.first + i];
    const Cell seen = cells[source];
    const float3 offset = offset_between(sink.cell, seen);
    const float components[3] = {offset.x, offset.y, offset.z};
    const float mass = shares_bodies(&tree, &sink, source) ? larger(0, seen.rest.w - sink.cell.rest.w) : seen.rest.w;
    add_to_guess(guess, components, mass, sink.cell.centre.w + seen.centre.w, settings.x, settings.y);
  }
  sink.allowed_error = result.allowed_error = allowed_error_of(guess, result.terms, settings.z);

  // One loop serves both rounds, so that no compiler can round their verdicts differently.
  Lists own = {0, 0, 0};
#pragma unroll 1
  for (int filling = 0; filling < 2; ++filling) {
    Walk walk = {pool + inherited.first, inherited.deferred, 0};
    uint2 stack[kMostPlanes];
    uint source;
    int verdict;
    uint deferred = 0;
    uint near = 0;
    while (next_source(&tree, &sink, &walk, stack, &source, &verdict)) {
      if (filling && verdict == kAbsorb) absorb(&tree, &sink, source, result.terms, kLocalTerms);
      if (verdict == kDefer && deferred++ < own.deferred) pool[own.first + deferred - 1] = source;
      if (verdict == kSumPairs && near++ < own.near) pool[own.first + own.deferred + near - 1] = source;
    }
    if (filling) break;
    own.first = atomic_add(used, deferred + near);
    if (own.first > capacity || deferred + near > capacity - own.first) break;
    own.deferred = deferred;
    own.near = near;
  }
  locals[cell] = result;
  lists[cell] = own;
}

// Returns how many there were.
PHYSICS_RULE uint sum_pairs(const Tree* tree, const Sink* sink, uint leaf, global const float4* points, bool pull,
                            float* field) {
  const float3 shift = offset_between(sink->cell, tree->cells[leaf]);
  float sums[4] = {0, 0, 0, 0};
  for (uint i = tree->first_body[leaf], end = tree->first_body[leaf + 1]; i < end; ++i) {
    const float4 source = points[i];
    const float3 d = source.xyz + shift;
    if (pull) {
      add_pull(sums + 1, d.x, d.y, d.z, i == sink->first_body ? 0 : source.w, tree->settings.x);
    } else {
      sums[0] += well_depth(d.x, d.y, d.z, i == sink->first_body ? 0 : source.w, tree->settings.x, tree->settings.y);
    }
  }
  for (int k = 0; k < 4; ++k) field[k] += sums[k];
  return tree->first_body[leaf + 1] - tree->first_body[leaf];
}

kernel void finish_bodies(uint count, uint first, TREE_PARAMETERS, global const Local* locals,
                          global const Lists* lists, global const uint* pool, global const float4* points,
                          global const uint* order, int pull, Wide unit, global Wide* result, global uint* work) {
  if (get_global_id(0) >= count) return;
  const Tree tree = TREE_ARGUMENTS;
  const uint body = first + get_global_id(0);
  const uint leaf = cell_holding(first_body, body, 0, first_openable - 1);
  const Lists own = lists[leaf];
  const float3 place = points[body].xyz;
  float field[4];
  shift_to(field, 4, locals + leaf, place);

  Sink sink = {cells[leaf], locals[leaf].allowed_error, body, body + 1, kBodySink};
  sink.cell.centre.w = 0;
  sink.cell.rest = (float4)(sink.cell.rest.xyz + place, 0);
  uint done = 0;
  for (uint i = 0; i < own.near; ++i) {
    done += sum_pairs(&tree, &sink, pool[own.first + own.deferred + i], points, pull, field);
  }

  // What the leaf deferred are crowds, which each body walks alone.
  Walk walk = {pool + own.first, own.deferred, 0};
  uint2 stack[kMostPlanes];
  uint source;
  int verdict;
  while (next_source(&tree, &sink, &walk, stack, &source, &verdict)) {
    if (verdict == kAbsorb) absorb(&tree, &sink, source, field, 4);
    done += verdict == kSumPairs ? sum_pairs(&tree, &sink, source, points, pull, field) : 1;
  }
  if (work != 0) work[body] = done;
  const float sums[3] = {pull ? field[1] : field[0], field[2], field[3]};
  store_result(result, order[body], pull, unit, sums);
}
