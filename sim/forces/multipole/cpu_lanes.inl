// Brings scattered cells and bodies into SIMD lanes. Included once for each Highway target, after lanes.inl.

using Tag = hn::ScalableTag<float>;
using V = hn::Vec<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());
using CellList = std::vector<unsigned>;

constexpr std::size_t whole_vectors(std::size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }
HWY_INLINE V all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE float sum_of(V lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }

/// Records of `Fours` times four floats, gathered from anywhere, and dealt out so that each lane has one record.
template <std::size_t Fours>
class Transposer {
 public:
  HWY_INLINE void put(std::size_t lane, const void* record) {
    for (std::size_t four = 0; four < Fours; ++four) {
      std::memcpy(&values_[4 * (four * kLanes + lane)], static_cast<const char*>(record) + 16 * four, 16);
    }
  }

  HWY_INLINE void deal(V* fields) const {
    UNROLL
    for (std::size_t k = 0; k < 4 * Fours; k += 4) {
      hn::LoadInterleaved4(Tag(), &values_[k * kLanes], fields[k], fields[k + 1], fields[k + 2], fields[k + 3]);
    }
  }

 private:
  std::array<float, 4 * Fours * kLanes> values_;
};

/// A cell in each lane, as a sink sees it.
struct CellLanes {
  HWY_INLINE CellLanes(const Transposer<2>& cells, const Cell& sink) {
    V fields[8];
    cells.deal(fields);
    to_sink[0] = (all(sink.centre.x) - fields[0]) + (all(sink.rest.x) - fields[4]);
    to_sink[1] = (all(sink.centre.y) - fields[1]) + (all(sink.rest.y) - fields[5]);
    to_sink[2] = (all(sink.centre.z) - fields[2]) + (all(sink.rest.z) - fields[6]);
    radius = fields[3];
    mass = fields[7];
  }

  V to_sink[3];
  V radius;
  V mass;
};

/// The bodies of a sink's near leaves, as offsets from its centre, with an array for each of x, y, z and mass.
class NearBodies {
 public:
  /// Returns how many there are.
  std::size_t gather(const TreeView& tree, const Sink& sink, const CellList& leaves) {
    for (std::vector<float>& column : columns_) {
      column.resize(std::max(column.size(), leaves.size() * kLeafBodies + kLanes));
    }
    const std::array<float*, 4> columns{columns_[0].data(), columns_[1].data(), columns_[2].data(), columns_[3].data()};
    std::size_t count = 0;
    own_start_.reset();
    for (const unsigned leaf : leaves) {
      if (tree.first_body[leaf] == sink.first_body) own_start_ = count;
      float offset[3];
      offset_between(offset, sink.cell, tree.cells[leaf]);
      const Quad* points = tree.points + tree.first_body[leaf];
      const unsigned size = bodies_in(&tree, leaf);
      // Whole vectors overrun the leaf, and the next leaf overwrites the excess.
      for (unsigned i = 0; i < size; i += kLanes) {
        V values[4];
        hn::LoadInterleaved4(Tag(), &points[i].x, values[0], values[1], values[2], values[3]);
        for (int axis = 0; axis < 3; ++axis)
          hn::StoreU(values[axis] + all(offset[axis]), Tag(), columns[axis] + count + i);
        hn::StoreU(values[3], Tag(), columns[3] + count + i);
      }
      count += size;
    }
    for (float* column : columns) hn::StoreU(all(0), Tag(), column + count);
    return count_ = count;
  }

  /// Unless `Refine` is set, 1/r is the processor's 12-bit estimate, whose error is lost in the far field's.
  template <bool Refine>
  void add_pulls(const Quad target, float softening2, float* acceleration) const {
    V pull[3] = {all(0), all(0), all(0)};
#pragma GCC unroll 2
    for (std::size_t i = 0; i < count_; i += kLanes) {
      const V dx = load(0, i) - all(target.x);
      const V dy = load(1, i) - all(target.y);
      const V dz = load(2, i) - all(target.z);
      const V distance2 = softened_distance2(dx, dy, dz, all(softening2));
      const V inverse = Refine ? inverse_sqrt(distance2) : estimate_inverse_sqrt(distance2);
      add_scaled(pull, (load(3, i) * inverse) * (inverse * inverse), dx, dy, dz);
    }
    for (int axis = 0; axis < 3; ++axis) acceleration[axis] += sum_of(pull[axis]);
  }

  /// For the sink's body number `own`.
  [[nodiscard]] float sum_depths(const Quad target, unsigned own, const WalkSettings& settings) {
    float none = 0;
    float& own_mass = own_start_ ? columns_[3][*own_start_ + own] : none;
    const float mass = std::exchange(own_mass, 0.0F);
    V depth = all(0);
    for (std::size_t i = 0; i < count_; i += kLanes) {
      depth = depth + well_depth(load(0, i) - all(target.x), load(1, i) - all(target.y), load(2, i) - all(target.z),
                                 load(3, i), all(settings.softening2), all(settings.floor2));
    }
    own_mass = mass;
    return sum_of(depth);
  }

 private:
  [[nodiscard]] HWY_INLINE V load(std::size_t column, std::size_t i) const {
    return hn::LoadU(Tag(), &columns_[column][i]);
  }

  std::array<std::vector<float>, 4> columns_;
  std::size_t count_ = 0;
  std::optional<std::size_t> own_start_;
};
