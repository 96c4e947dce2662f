// Brings scattered cells and bodies into SIMD lanes. Included once for each Highway target, after lanes.inl.

using Tag = hn::ScalableTag<float>;
using V = hn::Vec<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());
using CellTag = hn::RebindToUnsigned<Tag>;
using CellSpan = std::span<const unsigned>;

constexpr std::size_t whole_vectors(std::size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }
HWY_INLINE V all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE float sum_of(V lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }

/// Unlike a vector, it writes nothing to make room.
class CellList {
 public:
  [[nodiscard]] CellSpan cells() const { return {cells_.data(), size_}; }
  void clear() { size_ = 0; }

  /// Adds those of up to 64 cells that have this verdict. The verdicts are padded to whole vectors.
  HWY_INLINE void add_judged(const unsigned* cells, const unsigned* verdicts, std::size_t count, unsigned verdict) {
    // Highway's CompressStore would do, but with some compilers it copies its table at each call.
    const CellTag tag;
    std::uint64_t chosen = 0;
    for (std::size_t i = 0; i < count; i += kLanes) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, verdicts + i), hn::Set(tag, verdict)), bits.data());
      chosen |= (bits[0] | std::uint64_t{bits[1]} << 8U) << i;
    }
    unsigned* end = room_for(count);
    if (count < 64) chosen &= (std::uint64_t{1} << count) - 1;
    for (; chosen != 0; chosen &= chosen - 1) *end++ = cells[std::countr_zero(chosen)];
    size_ = end - cells_.data();
  }

  HWY_INLINE void add_range(unsigned first, unsigned count) {
    const CellTag tag;
    unsigned* end = room_for(count);
    for (unsigned i = 0; i < count; i += kLanes) hn::StoreU(hn::Iota(tag, 0) + hn::Set(tag, first + i), tag, end + i);
    size_ += count;
  }

 private:
  HWY_INLINE unsigned* room_for(std::size_t count) {
    if (cells_.size() < size_ + count + kLanes) cells_.resize(2 * (size_ + count + kLanes));
    return cells_.data() + size_;
  }

  std::vector<unsigned> cells_;
  std::size_t size_ = 0;
};

/// Moves the chosen lanes to the front. As in CellList, Highway's Compress is slow where it needs a table.
class Packing {
 public:
  explicit HWY_INLINE Packing(hn::Mask<Tag> chosen) : chosen_(chosen) {}

  [[nodiscard]] HWY_INLINE std::size_t count() const { return hn::CountTrue(Tag(), chosen_); }
  HWY_INLINE V operator()(V values) const {
#if HWY_TARGET == HWY_AVX2
    static constexpr auto kPlaces = [] {
      std::array<std::array<std::int32_t, 8>, 256> places{};
      for (unsigned set = 0; set < 256; ++set) {
        for (unsigned left = set, k = 0; left != 0; left &= left - 1) places[set][k++] = std::countr_zero(left);
      }
      return places;
    }();
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Tag(), chosen_, bits.data());
    return hn::TableLookupLanes(values, hn::SetTableIndices(Tag(), kPlaces[bits[0]].data()));
#else
    return hn::Compress(values, chosen_);
#endif
  }

 private:
  hn::Mask<Tag> chosen_;
};

/// A record for each lane.
using Records = std::array<const Quad*, kLanes>;

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void load_fields(V* fields, const Records& records, int quad) {
  hn::LoadInterleaved4(Tag(), &records[0][quad].x, fields[0], fields[1], fields[2], fields[3]);
}

#else

/// A quad of every fourth record.
template <class Part>
HWY_INLINE hn::Vec<Part> load_quads(const Quad* const* records, int quad) {
  if constexpr (hn::MaxLanes(Part()) == 4) {
    return hn::LoadU(Part(), &records[0][quad].x);
  } else {
    using Half = hn::Half<Part>;
    return hn::Combine(Part(), load_quads<Half>(records + hn::MaxLanes(Half()), quad), load_quads<Half>(records, quad));
  }
}

/// The four fields of one quad of each record.
HWY_INLINE void load_fields(V* fields, const Records& records, int quad) {
  UNROLL
  for (int k = 0; k < 4; ++k) fields[k] = load_quads<Tag>(&records[k], quad);
  UNROLL
  for (int round = 0; round < 2; ++round) {
    const V rows[4] = {fields[0], fields[1], fields[2], fields[3]};
    fields[0] = hn::InterleaveLower(Tag(), rows[0], rows[2]);
    fields[1] = hn::InterleaveUpper(Tag(), rows[0], rows[2]);
    fields[2] = hn::InterleaveLower(Tag(), rows[1], rows[3]);
    fields[3] = hn::InterleaveUpper(Tag(), rows[1], rows[3]);
  }
}

#endif

/// A cell in each lane, as a sink sees it, in a periodic box or with a `box` of zero.
struct CellLanes {
  HWY_INLINE CellLanes(const Records& cells, const Cell& sink, float box) {
    V fields[8];
    load_fields(fields, cells, 0);
    load_fields(fields + 4, cells, 1);
    to_sink[0] = (all(sink.centre.x) - fields[0]) + (all(sink.rest.x) - fields[4]);
    to_sink[1] = (all(sink.centre.y) - fields[1]) + (all(sink.rest.y) - fields[5]);
    to_sink[2] = (all(sink.centre.z) - fields[2]) + (all(sink.rest.z) - fields[6]);
    for (int axis = 0; box > 0 && axis < 3; ++axis)
      to_sink[axis] = hn::NegMulAdd(all(box), hn::Round(times(to_sink[axis], 1 / box)), to_sink[axis]);
    radius = fields[3];
    mass = fields[7];
  }

  V to_sink[3];
  V radius;
  V mass;
};

/// The first few of some sources, as a sink sees them, in arrays that plain loops go through in lanes. The last one is
/// repeated to fill a vector.
struct SourceBatch {
  static constexpr std::size_t kMost = 64;

  HWY_INLINE SourceBatch(const TreeView& tree, const Soft* softs, const Cell& sink, CellSpan sources,
                         const WalkSettings& settings)
      : count(std::min(kMost, sources.size())) {
    for (std::size_t first = 0; first < count; first += kLanes) {
      Records records;
      UNROLL
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::size_t source = sources[std::min(first + lane, count - 1)];
        records[lane] = &tree.cells[source].centre;
        cell[first + lane] = source;
        std::memcpy(bodies[first + lane], tree.first_body + source, sizeof(bodies[0]));
      }
      const CellLanes seen(records, sink, settings.box);
      for (int axis = 0; axis < 3; ++axis) hn::StoreU(seen.to_sink[axis], Tag(), &to_sink[axis][first]);
      hn::StoreU(seen.radius, Tag(), &radius[first]);
      hn::StoreU(seen.mass, Tag(), &mass[first]);
    }
    for (std::size_t i = 0; softs != nullptr && i < whole_vectors(count); ++i) {
      soft_middle[i] = softs[cell[i]].middle;
      soft_range[i] = softs[cell[i]].range;
    }
  }

  [[nodiscard]] HWY_INLINE Soft soft(std::size_t i, bool own) const {
    return own ? Soft{soft_middle[i], soft_range[i]} : Soft{};
  }

  std::size_t count;
  unsigned cell[kMost];
  unsigned bodies[kMost][2];
  float to_sink[3][kMost];
  float radius[kMost];
  float mass[kMost];
  float soft_middle[kMost];
  float soft_range[kMost];
};

enum class Law : std::uint8_t { whole, cut, far_part };

/// The bodies of a sink's near leaves, as offsets from its centre, with an array for each of x, y, z, mass and
/// own softening.
class NearBodies {
 public:
  [[nodiscard]] std::size_t size() const { return count_; }

  void gather(const TreeView& tree, const Soft* softs, const Sink& sink, CellSpan leaves,
              const WalkSettings& settings) {
    make_room(leaves.size() * kLeafBodies);
    const std::array<float*, 4> columns{columns_[0].data(), columns_[1].data(), columns_[2].data(), columns_[3].data()};
    std::size_t count = 0;
    own_start_.reset();
    for (const unsigned leaf : leaves) {
      if (tree.first_body[leaf] == sink.first_body) own_start_ = count;
      float offset[3];
      offset_to_source(offset, sink.cell, tree.cells[leaf], settings);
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
      for (unsigned i = 0; softs != nullptr && i < size; i += kLanes) {
        V middle;
        V range;
        hn::LoadInterleaved2(Tag(), &softs[first_body_soft(&tree) + tree.first_body[leaf] + i].middle, middle, range);
        hn::StoreU(middle, Tag(), &columns_[4][count + i]);
      }
      count += size;
    }
    end_at(count);
  }

  /// Takes those of `all_near` that are within the cutoff of the targets' box.
  void sift(const NearBodies& all_near, std::span<const Quad> targets, bool has_own, float per_cutoff) {
    make_room(all_near.count_);
    V low[3];
    V high[3];
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = high[axis] = all((&targets[0].x)[axis]);
      for (const Quad& target : targets) {
        low[axis] = hn::Min(low[axis], all((&target.x)[axis]));
        high[axis] = hn::Max(high[axis], all((&target.x)[axis]));
      }
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < all_near.count_; i += kLanes) {
      V gap[3];
      for (int axis = 0; axis < 3; ++axis) {
        const V place = all_near.load(axis, i);
        gap[axis] = place - hn::Min(hn::Max(place, low[axis]), high[axis]);
      }
      const Packing packing(
          hn::And(hn::Lt(dot3(gap, gap), all(1 / (per_cutoff * per_cutoff))), hn::Gt(all_near.load(3, i), all(0))));
      for (int k = 0; k < 4; ++k) hn::StoreU(packing(all_near.load(k, i)), Tag(), &columns_[k][count]);
      if (has_own) hn::StoreU(packing(all_near.load(4, i)), Tag(), &columns_[4][count]);
      count += packing.count();
    }
    end_at(count);
  }

  /// Unless `Refine` is set, 1/r is the processor's 12-bit estimate, whose error is lost in the far field's. With
  /// `Own`, `softening2` is only the target's part.
  template <bool Refine, bool Own, Law Force = Law::whole>
  void add_accelerations(const Quad target, float softening2, float* acceleration,
                         const WalkSettings* settings = nullptr) const {
    V sums[3] = {all(0), all(0), all(0)};
#pragma GCC unroll 2
    for (std::size_t i = 0; i < count_; i += kLanes) {
      // This way round, a load is part of its subtraction.
      const V dx = all(target.x) - load(0, i);
      const V dy = all(target.y) - load(1, i);
      const V dz = all(target.z) - load(2, i);
      const V distance2 = softened_distance2(dx, dy, dz, Own ? all(softening2) + load(4, i) : all(softening2));
      const V inverse = Refine ? inverse_sqrt(distance2) : estimate_inverse_sqrt(distance2);
      V scale = (load(3, i) * inverse) * (inverse * inverse);
      if constexpr (Force == Law::cut)
        scale = load(3, i) * HWY_NAMESPACE::cut_inverse_cube(distance2, inverse, &settings->cut, all(1));
      if constexpr (Force == Law::far_part)
        scale = load(3, i) *
                far_inverse_cube(inverse * inverse * inverse, distance2, all(settings->per_changeover), all(1));
      add_scaled(sums, scale, dx, dy, dz);
    }
    for (int axis = 0; axis < 3; ++axis) acceleration[axis] -= sum_of(sums[axis]);
  }

  /// For the sink's body number `own`.
  [[nodiscard]] float sum_potentials(const Quad target, unsigned own, float softening2, const WalkSettings& settings) {
    float none = 0;
    float& own_mass = own_start_ ? columns_[3][*own_start_ + own] : none;
    const float mass = std::exchange(own_mass, 0.0F);
    V depth = all(0);
    for (std::size_t i = 0; i < count_; i += kLanes) {
      const V offset[3] = {load(0, i) - all(target.x), load(1, i) - all(target.y), load(2, i) - all(target.z)};
      const V soft = all(softening2) + (settings.own_softs != 0 ? load(4, i) : all(0));
      depth = depth + (settings.is_periodic != 0
                           ? load(3, i) * HWY_NAMESPACE::cut_inverse(dot3(offset, offset) + soft, all(settings.floor2),
                                                                     &settings.cut, all(1))
                       : settings.is_far != 0
                           ? load(3, i) * far_inverse(dot3(offset, offset) + soft, all(settings.per_changeover), all(1))
                           : potential_depth(offset[0], offset[1], offset[2], load(3, i), soft, all(settings.floor2)));
    }
    own_mass = mass;
    return sum_of(depth);
  }

 private:
  using Column = std::vector<float, tbb::cache_aligned_allocator<float>>;

  void make_room(std::size_t count) {
    for (Column& column : columns_) column.resize(std::max(column.size(), count + kLanes));
  }

  /// Massless bodies fill the last vector.
  HWY_INLINE void end_at(std::size_t count) {
    for (int k = 0; k < 5; ++k) hn::StoreU(all(k < 4 ? 0 : 1), Tag(), &columns_[k][count]);
    count_ = count;
  }

  [[nodiscard]] HWY_INLINE V load(std::size_t column, std::size_t i) const {
    return hn::Load(Tag(), &columns_[column][i]);
  }

  std::array<Column, 5> columns_;
  std::size_t count_ = 0;
  std::optional<std::size_t> own_start_;
};
