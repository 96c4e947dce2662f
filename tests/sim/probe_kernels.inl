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

KERNEL(count_neighbours, TREE_PARAMETERS, float radius, GLOBAL uint* counts) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  for (uint body = first_body[leaf]; body < first_body[leaf + 1]; ++body) {
    uint room[kSearchRoom];
    Search search = search_round(&tree, leaf, body, radius);
    uint count = 0;
    while (next_neighbour(&tree, &search, room)) ++count;
    counts[rows[body]] = count;
  }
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
