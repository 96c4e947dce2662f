// The multipole solver's downward pass: depth first, with SIMD lanes over a sink's sources.

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

#include "sim/core/parallel.hpp"
#include "sim/cpu/fmm_tree.hpp"
#include "sim/cpu/solver.hpp"
#include "sim/fmm/walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/cpu/fmm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace virial::cpu::HWY_NAMESPACE {

#include "sim/cpu/lanes.inl"

#include "sim/physics/terms.inl"

#include "sim/physics/expansion.inl"

#include "sim/cpu/fmm_lanes.inl"

using fmm::SinkKind;
using fmm::Verdict;
constexpr std::size_t kBatch = 64;  // sources staged at a time
constexpr fmm::Cell kMasslessCell{};
constexpr fmm::Moments kNoMoments{};
constexpr int kFieldTerms = 4;
constexpr std::size_t kVerdicts = static_cast<std::size_t>(Verdict::ignore) + 1;

/// One thread's work on one sink at a time.
class SinkWorker {
 public:
  SinkWorker(const fmm::Tree& tree, const fmm::WalkSettings& settings, Quantity quantity, Accuracy accuracy)
      : tree_(tree), settings_(settings), quantity_(quantity), refine_(accuracy == Accuracy::high) {}

  /// Adds what the sink absorbs to the first `Terms` of `local`, notes its near leaves, and lists what it defers.
  template <SinkKind Kind, int Terms>
  void walk(const fmm::Sink& sink, const CellList& sources, float* local, CellList& deferred) {
    for (CellList& list : judged_) list.clear();
    for (judge_all<Kind>(sink, sources); !list_of(Verdict::open).empty(); judge_all<Kind>(sink, children_)) {
      children_.clear();
      for (const unsigned opened : list_of(Verdict::open)) {
        const std::size_t before = children_.size();
        children_.resize(before + tree_.first_child[opened + 1] - tree_.first_child[opened]);
        std::iota(children_.begin() + static_cast<std::ptrdiff_t>(before), children_.end(), tree_.first_child[opened]);
      }
      list_of(Verdict::open).clear();
    }
    deferred = list_of(Verdict::defer);
    absorb<Terms>(sink.cell, local);
    counts.expansions += list_of(Verdict::absorb).size();
  }

  /// Adds the near leaves' pull or wells to the field terms of each of the sink's bodies.
  void sum_pairs(const fmm::Sink& sink, const Point<float>* targets, std::array<float, kFieldTerms>* fields) {
    const unsigned count = sink.end_body - sink.first_body;
    counts.pairs += count * near_.gather(tree_, sink, list_of(Verdict::sum_pairs));
    for (unsigned i = 0; i < count; ++i) {
      if (quantity_ == Quantity::potential) {
        fields[i][0] += near_.sum_depths(targets[i], i, settings_.softening);
      } else if (refine_) {
        near_.add_pulls<true>(targets[i], settings_.softening.squared, &fields[i][1]);
      } else {
        near_.add_pulls<false>(targets[i], settings_.softening.squared, &fields[i][1]);
      }
    }
  }

  fmm::WorkCounts counts;

 private:
  CellList& list_of(Verdict verdict) { return judged_[static_cast<unsigned>(verdict)]; }

  /// In separate loops, so that the costly one vectorises and none branches on a verdict.
  template <SinkKind Kind>
  void judge_all(const fmm::Sink sink, const CellList& sources) {
    const fmm::WalkSettings settings = settings_;
    const fmm::Tree tree = tree_;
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
        accurate[i] = fmm::is_accurate(sink, {distance2[i], radius[i], mass[i]}, settings);
      for (std::size_t i = 0; i < count; ++i) {
        const unsigned source = sources[first + i];
        const Verdict verdict = fmm::judge<Kind>(sink, {distance2[i], radius[i], mass[i]}, tree.first_body + source,
                                                 accurate[i] != 0, !tree.is_leaf(source));
        *ends[static_cast<unsigned>(verdict)]++ = source;
      }
    }
    for (std::size_t list = 0; list < kVerdicts; ++list) judged_[list].resize(ends[list] - judged_[list].data());
  }

  template <int Terms>
  void absorb(const fmm::Cell sink, float* local) {
    const CellList& absorbed = list_of(Verdict::absorb);
    V sums[Terms];
    for (V& sum : sums) sum = all(0);
    for (std::size_t first = 0; first < absorbed.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, absorbed.size() - first);
      std::array<Transposer<2>, kBatch / kLanes> cells;
      std::array<Transposer<fmm::kStoredMoments / 4>, kBatch / kLanes> moments;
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
        add_multipole_to_local(sums, Terms, multipole, seen.to_sink, all(settings_.softening.squared),
                               all(settings_.softening.floor_squared));
      }
    }
    for (int n = 0; n < Terms; ++n) local[n] += sum_of(sums[n]);
  }

  fmm::Tree tree_;
  fmm::WalkSettings settings_;
  Quantity quantity_;
  bool refine_;
  std::array<CellList, kVerdicts> judged_;
  CellList children_;
  NearBodies near_;
};

class DownwardPass {
 public:
  DownwardPass(TreeBuilder& builder, Accuracy accuracy, const FieldRequest& request, Field& field)
      : tree_(builder.tree()),
        frame_(builder.frame()),
        settings_(fmm::WalkSettings::of(accuracy, request.softening, frame_)),
        request_(request),
        field_(field),
        workers_(SinkWorker(tree_, settings_, request.quantity, accuracy)) {}

  /// A worker's scratch is never held across the parallel loop, in which its thread may take up another sink.
  void descend(unsigned cell, const fmm::Cell& parent, const fmm::Local& inherited, const CellList& sources) {
    throw_if_stopped(request_.stop);
    fmm::Sink sink = fmm::sink_for_cell(tree_, cell);
    fmm::Local local{};
    fmm::shift_local<kLocalTerms>(local.terms, inherited, fmm::offset_between(parent, sink.cell));
    fmm::AccelerationGuess guess(sink, settings_);
    for (const unsigned source : sources) guess.add(tree_, source);
    sink.allowed_error = guess.allowed_error(local);
    if (tree_.is_leaf(cell)) return finish_leaf(cell, sink, local, sources);

    CellList deferred;
    workers_.local().walk<SinkKind::branch, kLocalTerms>(sink, sources, local.terms, deferred);
    const unsigned first = tree_.first_child[cell];
    const unsigned children = tree_.first_child[cell + 1] - first;
    parallel_for(children, tree_.is_leaf(first) ? children : 1,
                 [&](std::size_t i) HWY_ATTR { descend(first + i, sink.cell, local, deferred); });
  }

  void report(Profile& profile) const {
    for (const SinkWorker& worker : workers_) worker.counts.report(profile);
  }

 private:
  void finish_leaf(unsigned leaf, const fmm::Sink& sink, fmm::Local& local, const CellList& sources) {
    SinkWorker& worker = workers_.local();
    CellList crowds;
    worker.walk<SinkKind::leaf, kLocalTerms>(sink, sources, local.terms, crowds);
    const Point<float>* points = tree_.points + sink.first_body;
    const unsigned count = sink.end_body - sink.first_body;
    std::array<std::array<float, kFieldTerms>, fmm::kLeafBodies> fields;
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
        const fmm::Sink body = fmm::sink_for_body(tree_, leaf, sink.first_body + i, sink.allowed_error);
        const Point<float> at_centre{};
        CellList none;
        worker.walk<SinkKind::body, kFieldTerms>(body, crowds, fields[i].data(), none);
        worker.sum_pairs(body, &at_centre, &fields[i]);
        ++worker.counts.lone_walks;
      }
      store_result(field_, tree_.order[sink.first_body + i], request_, frame_,
                   {fields[i][1], fields[i][2], fields[i][3]}, fields[i][0]);
    }
  }

  fmm::Tree tree_;
  Frame frame_;
  fmm::WalkSettings settings_;
  const FieldRequest& request_;
  Field& field_;
  tbb::enumerable_thread_specific<SinkWorker> workers_;
};

void walk_tree(TreeBuilder& builder, Accuracy accuracy, const FieldRequest& request, Field& field) {
  DownwardPass pass(builder, accuracy, request, field);
  const unsigned root = builder.planes().root();
  pass.descend(root, builder.tree().cells[root], {}, {root});
  if (request.profile != nullptr) pass.report(*request.profile);
}

}  // namespace virial::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace virial::cpu {
namespace {

HWY_EXPORT(walk_tree);

class FmmSolver final : public FieldSolver {
 public:
  FmmSolver(std::size_t count, Accuracy accuracy) : builder_(count), accuracy_(accuracy) {}

  void evaluate(std::span<const Point<double>> bodies, const FieldRequest& request, Field& field) override {
    builder_.build(bodies, request);
    HWY_DYNAMIC_DISPATCH(walk_tree)(builder_, accuracy_, request, field);
    request.end_phase("far and near field");
  }

  [[nodiscard]] std::size_t bytes_in_use() const override { return builder_.bytes_in_use(); }

 private:
  TreeBuilder builder_;
  Accuracy accuracy_;
};

}  // namespace

std::unique_ptr<FieldSolver> make_fmm_solver(std::size_t count, Accuracy accuracy) {
  return std::make_unique<FmmSolver>(count, accuracy);
}

}  // namespace virial::cpu
#endif
