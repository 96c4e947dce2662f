#include "sim/integrate/subsystem.hpp"

#include "common/errors.hpp"
#include "sim/core/point.hpp"
#include "sim/integrate/subsystem_kernels.inl"

namespace virial {

using kernels::SubsystemClock;
using kernels::ticks_at;

// Each substep sums all members for those that are due, and twice in a span each walks the tree alone.
unsigned Subsystem::most_members(const Store& store) {
  return std::min(store.size() / 64, store.context().device().is_gpu ? 8192U : 2048U);
}

Subsystem::Subsystem(Engine& engine)
    : engine_(engine),
      context_(engine.context()),
      store_(engine.store()),
      flags_(context_, store_.size()),
      clock_(context_, 1),
      words_(context_, 2 * std::size_t{most_members(store_)}),
      bodies_(context_, most_members(store_)),
      velocities_(context_, bodies_.size()),
      softenings_(store_[kSoftening] != nullptr ? Array<double>(context_, bodies_.size()) : Array<double>()),
      rungs_(context_, bodies_.size()),
      demands2_(context_, bodies_.size()),
      heavy_(context_, kernels::kMostHeavy),
      points_(context_, 2 * bodies_.size()),
      due_(context_, bodies_.size()),
      field_(context_, bodies_.size()) {}

auto Subsystem::arguments() const {
  return std::tuple(clock_.data(), words_.data(), bodies_.data(), velocities_.data(), softenings_.data(), rungs_.data(),
                    demands2_.data(), heavy_.data());
}

unsigned Subsystem::advance(const Rows& rows, const kernels::RungRule& rule, const FieldRequest& now, double dt,
                            unsigned outer, unsigned count) {
  count_ = count;
  context_.zero_words(clock_.data(), sizeof(SubsystemClock) / sizeof(unsigned));
  context_.run(kernels::list_fast_bodies, store_.size(), rows.rungs, outer, store_[kBodyOfRow], flags_, clock_, words_);
  context_.sort(words_.data(), count);
  context_.run(kernels::gather_members, count, arguments(), store_[kPositionAndMass], store_[kSoftening], rows.rungs,
               rows.demands2, rows.heavy, rule);
  find_outer_field(rule, now, outer);
  context_.run(kernels::judge_outer_field, count, clock_, words_, field_arguments(store_), store_[kSoftening], rule);
  const unsigned needed = context_.download(clock_.data()).outer_rung;
  if (needed > outer) return needed;
  context_.run(kernels::kick_by_outer_field, count, arguments(), store_[kVelocity], field_arguments(store_),
               ticks_at(outer), rule);
  take_substeps(rule, now, dt, ticks_at(outer));
  return needed;
}

void Subsystem::close(const Rows& rows, const kernels::RungRule& rule, const FieldRequest& now, unsigned outer) {
  context_.run(kernels::return_members, count_, arguments(), store_[kPositionAndMass], store_[kVelocity], rows.demands2,
               rows.active, rows.failed);
  find_outer_field(rule, now, outer);
  context_.run(kernels::kick_by_outer_field, count_, arguments(), store_[kVelocity], field_arguments(store_),
               ticks_at(outer), rule);
}

void Subsystem::find_outer_field(const kernels::RungRule& rule, FieldRequest now, unsigned outer) {
  now.active = flags_.data();
  now.active_count = count_;
  context_.run(kernels::hide_members, count_, words_, store_[kPositionAndMass], store_[kSoftening], rule, outer,
               store_[kFloat32Field]);
  engine_.note_moves();
  engine_.evaluate(now);
  context_.run(kernels::show_members, count_, words_, bodies_, store_[kPositionAndMass]);
  engine_.note_moves();
}

// The clock is on the device, so the host queues as many substeps as it expects, and only then looks.
void Subsystem::take_substeps(const kernels::RungRule& rule, const FieldRequest& now, double dt, unsigned span) {
  constexpr unsigned kMostQueued = 64;
  const Items subgroups(context_.device().is_gpu ? std::min(count_, kernels::kResidentWarps * context_.units())
                        : count_ > 256           ? context_.units()
                                                 : 1,
                        1);
  SubsystemClock clock = context_.download(clock_.data());
  context_.end_phase(now.profile, "kick and drift");
  while (clock.now < span) {
    throw_if_stopped(now.stop);
    for (unsigned left = std::min(divide_up(span - clock.now, ticks_at(clock.deepest)), kMostQueued); left > 0;
         --left) {
      context_.run(kernels::advance_subsystem_clock, 1, clock_, span);
      context_.run(kernels::drift_members, count_, arguments(), dt / kernels::kTicks, to_kernel(now.frame),
                   now.gravity.softening, Softening<float>::of(0).squared, points_, due_);
      context_.run(kernels::change_members_steps, subgroups, arguments(), count_, points_, due_,
                   static_cast<float>(now.scale_from(now.frame.length)), rule, field_);
    }
    clock = context_.download(clock_.data());
  }
  was_too_deep_ = was_too_deep_ || clock.too_deep != 0;
  engine_.count_evaluations(clock.updates);
  context_.end_phase(now.profile, "fast bodies");
  if (now.profile == nullptr) return;
  now.profile->count("fast substeps", clock.substeps);
  now.profile->count("fast forces", clock.updates);
}

}  // namespace virial
