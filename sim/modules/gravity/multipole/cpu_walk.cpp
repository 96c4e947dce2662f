// The downward pass on the CPU: depth first, with SIMD lanes over a sink's sources.

#include <oneapi/tbb/cache_aligned_allocator.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/core/parallel.hpp"
#include "sim/modules/gravity/multipole/downward_pass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/modules/gravity/multipole/cpu_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace virial::cpu::HWY_NAMESPACE {

using kernels::Cell, kernels::Cut, kernels::Local, kernels::SingleWalk, kernels::Moments, kernels::Quad, kernels::Sink,
    kernels::Soft, kernels::TreeView, kernels::WalkSettings;
using kernels::kM2l, kernels::kDefer, kernels::kLeafBodies, kernels::kOpen, kernels::kSumPairs;

#include "sim/physics/lanes.inl"

#include "sim/physics/terms.inl"

#include "sim/physics/cut.inl"

#include "sim/physics/expansion.inl"

#include "sim/modules/gravity/multipole/cpu_lanes.inl"

constexpr Cell kMasslessCell{};
constexpr Moments kNoMoments{};
constexpr int kFieldTerms = 4;

/// With the choices as constants, so that the common loop has no trace of the others.
template <class Loop>
HWY_INLINE void for_each_version(const WalkSettings& settings, const Loop& loop) {
  if (settings.is_periodic != 0)
    return settings.own_softs != 0 ? loop(fixed_as(settings, 1, 1, 0)) : loop(fixed_as(settings, 0, 1, 0));
  if (settings.is_far != 0)
    return settings.own_softs != 0 ? loop(fixed_as(settings, 1, 0, 1)) : loop(fixed_as(settings, 0, 0, 1));
  settings.own_softs != 0 ? loop(fixed_as(settings, 1, 0, 0)) : loop(fixed_as(settings, 0, 0, 0));
}

std::array<float, 4> guess_acceleration(const TreeView& tree, const Soft* softs, const Sink sink, CellSpan sources,
                                        const WalkSettings settings) {
  V sums[4] = {all(0), all(0), all(0), all(0)};
  for (std::size_t first = 0; first < sources.size(); first += SourceBatch::kMost) {
    const SourceBatch batch(tree, softs, sink.cell, sources.subspan(first), settings);
    float parts[4][SourceBatch::kMost];
    for_each_version(
        settings, [&](const WalkSettings fixed) HWY_ATTR __attribute__((always_inline)) {
          for (std::size_t i = 0; i < whole_vectors(batch.count); ++i) {
            const float offset[3] = {-batch.to_sink[0][i], -batch.to_sink[1][i], -batch.to_sink[2][i]};
            const unsigned bodies[2] = {batch.bodies[i][0], batch.bodies[i][1]};
            float part[4] = {};
            add_source_to_guess(part, &sink, offset, batch.radius[i], batch.mass[i], bodies,
                                batch.soft(i, fixed.own_softs != 0), fixed);
            UNROLL
            for (int k = 0; k < 4; ++k) parts[k][i] = part[k];
          }
        });
    for (std::size_t i = 0; i < batch.count; i += kLanes) {
      for (int k = 0; k < 4; ++k)
        sums[k] = sums[k] + hn::IfThenElseZero(hn::FirstN(Tag(), batch.count - i), hn::LoadU(Tag(), &parts[k][i]));
    }
  }
  return {sum_of(sums[0]), sum_of(sums[1]), sum_of(sums[2]), sum_of(sums[3])};
}

/// One thread's work on one sink at a time.
class SinkWorker {
 public:
  SinkWorker(const TreeView& tree, const Soft* softs, const WalkSettings& settings, Quantity quantity,
             Accuracy accuracy)
      : tree_(tree), softs_(softs), settings_(settings), quantity_(quantity), refine_(accuracy == Accuracy::high) {}

  /// Adds the sink's M2L terms to the first `Terms` of `local`, notes its near leaves, and returns what it defers.
  template <int Kind, int Terms>
  std::vector<unsigned> walk(const Sink& sink, CellSpan sources, float* local) {
    for (CellList& list : judged_) list.clear();
    for (judge_all<Kind>(sink, sources); !judged_[kOpen].cells().empty(); judge_all<Kind>(sink, children_.cells())) {
      children_.clear();
      for (const unsigned opened : judged_[kOpen].cells())
        children_.add_range(tree_.first_child[opened], tree_.first_child[opened + 1] - tree_.first_child[opened]);
      judged_[kOpen].clear();
    }
    settings_.is_periodic != 0 ? apply_m2l<Terms, true>(sink, local) : apply_m2l<Terms, false>(sink, local);
    counts.expansions += judged_[kM2l].cells().size();
    return {judged_[kDefer].cells().begin(), judged_[kDefer].cells().end()};
  }

  /// Adds the near leaves' acceleration or potential to the field terms of each of the sink's bodies.
  void sum_pairs(const Sink& sink, const Quad* targets, std::array<float, kFieldTerms>* fields) {
    const unsigned count = sink.end_body - sink.first_body;
    near_.gather(tree_, softs_, sink, judged_[kSumPairs].cells(), settings_);
    // Most of what is within the cutoff of a wide leaf is beyond that of any few of its bodies.
    const bool sifts = quantity_ == Quantity::acceleration && count > kSiftedTargets &&
                       sink.cell.centre.w * settings_.cut.per_cutoff > 0.25F;
    const unsigned groups = sifts ? (count + kSiftedTargets - 1) / kSiftedTargets : 1;
    for (unsigned group = 0, i = 0; group < groups; ++group) {
      const unsigned end = (group + 1) * count / groups;
      if (sifts) sifted_.sift(near_, {targets + i, targets + end}, softs_ != nullptr, settings_.cut.per_cutoff);
      for (; i < end; ++i) sum_for(sifts ? sifted_ : near_, sink, targets[i], i, fields[i].data());
    }
  }

  WorkCounts counts;

 private:
  static constexpr unsigned kSiftedTargets = 8;

  HWY_INLINE void sum_for(NearBodies& nearby, const Sink& sink, const Quad& target, unsigned own, float* field) {
    const float softening2 =
        softs_ != nullptr ? softs_[first_body_soft(&tree_) + sink.first_body + own].middle : settings_.softening2;
    counts.pairs += nearby.size();
    if (quantity_ == Quantity::potential) {
      field[0] += nearby.sum_potentials(target, own, softening2, settings_);
    } else if (settings_.is_periodic != 0) {
      softs_ != nullptr ? nearby.add_accelerations<true, true, Law::cut>(target, softening2, field + 1, &settings_)
                        : nearby.add_accelerations<true, false, Law::cut>(target, softening2, field + 1, &settings_);
    } else if (settings_.is_far != 0) {
      softs_ != nullptr
          ? nearby.add_accelerations<true, true, Law::far_part>(target, softening2, field + 1, &settings_)
          : nearby.add_accelerations<true, false, Law::far_part>(target, softening2, field + 1, &settings_);
    } else if (softs_ != nullptr) {
      refine_ ? nearby.add_accelerations<true, true>(target, softening2, field + 1)
              : nearby.add_accelerations<false, true>(target, softening2, field + 1);
    } else {
      refine_ ? nearby.add_accelerations<true, false>(target, softening2, field + 1)
              : nearby.add_accelerations<false, false>(target, softening2, field + 1);
    }
  }

  template <int Kind>
  void judge_all(const Sink sink, CellSpan sources) {
    const WalkSettings settings = settings_;
    const unsigned leaves = tree_.leaves;
    for (std::size_t first = 0; first < sources.size(); first += SourceBatch::kMost) {
      const SourceBatch batch(tree_, softs_, sink.cell, sources.subspan(first), settings);
      unsigned verdicts[SourceBatch::kMost];
      for_each_version(
          settings, [&](const WalkSettings fixed) HWY_ATTR __attribute__((always_inline)) {
            for (std::size_t i = 0; i < whole_vectors(batch.count); ++i) {
              const float offset[3] = {batch.to_sink[0][i], batch.to_sink[1][i], batch.to_sink[2][i]};
              const unsigned bodies[2] = {batch.bodies[i][0], batch.bodies[i][1]};
              verdicts[i] = judge(Kind, &sink, kernels::length2_of(offset), batch.radius[i], batch.mass[i], bodies,
                                  batch.cell[i] >= leaves, batch.soft(i, fixed.own_softs != 0), fixed);
            }
          });
      for (unsigned verdict = 0; verdict < judged_.size(); ++verdict)
        judged_[verdict].add_judged(batch.cell, verdicts, batch.count, verdict);
    }
  }

  template <int Terms, bool IsCut>
  void apply_m2l(const Sink sink, float* local) {
    const CellSpan by_m2l = judged_[kM2l].cells();
    V sums[Terms];
    for (V& sum : sums) sum = all(0);
    for (std::size_t first = 0; first < by_m2l.size(); first += kLanes) {
      Records cells;
      Records moments;
      UNROLL
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const bool real = first + lane < by_m2l.size();
        cells[lane] = &(real ? tree_.cells[by_m2l[first + lane]] : kMasslessCell).centre;
        moments[lane] = (real ? tree_.moments[by_m2l[first + lane]] : kNoMoments).quads;
        kernels::fetch_ahead(tree_.moments + by_m2l[std::min(first + lane + kLanes, by_m2l.size() - 1)]);
      }
      const CellLanes seen(cells, sink.cell, IsCut ? settings_.box : 0);
      V softening2 = all(settings_.softening2);
      if (softs_ != nullptr) {
        float middles[kLanes];
        for (std::size_t lane = 0; lane < kLanes; ++lane)
          middles[lane] = softs_[by_m2l[std::min(first + lane, by_m2l.size() - 1)]].middle;
        softening2 = all(sink.soft.middle) + hn::LoadU(Tag(), middles);
      }
      V multipole[kMultipoleTerms];
      multipole[0] = seen.mass;
      UNROLL
      for (int k = kFirstQuadrupole; k < kMultipoleTerms; k += 4) load_fields(multipole + k, moments, k / 4 - 1);
      V shares[kOrder + 1];
      if constexpr (IsCut)
        HWY_NAMESPACE::find_shares(shares, dot3(seen.to_sink, seen.to_sink) + softening2, &settings_.cut, all(1));
      add_multipole_to_local(sums, Terms, multipole, seen.to_sink, softening2, all(settings_.floor2),
                             IsCut ? shares : nullptr);
    }
    for (int n = 0; n < Terms; ++n) local[n] += sum_of(sums[n]);
  }

  TreeView tree_;
  const Soft* softs_;
  WalkSettings settings_;
  Quantity quantity_;
  bool refine_;
  std::array<CellList, kernels::kIgnore> judged_;
  CellList children_;
  NearBodies near_;
  NearBodies sifted_;
};

class DepthFirst {
 public:
  DepthFirst(const TreeView& tree, const Descent& start, const FieldRequest& request, const kernels::FieldView& field)
      : tree_(tree),
        softs_(start.softs),
        sink_ranks_(start.sinks.ranks),
        settings_(start.settings),
        request_(request),
        field_(field),
        workers_(SinkWorker(tree_, softs_, settings_, request.quantity, request.gravity.method.accuracy)) {}

  /// A worker's scratch is never held across the parallel loop, in which its thread may take up another sink.
  void descend(unsigned cell, const Cell& parent, const Local& inherited, CellSpan sources) {
    throw_if_stopped(request_.stop);
    if (sink_ranks_ != nullptr && sink_ranks_[cell] == sink_ranks_[cell + 1]) return;
    Sink sink = sink_for_cell(&tree_, cell, 0, soft_of(softs_, cell, settings_));
    Local local = inherited_by(sink.cell, parent, &inherited,
                               guess_acceleration(tree_, softs_, sink, sources, settings_).data(), settings_);
    sink.allowed_error = local.allowed_error;
    if (cell < tree_.leaves) return finish_leaf(cell, sink, local, sources);

    const std::vector deferred = workers_.local().walk<kernels::kBranchSink, kLocalTerms>(sink, sources, local.terms);
    const unsigned first = tree_.first_child[cell];
    const unsigned children = tree_.first_child[cell + 1] - first;
    parallel_for(children, first < tree_.leaves ? children : 1,
                 [&](std::size_t i) HWY_ATTR { descend(first + i, sink.cell, local, deferred); });
  }

  void walk_from_root(const SingleWalk& single_walk) {
    SinkWorker& worker = workers_.local();
    std::array<float, kFieldTerms> field{};
    walk_singly(worker, single_walk, {&tree_.root, 1}, field);
    give_float32_field(field_, tree_.rows[single_walk.body], true, field_from(field.data(), settings_));
  }

  [[nodiscard]] WorkCounts work() const {
    WorkCounts sum;
    for (const SinkWorker& worker : workers_) {
      sum = {sum.pairs + worker.counts.pairs, sum.expansions + worker.counts.expansions,
             sum.single_body_walks + worker.counts.single_body_walks};
    }
    return sum;
  }

 private:
  void walk_singly(SinkWorker& worker, const SingleWalk& single_walk, CellSpan sources,
                   std::array<float, kFieldTerms>& field) {
    Sink sink = sink_for_body(&tree_, single_walk.leaf, single_walk.body, single_walk.allowed_error,
                              soft_of(softs_, first_body_soft(&tree_) + single_walk.body, settings_));
    worker.walk<kernels::kBodySink, kFieldTerms>(sink, sources, field.data());
    sink.cell = tree_.cells[single_walk.leaf];  // from here its offset from itself is exactly zero
    worker.sum_pairs(sink, tree_.points + single_walk.body, &field);
    ++worker.counts.single_body_walks;
  }

  void finish_leaf(unsigned leaf, const Sink& sink, Local& local, CellSpan sources) {
    SinkWorker& worker = workers_.local();
    const std::vector crowds = worker.walk<kernels::kLeafSink, kLocalTerms>(sink, sources, local.terms);
    const Quad* points = tree_.points + sink.first_body;
    const unsigned count = sink.end_body - sink.first_body;
    std::array<std::array<float, kFieldTerms>, kLeafBodies> fields;
    V terms[kLocalTerms];
    for (int n = 0; n < kLocalTerms; ++n) terms[n] = all(local.terms[n]);
    for (unsigned i = 0; i < count; i += kLanes) {
      V point[4];
      V far_field[kFieldTerms];
      hn::LoadInterleaved4(Tag(), &points[i].x, point[0], point[1], point[2], point[3]);
      shift_local(far_field, kFieldTerms, terms, all(1), point);
      hn::StoreInterleaved4(far_field[0], far_field[1], far_field[2], far_field[3], Tag(), fields[i].data());
    }
    for (unsigned i = sink.first_body; i < sink.end_body; ++i) kernels::fetch_ahead(field_.in_float32 + tree_.rows[i]);
    worker.sum_pairs(sink, points, fields.data());

    for (unsigned i = 0; i < count; ++i) {
      if (!crowds.empty()) walk_singly(worker, {leaf, sink.first_body + i, sink.allowed_error}, crowds, fields[i]);
      give_float32_field(field_, tree_.rows[sink.first_body + i], request_.is_acceleration(),
                         field_from(fields[i].data(), settings_));
    }
  }

  TreeView tree_;
  const Soft* softs_;
  const unsigned* sink_ranks_;
  WalkSettings settings_;
  const FieldRequest& request_;
  kernels::FieldView field_;
  tbb::enumerable_thread_specific<SinkWorker> workers_;
};

WorkCounts walk_tree(const TreeView& tree, const Descent& start, const FieldRequest& request,
                     const kernels::FieldView& field) {
  DepthFirst descent(tree, start, request, field);
  descent.descend(tree.root, tree.cells[tree.root], {}, {&tree.root, 1});
  return descent.work();
}

void walk_single_walks(const TreeView& tree, const Descent& start, const FieldRequest& request,
                       const kernels::FieldView& field, const SingleWalk* single_walks) {
  DepthFirst descent(tree, start, request, field);
  parallel_for(request.active_count, 4, [&](std::size_t i) HWY_ATTR {
    throw_if_stopped(request.stop);
    descent.walk_from_root(single_walks[i]);
  });
}

}  // namespace virial::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace virial::cpu {
namespace {

HWY_EXPORT(walk_tree);
HWY_EXPORT(walk_single_walks);

class LanePass final : public DownwardPass {
 public:
  LanePass(Store& store, const Tree& tree) : store_(store), tree_(tree) {}

  WorkCounts run(const Descent& descent, const FieldRequest& request) override {
    const kernels::TreeView tree = Tree::view_of(tree_.arguments());
    const kernels::FieldView field = field_for(request, descent.adds);
    WorkCounts work;
    run_on_threads_of(store_.context(), [&] { work = HWY_DYNAMIC_DISPATCH(walk_tree)(tree, descent, request, field); });
    store_.context().end_phase(request.profile, "far and near field");
    return work;
  }

  void run_singly(const Descent& descent, const kernels::SingleWalk* single_walks,
                  const FieldRequest& request) override {
    run_on_threads_of(store_.context(), [&] {
      HWY_DYNAMIC_DISPATCH(walk_single_walks)
      (Tree::view_of(tree_.arguments()), descent, request, field_for(request, descent.adds), single_walks);
    });
  }

 private:
  [[nodiscard]] kernels::FieldView field_for(const FieldRequest& request, bool adds) const {
    return std::apply([](auto... members) { return kernels::FieldView{members...}; },
                      field_arguments(store_, request.active, adds));
  }

  Store& store_;
  const Tree& tree_;
};

}  // namespace

std::unique_ptr<DownwardPass> make_lane_pass(Store& store, const Tree& tree) {
  return std::make_unique<LanePass>(store, tree);
}

}  // namespace virial::cpu
#endif
