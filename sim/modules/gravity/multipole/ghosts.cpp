#include "sim/modules/gravity/multipole/ghosts.hpp"

#include "sim/modules/gravity/multipole/ghost_kernels.inl"

namespace virial {
namespace {

using kernels::Cell;
using kernels::Region;

constexpr unsigned kMostRegions = 256;
constexpr unsigned kCellGrain = 128;

/// To a unit of length that is the old one over `factor`.
Region rescaled(Region region, float factor) {
  for (int axis = 0; axis < 3; ++axis) {
    region.low[axis] *= factor;
    region.high[axis] *= factor;
  }
  region.allowed_error = region.allowed_error / factor / factor;
  return region;
}

Cell rescaled(const Cell& cell, kernels::Middle middle, float factor) {
  std::array<float, 3> centre{};
  find_centre_of(centre.data(), cell, middle);
  return {{factor * centre[0], factor * centre[1], factor * centre[2], factor * cell.centre.w}, {0, 0, 0, cell.rest.w}};
}

/// As the walk finds it for one of the cells, from all their monopoles.
float allowed_error_in(std::span<const Cell> cells, unsigned own, const kernels::WalkSettings& settings) {
  const kernels::Sink sink{cells[own], 0, own, own + 1};
  std::array<float, 4> guess{};
  for (unsigned i = 0; i < cells.size(); ++i) {
    std::array<float, 3> offset{};
    offset_to_source(offset.data(), sink.cell, cells[i], settings);
    add_source_to_guess(guess.data(), &sink, offset.data(), cells[i].centre.w, cells[i].rest.w,
                        std::array{i, i + 1}.data(), {}, settings);
  }
  const std::array<float, 4> far_field{};
  return kernels::allowed_error_of(guess.data(), far_field.data(), settings.tolerance) + settings.least_error;
}

/// Appends a binary tree over them, and returns its root.
Region add_nested(std::span<const Region> boxes, std::vector<Region>& nested) {
  const std::size_t place = nested.size();
  Region all = nested.emplace_back(boxes[0]);
  if (boxes.size() > 1) {
    all = add_nested(boxes.first(boxes.size() / 2), nested);
    const Region rest = add_nested(boxes.subspan(boxes.size() / 2), nested);
    enclose(&all, rest.low, rest.high);
    all.allowed_error = std::min(all.allowed_error, rest.allowed_error);
  }
  all.next = nested.size();
  return nested[place] = all;
}

}  // namespace

kernels::Middle Ghosts::middle(const FieldRequest& request) const {
  const double place = tree_.frame().to_local(request.frame.origin).x;
  const auto centre = static_cast<float>(place);
  return {centre, static_cast<float>(place - centre)};
}

std::vector<Region> Ghosts::describe_domain(const FieldRequest& request, const kernels::WalkSettings& settings) {
  const Ranks& ranks = store_.ranks();
  if (store_.size() == 0) {
    static_cast<void>(ranks.all_to_all(std::vector<std::vector<Cell>>(ranks.count)));
    return {};
  }
  const TreeLevels& tree_levels = tree_.tree_levels();
  const auto factor = static_cast<float>(tree_.frame().length / request.frame.length);
  bounds_.fit(context_, tree_levels.cells());
  unsigned tree_level = 0;
  for (;; ++tree_level) {
    context_.run(kernels::bound_cells, {tree_levels.size(tree_level), kCellGrain}, tree_.arguments(),
                 tree_levels.first.at(tree_level), middle(request), bounds_);
    if (tree_levels.size(tree_level) <= kMostRegions) break;
  }
  const auto cells_of = [&](unsigned level) {
    std::vector<Cell> cells(tree_levels.size(level));
    context_.download(cells.data(), Tree::view_of(tree_.arguments()).cells, cells.size(), tree_levels.first.at(level));
    for (Cell& cell : cells) cell = rescaled(cell, middle(request), factor);
    return cells;
  };
  std::vector coarse(ranks.count, cells_of(std::min(tree_level + 1, tree_levels.count - 1)));
  coarse[ranks.own].clear();
  std::vector<Cell> cells = cells_of(tree_level);
  std::vector<Region> boxes(cells.size());
  std::ranges::copy(ranks.all_to_all(coarse), std::back_inserter(cells));

  context_.download(boxes.data(), bounds_.data(), boxes.size(), tree_levels.first.at(tree_level));
  for (unsigned i = 0; i < boxes.size(); ++i) {
    boxes[i] = rescaled(boxes[i], factor);
    boxes[i].allowed_error = allowed_error_in(cells, i, settings);
  }
  std::vector<Region> nested;
  add_nested(boxes, nested);
  return nested;
}

void Ghosts::choose_for(const Stretch& takers, std::span<const unsigned> firsts, const FieldRequest& request,
                        const kernels::WalkSettings& settings, const kernels::Soft* softs) {
  std::uint64_t all = 0;
  for (std::size_t rank = takers.first; rank < takers.end; ++rank) {
    if (rank != store_.ranks().own && firsts[rank] < firsts[rank + 1]) all |= std::uint64_t{1} << (rank - takers.first);
  }
  const TreeLevels& tree_levels = tree_.tree_levels();
  first_regions_.fit(context_, kernels::kMostTakers + 1);
  takers_.fit(context_, tree_levels.cells());
  context_.upload(first_regions_.data(), &firsts[takers.first], takers.size() + 1);
  for (unsigned tree_level = tree_levels.count; tree_level-- > 0;) {
    context_.run(kernels::choose_ghosts, {tree_levels.size(tree_level), kCellGrain}, tree_.arguments(),
                 tree_levels.first.at(tree_level), middle(request), settings, softs, regions_, first_regions_, all,
                 takers_);
  }
}

void Ghosts::pack_for(std::size_t rank, const kernels::Soft* softs) {
  const std::uint64_t taker = std::uint64_t{1} << rank % kernels::kMostTakers;
  const unsigned leaves = tree_.tree_levels().size(0);
  const ReferenceFrame& frame = tree_.frame();
  first_ghosts_.fit(context_, leaves + 1);
  context_.run(kernels::count_ghosts, leaves + 1, tree_.arguments(), takers_, taker, first_ghosts_);
  context_.scan(first_ghosts_.data(), leaves + 1);
  const unsigned count = context_.download(first_ghosts_.data(), leaves);
  const unsigned softened = store_[kSoftening] != nullptr ? count : 0;
  ghosts_.fit(context_, count);
  softenings_.fit(context_, softened);
  starts_.fit(context_, count);
  context_.run(kernels::make_ghosts, {leaves, kCellGrain}, tree_.arguments(),
               kernels::Unscaling{to_kernel(frame.origin), frame.length, frame.mass}, softs, store_[kPositionAndMass],
               store_[kSoftening], takers_, taker, first_ghosts_, ghosts_, softenings_, starts_);
  const auto fetch = [&](auto& parcel, const auto& made, unsigned size) {
    parcel.resize(size);
    context_.download(parcel.data(), made.data(), size);
  };
  fetch(parcels_.bodies[rank], ghosts_, count);
  fetch(parcels_.softenings[rank], softenings_, softened);
  fetch(parcels_.starts[rank], starts_, count);
}

Ghosts::Visit Ghosts::invite_needed(const FieldRequest& request, const SettingsIn& settings_in,
                                    const kernels::Soft* softs) {
  const Ranks& ranks = store_.ranks();
  kernels::WalkSettings plain = settings_in(request.frame);
  plain.own_softs = 0;
  const std::vector<Region> own = describe_domain(request, plain);
  std::vector<Region> regions = ranks.all_gather_lists(own);
  std::vector<unsigned> firsts = ranks.all_gather(static_cast<unsigned>(own.size()));
  firsts.push_back(0);
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0U);
  const Tree::Shape widest = ranks.all_reduce(
      own.empty() ? Tree::Shape{{.length = 0}} : Tree::Shape{tree_.frame(), tree_.tree_levels().count},
      [](const Tree::Shape& a, const Tree::Shape& b) {
        return Tree::Shape{a.frame.length < b.frame.length ? b.frame : a.frame, std::max(a.tree_levels, b.tree_levels)};
      });
  context_.end_phase(request.profile, "regions");

  if (own.empty()) parcels_ = {};  // otherwise each is written over, which spares clearing their memory
  parcels_.bodies.resize(ranks.count);
  parcels_.softenings.resize(ranks.count);
  parcels_.starts.resize(ranks.count);
  for (Region& region : regions)
    region = rescaled(region, static_cast<float>(request.frame.length / tree_.frame().length));
  regions_.fit(context_, regions.size());
  context_.upload(regions_.data(), regions.data(), regions.size());
  for (unsigned first = 0; first < ranks.count && !own.empty(); first += kernels::kMostTakers) {
    const Stretch takers{first, std::min<unsigned>(first + kernels::kMostTakers, ranks.count)};
    choose_for(takers, firsts, request, settings_in(tree_.frame()), softs);
    for (std::size_t rank = takers.first; rank < takers.end; ++rank) {
      if (rank != ranks.own) pack_for(rank, softs);
    }
  }
  for (std::vector<std::uint8_t>& starts : parcels_.starts) {
    if (!starts.empty()) starts[0] = widest.tree_levels;
  }
  std::vector<std::uint8_t> starts = ranks.all_to_all(parcels_.starts);
  Visit visit = receive(request);
  if (!own.empty()) tree_.graft(std::move(starts), widest, request.profile);
  return visit;
}

Ghosts::Visit Ghosts::invite_all(const FieldRequest& request) {
  const Ranks& ranks = store_.ranks();
  std::vector<kernels::Body> bodies(store_.size());
  std::vector<double> softenings(store_[kSoftening] != nullptr ? store_.size() : 0);
  context_.download(bodies.data(), store_[kPositionAndMass], bodies.size());
  context_.download(softenings.data(), store_[kSoftening], softenings.size());
  parcels_ = {std::vector(ranks.count, bodies), std::vector(ranks.count, softenings)};
  parcels_.bodies[ranks.own].clear();
  parcels_.softenings[ranks.own].clear();
  return receive(request);
}

Ghosts::Visit Ghosts::receive(const FieldRequest& request) {
  arrivals_ = store_.ranks().all_to_all(parcels_.bodies, std::move(arrivals_));
  const std::vector<double> softenings =
      store_[kSoftening] != nullptr ? store_.ranks().all_to_all(parcels_.softenings) : std::vector<double>();
  own_ = store_.size();
  Visit visit(this);
  store_.extend(arrivals_.size(), {kPositionAndMass.name, kSoftening.name});
  context_.upload(store_[kPositionAndMass], arrivals_.data(), arrivals_.size(), own_);
  context_.upload(store_[kSoftening], softenings.data(), softenings.size(), own_);
  active_.fit(context_, store_.size());
  context_.run(kernels::flag_first_rows, store_.size(), own_, active_);
  context_.end_phase(request.profile, "ghosts");
  if (request.profile != nullptr) request.profile->count("ghosts", static_cast<double>(arrivals_.size()));
  return visit;
}

void Ghosts::dismiss() {
  store_.undo_append(own_);
  tree_.outdate();
}

}  // namespace virial
