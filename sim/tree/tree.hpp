#pragma once

#include <optional>

#include "sim/core/field_request.hpp"
#include "sim/state/columns.hpp"
#include "sim/tree/cells.inl"
#include "sim/tree/order.hpp"

namespace virial {

/// The first cell of each tree level, and after the last tree level the number of cells.
struct TreeLevels {
  unsigned count = 0;
  std::array<unsigned, kernels::kMostTreeLevels + 1> first{};

  [[nodiscard]] unsigned size(unsigned tree_level) const { return first.at(tree_level + 1) - first.at(tree_level) - 1; }
  [[nodiscard]] unsigned cells() const { return first.at(count); }
  [[nodiscard]] unsigned root() const { return first.at(count - 1); }
};

/// For morton_key(), where the keys span 2^kSpanBits of the frame's lengths from its origin.
kernels::Vector grid_of(const ReferenceFrame& frame);

/// With several ranks, a cube of keys has the origin of the pass's frame this far along each side, which is a power of
/// two. The cells of all such cubes then line up, and no wall goes through a system's centre.
double share_before_origin(double side);

/// One tree over a store's bodies, for gravity and for neighbours. It depends on their positions and numbers, and not
/// on the order of their rows. keys.inl and cells.inl describe it.
class Tree {
 public:
  /// Takes no memory until it is built.
  explicit Tree(Store& store) : store_(store), context_(store.context()), order_(store) {}

  /// Does nothing if it is up to date. The host waits twice: for the bounds, and for the number of cells.
  void update(const FieldRequest& request);
  /// The same, unless few bodies are due. Then the cells keep their bodies, if it was built a few passes ago and since
  /// forget_shape(), and follow them. The result depends on where they were at that time too.
  void keep_up(const FieldRequest& request);
  /// Whether so few are due that each had best walk alone.
  [[nodiscard]] bool are_few(const FieldRequest& request) const {
    return request.active != nullptr && request.is_acceleration() && request.active_count > 0 &&
           request.active_count <= most_few();
  }
  /// A walk for one body costs what some sixty do in the dual walk, and a new tree costs a GPU many launches.
  [[nodiscard]] unsigned most_few() const { return store_.size() / 64 + (context_.device().is_gpu ? 2000 : 8); }
  void forget_shape() {
    follows_left_ = 0;
    has_followed_ = false;
  }
  /// Counts the times that bodies were given to cells.
  [[nodiscard]] std::uint64_t shapes() const { return shapes_; }
  /// Once the bodies have moved.
  void outdate() {
    current_ = has_followed_ = false;
    filed_from_.reset();
  }
  /// An origin, the bounds that need no report, where the others go, and FILING_PARAMETERS.
  using Filing =
      decltype(std::tuple_cat(std::tuple<kernels::Vector, kernels::Bounds, kernels::TreeSummary*>(), Order::Filing()));
  /// Lets the kernel that moves the bodies, after outdate(), also file them for that pass's update. Nothing if the last
  /// order is of no use.
  std::optional<Filing> start_filing(const FieldRequest& next);
  /// Takes the memory that depends on the count alone.
  void reserve();
  void release();

  struct Shape {
    ReferenceFrame frame;
    unsigned tree_levels = 0;
  };
  /// Joins other trees to this one, which is up to date, under a new root. Their bodies are the rows that the store has
  /// gained since, and for each `guest_starts` says how many tree levels start a cell there. None is larger than
  /// `widest`.
  void graft(std::vector<std::uint8_t> guest_starts, const Shape& widest, Profile* profile);

  /// Puts the store's rows in the tree's order, if it is up to date, so that neighbours in space are so in memory.
  void sort_store();

  /// For a kernel's TREE_PARAMETERS.
  using Arguments = std::tuple<unsigned*, kernels::Quad*, unsigned*, unsigned*, unsigned*, kernels::Cell*,
                               kernels::Moments*, unsigned, unsigned>;
  [[nodiscard]] Arguments arguments() const {
    return {arrays_.rows.data(),        arrays_.points.data(),  arrays_.first_body.data(),
            arrays_.first_child.data(), arrays_.parents.data(), arrays_.cells.data(),
            arrays_.moments.data(),     tree_levels_.size(0),   tree_levels_.root()};
  }
  static kernels::TreeView view_of(const Arguments& arguments) {
    return std::apply([](auto... members) { return kernels::TreeView{members...}; }, arguments);
  }
  [[nodiscard]] const TreeLevels& tree_levels() const { return tree_levels_; }
  [[nodiscard]] const ReferenceFrame& frame() const { return frame_; }

 private:
  struct Arrays {
    Array<kernels::TreeSummary> summary;

    Array<unsigned> rows;
    Array<kernels::Quad> points;  // holds the keys until the tree levels are cut
    Array<std::uint64_t> starts;  // a byte for each body: how many tree levels start a cell there
    Array<unsigned> ranks;
    Array<unsigned> first_body;
    Array<unsigned> first_child;
    Array<unsigned> parents;
    Array<kernels::Cell> cells;
    Array<kernels::Moments> moments;
    Array<kernels::Body> parted;
  };

  kernels::Bounds find_bounds(const Vec3& origin);
  void clear_summary();
  void find_frame(const FieldRequest& request);
  [[nodiscard]] kernels::Vector grid() const { return grid_of(frame_); }
  void part_classes();
  void limit_leaves(const Gravity& gravity);
  /// What the keys are of.
  [[nodiscard]] const kernels::Body* places() const;
  [[nodiscard]] Order::Job job() const;
  void sort_and_cut(const FieldRequest& request, bool are_filed);
  /// Returns false if the sort met too many ties.
  bool cut_tree_levels(bool has_fine);
  bool count_cells();
  void link_cells(Profile* profile);
  void summarise_cells(Profile* profile);
  [[nodiscard]] std::uint64_t* keys() const { return reinterpret_cast<std::uint64_t*>(arrays_.points.data()); }
  [[nodiscard]] std::uint8_t* starts() const { return reinterpret_cast<std::uint8_t*>(arrays_.starts.data()); }
  [[nodiscard]] unsigned chunks() const;

  Store& store_;
  Context& context_;
  Order order_;
  Arrays arrays_;
  std::array<Vec3, 2> inner_{};     // corners of a box a little within the last bounds
  std::optional<Vec3> filed_from_;  // the origin of the bounds that filing has left
  ReferenceFrame frame_;
  TreeLevels tree_levels_;
  bool current_ = false;
  bool has_followed_ = false;
  bool has_crowds_ = false;
  unsigned leaf_prefix_ = 0;
  int follows_left_ = 0;
  std::uint64_t shapes_ = 0;
  double softening_ = 0;  // the frame is at least as wide
};

}  // namespace virial
