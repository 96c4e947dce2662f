// The downward pass on the CPU: depth first, with SIMD lanes over a sink's sources.

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/core/parallel.hpp"
#include "sim/forces/multipole/downward_pass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/forces/multipole/cpu_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace virial::cpu::HWY_NAMESPACE {

using kernels::Cell, kernels::Local, kernels::Moments, kernels::Quad, kernels::Sink, kernels::TreeView,
    kernels::WalkSettings;
using kernels::kAbsorb, kernels::kDefer, kernels::kLeafBodies, kernels::kOpen, kernels::kSumPairs;

#include "sim/compute/cpu/lanes.inl"

#include "sim/physics/terms.inl"

#include "sim/physics/expansion.inl"

#include "sim/forces/multipole/cpu_lanes.inl"

constexpr std::size_t kBatch = 64;  // sources staged at a time
constexpr Cell kMasslessCell{};
constexpr Moments kNoMoments{};
constexpr int kFieldTerms = 4;
constexpr std::size_t kVerdicts = kernels::kIgnore + 1;

/// One thread's work on one sink at a time.
class SinkWorker {
 public:
  SinkWorker(const TreeView& tree, const WalkSettings& settings, Quantity quantity, Accuracy accuracy)
      : tree_(tree), settings_(settings), quantity_(quantity), refine_(accuracy == Accuracy::high) {}

  /// Adds what the sink absorbs to the first `Terms` of `local`, notes its near leaves, and lists what it defers.
  template <int Kind, int Terms>
  void walk(const Sink& sink, const CellList& sources, float* local, CellList& deferred) {
    for (CellList& list : judged_) list.clear();
    for (judge_all<Kind>(sink, sources); !judged_[kOpen].empty(); judge_all<Kind>(sink, children_)) {
      children_.clear();
      for (const unsigned opened : judged_[kOpen]) {
        const std::size_t before = children_.size();
        children_.resize(before + tree_.first_child[opened + 1] - tree_.first_child[opened]);
        std::iota(children_.begin() + static_cast<std::ptrdiff_t>(before), children_.end(), tree_.first_child[opened]);
      }
      judged_[kOpen].clear();
    }
    deferred = judged_[kDefer];
    absorb<Terms>(sink.cell, local);
    counts.expansions += judged_[kAbsorb].size();
  }

  /// Adds the near leaves' pull or wells to the field terms of each of the sink's bodies.
  void sum_pairs(const Sink& sink, const Quad* targets, std::array<float, kFieldTerms>* fields) {
    const unsigned count = sink.end_body - sink.first_body;
    counts.pairs += count * near_.gather(tree_, sink, judged_[kSumPairs]);
    for (unsigned i = 0; i < count; ++i) {
      if (quantity_ == Quantity::potential) {
        fields[i][0] += near_.sum_depths(targets[i], i, settings_);
      } else if (refine_) {
        near_.add_pulls<true>(targets[i], settings_.softening2, &fields[i][1]);
      } else {
        near_.add_pulls<false>(targets[i], settings_.softening2, &fields[i][1]);
      }
    }
  }

  WorkCounts counts;

 private:
  /// In separate loops, so that the costly one vectorises and none branches on a verdict.
  template <int Kind>
  void judge_all(const Sink sink, const CellList& sources) {
    const WalkSettings settings = settings_;
    const TreeView tree = tree_;
    std::array<unsigned*, kVerdicts> ends{};
    for (std::size_t list = 0; list < kVerdicts; ++list) {
      judged_[list].resize(judged_[list].size() + sources.size());
      ends[list] = judged_[list].data() + judged_[list].size() - sources.size();
    }
    for (std::size_t first = 0; first < sources.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, sources.size() - first);
      std::array<float, kBatch> distance2, radius, mass;
      std::array<int, kBatch> accurate;
      const std::size_t padded = whole_vectors(count);
      std::array<Transposer<2>, kBatch / kLanes> cells;
      for (std::size_t i = 0; i < padded; ++i) {
        cells[i / kLanes].put(i % kLanes, &tree.cells[sources[first + std::min(i, count - 1)]]);
      }
      for (std::size_t i = 0; i < padded; i += kLanes) {
        const CellLanes seen(cells[i / kLanes], sink.cell);
        hn::StoreU(softened_distance2(seen.to_sink[0], seen.to_sink[1], seen.to_sink[2], all(0)), Tag(), &distance2[i]);
        hn::StoreU(seen.radius, Tag(), &radius[i]);
        hn::StoreU(seen.mass, Tag(), &mass[i]);
      }
      for (std::size_t i = 0; i < padded; ++i)
        accurate[i] = is_accurate(&sink, distance2[i], radius[i], mass[i], settings);
      for (std::size_t i = 0; i < count; ++i) {
        const unsigned source = sources[first + i];
        *ends[judge(Kind, &sink, distance2[i], radius[i], mass[i], tree.first_body + source, accurate[i] != 0,
                    source >= tree.leaves)]++ = source;
      }
    }
    for (std::size_t list = 0; list < kVerdicts; ++list) judged_[list].resize(ends[list] - judged_[list].data());
  }

  template <int Terms>
  void absorb(const Cell sink, float* local) {
    const CellList& absorbed = judged_[kAbsorb];
    V sums[Terms];
    for (V& sum : sums) sum = all(0);
    for (std::size_t first = 0; first < absorbed.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, absorbed.size() - first);
      std::array<Transposer<2>, kBatch / kLanes> cells;
      std::array<Transposer<sizeof(Moments) / sizeof(Quad)>, kBatch / kLanes> moments;
      for (std::size_t i = 0; i < whole_vectors(count); ++i) {
        const unsigned source = absorbed[first + std::min(i, count - 1)];
        cells[i / kLanes].put(i % kLanes, i < count ? &tree_.cells[source] : &kMasslessCell);
        moments[i / kLanes].put(i % kLanes, i < count ? &tree_.moments[source] : &kNoMoments);
      }
      for (std::size_t i = 0; i < count; i += kLanes) {
        const CellLanes seen(cells[i / kLanes], sink);
        V multipole[kMultipoleTerms];
        multipole[0] = seen.mass;
        moments[i / kLanes].deal(multipole + kFirstQuadrupole);
        add_multipole_to_local(sums, Terms, multipole, seen.to_sink, all(settings_.softening2), all(settings_.floor2));
      }
    }
    for (int n = 0; n < Terms; ++n) local[n] += sum_of(sums[n]);
  }

  TreeView tree_;
  WalkSettings settings_;
  Quantity quantity_;
  bool refine_;
  std::array<CellList, kVerdicts> judged_;
  CellList children_;
  NearBodies near_;
};

class Descent {
 public:
  Descent(const TreeView& tree, const WalkSettings& settings, const FieldRequest& request,
          const kernels::FieldView& field)
      : tree_(tree),
        settings_(settings),
        request_(request),
        field_(field),
        workers_(SinkWorker(tree_, settings_, request.quantity, request.gravity.method.accuracy)) {}

  /// A worker's scratch is never held across the parallel loop, in which its thread may take up another sink.
  void descend(unsigned cell, const Cell& parent, const Local& inherited, const CellList& sources) {
    throw_if_stopped(request_.stop);
    Sink sink = sink_for_cell(&tree_, cell, 0);
    float guess[4] = {};
    for (const unsigned source : sources) add_cell_to_guess(guess, &tree_, &sink, source, settings_);
    Local local = inherited_by(sink.cell, parent, &inherited, guess, settings_);
    sink.allowed_error = local.allowed_error;
    if (cell < tree_.leaves) return finish_leaf(cell, sink, local, sources);

    CellList deferred;
    workers_.local().walk<kernels::kBranchSink, kLocalTerms>(sink, sources, local.terms, deferred);
    const unsigned first = tree_.first_child[cell];
    const unsigned children = tree_.first_child[cell + 1] - first;
    parallel_for(children, first < tree_.leaves ? children : 1,
                 [&](std::size_t i) HWY_ATTR { descend(first + i, sink.cell, local, deferred); });
  }

  [[nodiscard]] WorkCounts work() const {
    WorkCounts sum;
    for (const SinkWorker& worker : workers_) {
      sum = {sum.pairs + worker.counts.pairs, sum.expansions + worker.counts.expansions,
             sum.lone_walks + worker.counts.lone_walks};
    }
    return sum;
  }

 private:
  void finish_leaf(unsigned leaf, const Sink& sink, Local& local, const CellList& sources) {
    SinkWorker& worker = workers_.local();
    CellList crowds;
    worker.walk<kernels::kLeafSink, kLocalTerms>(sink, sources, local.terms, crowds);
    const Quad* points = tree_.points + sink.first_body;
    const unsigned count = sink.end_body - sink.first_body;
    std::array<std::array<float, kFieldTerms>, kLeafBodies> fields;
    V terms[kLocalTerms];
    for (int n = 0; n < kLocalTerms; ++n) terms[n] = all(local.terms[n]);
    for (unsigned i = 0; i < count; i += kLanes) {
      V point[4];
      V far[kFieldTerms];
      hn::LoadInterleaved4(Tag(), &points[i].x, point[0], point[1], point[2], point[3]);
      shift_local(far, kFieldTerms, terms, all(1), point);
      hn::StoreInterleaved4(far[0], far[1], far[2], far[3], Tag(), fields[i].data());
    }
    worker.sum_pairs(sink, points, fields.data());

    for (unsigned i = 0; i < count; ++i) {
      if (!crowds.empty()) {
        const Sink body = sink_for_body(&tree_, leaf, sink.first_body + i, sink.allowed_error);
        const Quad at_centre{};
        CellList none;
        worker.walk<kernels::kBodySink, kFieldTerms>(body, crowds, fields[i].data(), none);
        worker.sum_pairs(body, &at_centre, &fields[i]);
        ++worker.counts.lone_walks;
      }
      give_narrow_field(field_, tree_.rows[sink.first_body + i], request_.pull(),
                        field_from(fields[i].data(), settings_));
    }
  }

  TreeView tree_;
  WalkSettings settings_;
  const FieldRequest& request_;
  kernels::FieldView field_;
  tbb::enumerable_thread_specific<SinkWorker> workers_;
};

WorkCounts walk_tree(const TreeView& tree, const WalkSettings& settings, const FieldRequest& request,
                     const kernels::FieldView& field) {
  Descent descent(tree, settings, request, field);
  descent.descend(tree.root, tree.cells[tree.root], {}, {tree.root});
  return descent.work();
}

}  // namespace virial::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace virial::cpu {
namespace {

HWY_EXPORT(walk_tree);

class LanePass final : public DownwardPass {
 public:
  LanePass(Store& store, const Tree& tree) : store_(store), tree_(tree) {}

  WorkCounts run(const kernels::WalkSettings& settings, const FieldRequest& request, bool adds) override {
    const auto tree = std::apply([](auto... members) { return kernels::TreeView{members...}; }, tree_.arguments());
    const auto field = std::apply([](auto... members) { return kernels::FieldView{members...}; },
                                  field_arguments(store_, request.active, adds));
    WorkCounts work;
    run_on_threads_of(store_.context(),
                      [&] { work = HWY_DYNAMIC_DISPATCH(walk_tree)(tree, settings, request, field); });
    store_.context().end_phase(request.profile, "far and near field");
    return work;
  }

 private:
  Store& store_;
  const Tree& tree_;
};

}  // namespace

std::unique_ptr<DownwardPass> make_lane_pass(Store& store, const Tree& tree) {
  return std::make_unique<LanePass>(store, tree);
}

}  // namespace virial::cpu
#endif
