// A module with a force, a column and a setting, and a neighbour search, each as one file would add it.
#pragma once

#include "sim/tree/neighbours.inl"

#ifdef KERNEL_HOST
#include "sim/engine/module.hpp"
#endif

BEGIN_SHARED

KERNEL(add_springs, GLOBAL const Body* bodies, GLOBAL const float* stiffness, FIELD_PARAMETERS, uint acceleration,
       Float64 per_unit) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const Float64 scale = float64_mul(per_unit, to_float64(-stiffness[row]));
  Float64 values[4] = {0, 0, 0, 0};
  for (int axis = 0; axis < 3; ++axis) {
    values[axis] = float64_mul(scale, bodies[row].position[axis]);
    values[3] =
        float64_add(values[3], float64_mul(values[axis], float64_mul(to_float64(0.5F), bodies[row].position[axis])));
  }
  give_float64_field(field, row, acceleration != 0, values);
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

SUBGROUP_KERNEL(count_neighbours, TREE_PARAMETERS, uint tree_levels, GLOBAL Quad* reaching, GLOBAL Box* boxes,
                GLOBAL uint* counts) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  SHARED Quad sinks[kSinks];
  const TreeView tree = TREE_VIEW;
  const Members members = {first_body, reaching, boxes, tree_levels, 0};
  const uint leaf = SUBGROUP_INDEX;
  for (uint i = subgroup_lane(); i < bodies_in(&tree, leaf); i += kSubgroup) sinks[i] = reaching[first_body[leaf] + i];
  sync_subgroup();
  Search search = search_round(&tree, leaf, sinks, ~0U >> (kSinks - bodies_in(&tree, leaf)), false, &nearby);
  do {
    gather_nearby(warp, &tree, &members, &search, &nearby);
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

inline constexpr ModuleSetting<double> kTension{
    {.name = "tension", .help = "A factor on all springs", .range = {0, 100}, .usual = 1}};

/// Ties each body to the origin.
class SpringsTerm final : public ForceTerm {
 public:
  explicit SpringsTerm(Store& store) : store_(store) {}

  void evaluate(const FieldRequest& request, bool adds) override {
    store_.context().run(kernels::add_springs, store_.size(), store_[kPositionAndMass], store_[kStiffness],
                         field_arguments(store_, request.active, adds), request.is_acceleration(),
                         kTension.in(request.gravity) / request.unit());
  }

 private:
  Store& store_;
};

class Springs final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return kTension.in(physics.gravity) > 0; }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override { return {&kTension}; }
  [[nodiscard]] std::vector<ColumnDescription> columns() const override {
    return {conserved_column(kStiffness.name,
                             {.dataset = "Stiffness", .on_merger = OnMerger::mean_by_mass, .dimension = {0, -2, 0}})};
  }
  [[nodiscard]] std::unique_ptr<ForceTerm> make_term(Store& store, Tree& /*tree*/,
                                                     const ForceMethod& /*method*/) const override {
    return std::make_unique<SpringsTerm>(store);
  }
};

}  // namespace virial::test
#endif
