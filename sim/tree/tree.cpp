#include "sim/tree/tree.hpp"

#include "common/errors.hpp"
#include "sim/state/store_kernels.inl"
#include "sim/tree/moment_kernels.inl"
#include "sim/tree/order_kernels.inl"
#include "sim/tree/shape_kernels.inl"

namespace virial {
namespace {

using kernels::kAxisBits;
using kernels::TreeSummary;

static_assert(kernels::tree_level_capacity(kernels::kMostTreeLevels - 1) >= kMaxBodies);
constexpr unsigned kCellGrain = 128;
constexpr int kMostFollows = 32;  // cells swell as their bodies part

unsigned tree_levels_for(unsigned bodies) {
  unsigned tree_levels = 1;
  while (bodies > kernels::tree_level_capacity(tree_levels - 1)) ++tree_levels;
  return tree_levels;
}

unsigned chunks_for(unsigned bodies) { return divide_up(bodies + 1, kernels::kChunkBodies); }

/// Just beyond the offset that a bound of TreeSummary stands for.
double beyond_bound(unsigned rank) {
  if (rank >= 0xffe00000) return HUGE_VAL;
  const unsigned upper = (rank + 2) >> 31U != 0 ? (rank + 2) & ~0U >> 1U : ~(rank + 2);
  return std::bit_cast<double>(std::uint64_t{upper} << 32U);
}

}  // namespace

unsigned Tree::chunks() const { return chunks_for(store_.size()); }

void Tree::clear_summary() { context_.zero_words(arrays_.summary.data(), sizeof(TreeSummary) / sizeof(unsigned)); }

void Tree::reserve() {
  if (arrays_.rows.size() >= store_.size()) return;
  release();
  const unsigned count = store_.size() + (store_.ranks().are_several() ? store_.size() / 8 : 0);  // there it varies
  const std::size_t chunks = chunks_for(count);
  const unsigned tree_levels =
      store_.ranks().are_several() ? kernels::kMostTreeLevels : std::max(tree_levels_for(count), 2U);

  arrays_ = {.summary = {context_, 1},
             .rows = {context_, count},
             .points = {context_, count + kernels::kLeafBodies},  // kernels read whole vectors
             .starts = {context_, chunks * kernels::kChunkBodies / sizeof(std::uint64_t)},
             .ranks = {context_, tree_levels * chunks + 1}};
  constexpr std::size_t kWords = sizeof(kernels::Quad) / sizeof(unsigned);
  context_.zero_words(arrays_.points.data(), kWords * kernels::kLeafBodies, kWords * store_.size());
}

void Tree::release() {
  arrays_ = {};
  order_.release();
  outdate();
  forget_shape();
}

void Tree::update(const FieldRequest& request) {
  if (current_ && softening_ == request.gravity.softening) return;
  current_ = false;
  forget_shape();
  softening_ = request.gravity.softening;
  reserve();
  find_frame(request);
  if (store_[kSofteningClass] != nullptr) part_classes();
  limit_leaves(request.gravity);
  sort_and_cut(request, std::exchange(filed_from_, {}).has_value());
  throw_if_stopped(request.stop);
  link_cells(request.profile);
  summarise_cells(request.profile);
  current_ = true;
  follows_left_ = kMostFollows;
  ++shapes_;
}

void Tree::keep_up(const FieldRequest& request) {
  if (!are_few(request)) return update(request);
  if (has_followed_) return;
  if (current_ || follows_left_ == 0) return update(request);
  --follows_left_;
  summarise_cells(request.profile);
  has_followed_ = true;
}

std::optional<Tree::Filing> Tree::start_filing(const FieldRequest& next) {
  if (!order_.has_bins(grid()) || store_[kSofteningClass] != nullptr) return {};
  kernels::Bounds inner{};
  for (int axis = 0; axis < 3; ++axis) {
    inner.low[axis] = ~kernels::rank_of(inner_[0][axis] - next.frame.origin[axis]);
    inner.high[axis] = kernels::rank_of(inner_[1][axis] - next.frame.origin[axis]);
  }
  clear_summary();
  const Order::Filing filing = order_.start_filing(job());
  filed_from_ = next.frame.origin;
  return std::tuple_cat(std::tuple(to_kernel(next.frame.origin), inner, arrays_.summary.data()), filing);
}

kernels::Bounds Tree::find_bounds(const Vec3& origin) {
  if (filed_from_ == origin) {
    const kernels::Bounds bounds = context_.download(arrays_.summary.data()).bounds;
    if (std::ranges::min(bounds.low) > 0 && std::ranges::min(bounds.high) > 0) return bounds;
  }
  const unsigned count = store_.size();
  const unsigned sharers =
      context_.device().is_gpu ? std::min(divide_up(count, 16), 1024 * context_.units()) : divide_up(count, 4096);
  clear_summary();
  context_.run(kernels::find_bounds, {sharers, 1}, store_[kPositionAndMass], count, to_kernel(origin), arrays_.summary);
  return context_.download(arrays_.summary.data()).bounds;
}

void Tree::find_frame(const FieldRequest& request) {
  const ReferenceFrame& outer = request.frame;
  const kernels::Bounds bounds = find_bounds(outer.origin);
  frame_.mass = outer.mass;
  double side = std::max(request.gravity.softening, 0x1p-30 * outer.length);
  double reach = 0;
  Vec3 end;
  for (int axis = 0; axis < 3; ++axis) {
    reach = std::max(reach, beyond_bound(bounds.high[axis]));
    frame_.origin[axis] = std::nextafter(outer.origin[axis] - beyond_bound(bounds.low[axis]), -HUGE_VAL);
    end[axis] = std::nextafter(outer.origin[axis] + beyond_bound(bounds.high[axis]), HUGE_VAL);
    side = std::max(side, end[axis] - frame_.origin[axis]);
  }
  if (!is_finite(frame_.origin) || !is_finite(0x1p13 * side)) {
    throw Error("the bodies' positions are not finite any more; try a smaller step or more softening");
  }
  const double margin = 0x1p-30 * side;  // for the rounding of keys
  // The origin moves in notches, so that the keys of one pass mostly hold for the next. No wall is at a round number.
  const double notch = power_of_two_above(side / 128);
  inner_ = {frame_.origin + Vec3{notch, notch, notch} / 2, end - Vec3{notch, notch, notch} / 2};
  for (int axis = 0; axis < 3; ++axis) {
    const double low = frame_.origin[axis] - margin;
    frame_.origin[axis] = std::min(low, (std::floor(low / notch - 0.382) + 0.382) * notch);
    side = std::max(side, end[axis] - frame_.origin[axis]);
  }
  side = power_of_two_above(side + margin);
  if (store_.ranks().are_several()) {
    const Vec3 low = outer.origin - frame_.origin;
    side = std::max(side, power_of_two_above(3.001 * std::max({low.x, low.y, low.z, reach})));
    const double before = side * share_before_origin(side);
    frame_.origin = outer.origin - Vec3{before, before, before};
  }
  frame_.length = std::ldexp(side, -kernels::kSpanBits);
}

// In a periodic box two leaves and the cutoff must span less than half of it, or one image would not do for all pairs.
void Tree::limit_leaves(const Gravity& gravity) {
  constexpr double kWidest = 0.155;
  tree_levels_.count = std::max(tree_levels_for(store_.size()), gravity.is_periodic() ? 2U : 1U);
  leaf_prefix_ = 0;
  for (double side = std::ldexp(frame_.length, kernels::kSpanBits);
       gravity.is_periodic() && side > kWidest * gravity.box; side /= 2)
    leaf_prefix_ = std::max(leaf_prefix_, 1U) + 3;
}

double share_before_origin(double side) { return std::ilogb(side) % 2 == 0 ? 1.0 / 3 : 2.0 / 3; }

kernels::Vector grid_of(const ReferenceFrame& frame) {
  const double zero = std::ldexp(0x1.8p52 * frame.length, kernels::kSpanBits - 2 * kAxisBits);
  return to_kernel(Vec3{zero, zero, zero} - frame.origin);
}

void Tree::part_classes() {
  arrays_.parted.fit(context_, store_.size());
  context_.run(kernels::part_classes, store_.size(), store_[kPositionAndMass], store_[kSofteningClass],
               std::ldexp(frame_.length, kernels::kSpanBits), arrays_.parted);
  frame_.length *= 4;
}

const kernels::Body* Tree::places() const {
  return arrays_.parted.size() > 0 ? arrays_.parted.data() : store_[kPositionAndMass];
}

Order::Job Tree::job() const { return {places(), grid(), keys(), arrays_.rows.data(), arrays_.summary.data()}; }

void Tree::sort_and_cut(const FieldRequest& request, bool are_filed) {
  const auto cut = [&](bool has_fine) {
    context_.end_phase(request.profile, "sort");
    return cut_tree_levels(has_fine);
  };
  if (order_.has_bins(grid())) {
    order_.sort_by_bins(job(), are_filed);
    if (cut(false)) return order_.keep(job());
    order_.rest_bins();
    clear_summary();
  }
  order_.sort_quickly(job(), has_crowds_);
  if (cut(false)) return order_.keep(job());
  order_.sort_thoroughly(job(), request.stop);
  cut(true);
}

bool Tree::cut_tree_levels(bool has_fine) {
  context_.run(kernels::mark_cell_starts, chunks() * kernels::kChunkBodies, keys(), store_.size(), has_fine,
               tree_levels_.count, leaf_prefix_, starts());
  return count_cells();
}

bool Tree::count_cells() {
  context_.run(kernels::count_cells, {chunks(), kCellGrain}, arrays_.starts, tree_levels_.count, arrays_.ranks);
  context_.scan(arrays_.ranks.data(), tree_levels_.count * chunks() + 1);
  context_.run(kernels::report_tree_levels, tree_levels_.count + 1, arrays_.ranks, chunks(), arrays_.summary);
  const TreeSummary summary = context_.download(arrays_.summary.data());
  tree_levels_.first = std::to_array(summary.first_cell);
  has_crowds_ = has_crowds_ || summary.long_ties != 0;
  return summary.too_many_ties == 0;
}

void Tree::link_cells(Profile* profile) {
  for (Array<unsigned>* links : {&arrays_.first_body, &arrays_.first_child, &arrays_.parents})
    links->fit(context_, tree_levels_.cells());
  arrays_.cells.fit(context_, tree_levels_.cells());
  arrays_.moments.fit(context_, tree_levels_.cells());
  context_.run(kernels::link_cells, {chunks(), kCellGrain}, arrays_.starts, arrays_.ranks, arguments());
  context_.end_phase(profile, "tree");
}

void Tree::summarise_cells(Profile* profile) {
  const auto leaves = std::tuple_cat(std::tuple(store_[kPositionAndMass], to_kernel(frame_)), arguments());
  if (context_.device().kind == DeviceKind::cpu) {
    context_.run(kernels::summarise_leaves, {tree_levels_.size(0), kCellGrain}, leaves);
  } else {
    context_.run(kernels::summarise_leaves_in_warps,
                 divide_up(tree_levels_.size(0), kernels::kWarp / kernels::kLanesInLeaf), leaves);
  }
  for (unsigned tree_level = 1; tree_level < tree_levels_.count; ++tree_level) {
    context_.run(kernels::summarise_parents, {tree_levels_.size(tree_level), kCellGrain},
                 tree_levels_.first.at(tree_level), arguments());
  }
  context_.end_phase(profile, "multipoles");
}

void Tree::graft(std::vector<std::uint8_t> guest_starts, const Shape& widest, Profile* profile) {
  if (widest.tree_levels == kernels::kMostTreeLevels) throw Error("a rank holds too many bodies; use more ranks");
  const auto own = static_cast<unsigned>(store_.size() - guest_starts.size());
  if (arrays_.rows.size() < store_.size()) {
    const Arrays before = std::exchange(arrays_, {});
    reserve();
    context_.copy_bytes(arrays_.rows.data(), before.rows.data(), sizeof(unsigned) * own);
    context_.copy_bytes(starts(), before.starts.data(), own);
    context_.wait();
  }
  context_.run(kernels::number_rows, guest_starts.size(), own, arrays_.rows);
  frame_ = widest.frame;
  tree_levels_.count = widest.tree_levels + 1;
  guest_starts.push_back(tree_levels_.count);
  context_.upload(starts(), &guest_starts.back(), 1);
  guest_starts.resize(chunks() * kernels::kChunkBodies - own);
  context_.upload(starts(), guest_starts.data(), guest_starts.size(), own);
  count_cells();
  link_cells(profile);
  summarise_cells(profile);
  current_ = true;
  ++shapes_;
}

void Tree::sort_store() {
  forget_shape();
  if (!std::exchange(current_, false)) return;
  store_.reorder(arrays_.rows.data());
  order_.allow_bins();
}

}  // namespace virial
