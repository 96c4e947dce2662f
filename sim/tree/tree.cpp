#include "sim/tree/tree.hpp"

#include "common/errors.hpp"
#include "sim/tree/moment_kernels.inl"
#include "sim/tree/shape_kernels.inl"

namespace virial {
namespace {

using kernels::kAxisBits;
using kernels::TreeSummary;

static_assert(kernels::plane_capacity(kernels::kMostPlanes - 1) >= kMaxBodies);
constexpr unsigned kCellGrain = 128;

unsigned planes_for(unsigned bodies) {
  unsigned planes = 1;
  while (bodies > kernels::plane_capacity(planes - 1)) ++planes;
  return planes;
}

/// Just beyond the offset that a bound of TreeSummary stands for.
double beyond_bound(unsigned rank) {
  if (rank >= 0xffe00000) return HUGE_VAL;
  const unsigned upper = (rank + 2) >> 31U != 0 ? (rank + 2) & ~0U >> 1U : ~(rank + 2);
  return std::bit_cast<double>(std::uint64_t{upper} << 32U);
}

}  // namespace

unsigned Tree::chunks() const { return divide_up(store_.size() + 1, kernels::kChunkBodies); }

void Tree::reserve() {
  const std::size_t count = store_.size();
  if (arrays_.rows.size() == 2 * count) return;
  release();
  planes_.count = planes_for(store_.size());
  arrays_ = {.summary = {context_, 1},
             .rows = {context_, 2 * count},
             .points = {context_, count + kernels::kLeafBodies},  // the CPU reads whole vectors
             .starts = {context_, chunks() * kernels::kChunkBodies / sizeof(std::uint64_t)},
             .ranks = {context_, planes_.count * chunks() + 1}};
}

void Tree::release() {
  arrays_ = {};
  current_ = false;
}

void Tree::update(const FieldRequest& request) {
  if (current_ && softening_ == request.gravity.softening) return;
  current_ = false;
  softening_ = request.gravity.softening;
  reserve();
  find_frame(request);
  sort_by_keys(kAxisBits, nullptr);
  context_.end_phase(request.profile, "sort");
  if (!cut_planes(false)) {
    throw_if_stopped(request.stop);
    sort_by_keys(2 * kAxisBits, store_.row_of_body());
    throw_if_stopped(request.stop);
    sort_by_keys(kAxisBits, arrays_.rows.data());
    make_keys(2 * kAxisBits, arrays_.rows.data(), store_.size());
    context_.end_phase(request.profile, "sort");
    cut_planes(true);
  }
  throw_if_stopped(request.stop);
  make_cells(request.profile);
  current_ = true;
}

void Tree::find_frame(const FieldRequest& request) {
  const ReferenceFrame& outer = request.frame;
  const unsigned count = store_.size();
  const unsigned sharers =
      context_.device().is_gpu ? std::min(divide_up(count, 16), 1024 * context_.units()) : divide_up(count, 4096);
  context_.zero_words(arrays_.summary.data(), sizeof(TreeSummary) / sizeof(unsigned));
  context_.run(kernels::find_bounds, {sharers, 1}, store_[kPositionAndMass], count, to_kernel(outer.origin),
               arrays_.summary);
  const TreeSummary bounds = context_.download(arrays_.summary.data());

  frame_.mass = outer.mass;
  double side = std::max(request.gravity.softening, 0x1p-30 * outer.length);
  for (int axis = 0; axis < 3; ++axis) {
    frame_.origin[axis] = std::nextafter(outer.origin[axis] - beyond_bound(bounds.low[axis]), -HUGE_VAL);
    side = std::max(
        side, std::nextafter(outer.origin[axis] + beyond_bound(bounds.high[axis]), HUGE_VAL) - frame_.origin[axis]);
  }
  if (!is_finite(frame_.origin) || !is_finite(2 * side)) {
    throw Error("the bodies' positions are not finite any more; try a smaller step or more softening");
  }
  frame_.length = std::ldexp(power_of_two_above(side), -kernels::kSpanBits);
}

void Tree::make_keys(int axis_bits, const unsigned* order, unsigned first) {
  ReferenceFrame grid = frame_;
  grid.length = std::ldexp(frame_.length, kernels::kSpanBits - axis_bits);
  context_.run(kernels::make_keys, store_.size(), store_[kPositionAndMass], to_kernel(grid), order, arrays_.rows,
               keys(), first);
}

void Tree::sort_by_keys(int axis_bits, const unsigned* order) {
  make_keys(axis_bits, order, 0);
  context_.sort(keys(), arrays_.rows.data(), store_.size(), kernels::kKeyBits);
}

bool Tree::cut_planes(bool has_fine) {
  context_.run(kernels::mark_cell_starts, chunks() * kernels::kChunkBodies, keys(), store_.size(), has_fine,
               planes_.count, store_[kBodyOfRow], arrays_.rows, reinterpret_cast<std::uint8_t*>(arrays_.starts.data()),
               arrays_.summary);
  context_.run(kernels::count_cells, {chunks(), kCellGrain}, arrays_.starts, planes_.count, arrays_.ranks);
  context_.scan(arrays_.ranks.data(), static_cast<unsigned>(arrays_.ranks.size()));
  context_.run(kernels::report_planes, planes_.count + 1, arrays_.ranks, chunks(), arrays_.summary);
  const TreeSummary summary = context_.download(arrays_.summary.data());
  planes_.first = std::to_array(summary.first_cell);
  return summary.overfull == 0;
}

void Tree::make_cells(Profile* profile) {
  for (Array<unsigned>* links : {&arrays_.first_body, &arrays_.first_child, &arrays_.parents})
    links->fit(context_, planes_.cells());
  arrays_.cells.fit(context_, planes_.cells());
  arrays_.moments.fit(context_, planes_.cells());
  context_.run(kernels::link_cells, {chunks(), kCellGrain}, arrays_.starts, arrays_.ranks, arguments());
  context_.end_phase(profile, "tree");

  context_.run(kernels::summarise_leaves, {planes_.size(0), kCellGrain}, store_[kPositionAndMass], to_kernel(frame_),
               arguments());
  for (unsigned plane = 1; plane < planes_.count; ++plane) {
    context_.run(kernels::summarise_parents, {planes_.size(plane), kCellGrain}, planes_.first.at(plane), arguments());
  }
  context_.end_phase(profile, "multipoles");
}

void Tree::sort_store() {
  if (std::exchange(current_, false)) store_.reorder(arrays_.rows.data());
}

}  // namespace virial
