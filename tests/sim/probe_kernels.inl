// A force term with a column of its own, and a neighbour search, each as one file would add it.
#pragma once

#include "sim/tree/neighbours.inl"

#ifdef KERNEL_HOST
#include "sim/forces/term.hpp"
#endif

BEGIN_SHARED

KERNEL(pull_springs, GLOBAL const Body* bodies, GLOBAL const float* stiffness, FIELD_PARAMETERS, uint pull,
       Wide per_unit) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const Wide scale = wide_mul(per_unit, to_wide(-stiffness[row]));
  Wide values[4] = {0, 0, 0, 0};
  for (int axis = 0; axis < 3; ++axis) {
    values[axis] = wide_mul(scale, bodies[row].position[axis]);
    values[3] = wide_add(values[3], wide_mul(values[axis], wide_mul(to_wide(0.5F), bodies[row].position[axis])));
  }
  give_wide_field(field, row, pull != 0, values);
}

KERNEL(box_cells, TREE_PARAMETERS, float radius, GLOBAL Quad* reaching, GLOBAL Box* boxes) {
  TAKE_ITEM(cell);
  const TreeView tree = TREE_VIEW;
  const float half_side = 1.001F * tree.cells[cell].centre.w;
  const Box box = {quad(-half_side, -half_side, -half_side, radius), quad(half_side, half_side, half_side, 0)};
  boxes[cell] = box;
  for (uint body = first_body[cell]; cell < leaves && body < first_body[cell + 1]; ++body)
    reaching[body] = quad(points[body].x, points[body].y, points[body].z, radius);
}

CREW_KERNEL(count_neighbours, TREE_PARAMETERS, uint planes, GLOBAL Quad* reaching, GLOBAL Box* boxes,
            GLOBAL uint* counts) {
  FORM_TEAM(team, 1);
  SHARED Nearby nearby;
  SHARED Quad sinks[kSinks];
  const TreeView tree = TREE_VIEW;
  const Members members = {first_body, reaching, boxes, planes, 0};
  const uint leaf = CREW_INDEX;
  for (uint i = crew_lane(); i < bodies_in(&tree, leaf); i += kCrew) sinks[i] = reaching[first_body[leaf] + i];
  sync_crew();
  Search search = search_round(&tree, leaf, sinks, ~0U >> (kSinks - bodies_in(&tree, leaf)), false, &nearby);
  do {
    gather_nearby(team, &tree, &members, &search, &nearby);
    FOR_SEATS(k, search) {
      uint words[kHeldWords];
      Hits hits = find_hits(&search, &nearby, sinks[sink_at(&search, k)], words);
      while (is_seated(&search, k) && next_hit(&hits, &search, &nearby, words))
        add_atomically(counts + rows[first_body[leaf] + sink_at(&search, k)], 1);
    }
  } while (search.depth >= 0);
}

END_SHARED

#ifdef KERNEL_HOST
namespace virial::test {

inline constexpr Column<float> kStiffness{"stiffness"};

/// Ties each body to the origin.
class Springs final : public ForceTerm {
 public:
  explicit Springs(Store& store) : store_(store) { store.require(kStiffness); }

  void evaluate(const FieldRequest& request, bool adds) override {
    store_.context().run(kernels::pull_springs, store_.size(), store_[kPositionAndMass], store_[kStiffness],
                         field_arguments(store_, request.active, adds), request.pull(), 1 / request.unit());
  }

 private:
  Store& store_;
};

}  // namespace virial::test
#endif
