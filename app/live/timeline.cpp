#include "app/live/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace virial::app {
namespace {

constexpr std::size_t kMostEntries = 300;

/// Ids, types, masses, lineages and styles are shared with the checkpoint before, while the bodies are the same.
std::size_t bytes_of(const Bodies* constants, const Bodies* before) {
  std::size_t each =
      2 * sizeof(Vec3) + (constants == before ? 0 : 23) + (constants->gas.empty() ? 0 : sizeof(GasState));
  for (const HostColumn& column : constants->columns)
    each += constants != before || column.about.lifetime == Lifetime::conserved ? column.about.bytes() : 0;
  return constants->size() * each;
}

}  // namespace

std::size_t Timeline::bytes() const {
  std::size_t sum = 0;
  const Bodies* before = nullptr;
  for (const Entry& entry : entries_) {
    const Bodies* constants = entry.state.constants.get();
    sum += bytes_of(constants, before) * (entry.comparison_run ? 2 : 1);
    before = constants;
  }
  return sum;
}

bool Timeline::has_room(const Bodies* constants) const {
  const Bodies* last = entries_.empty() ? nullptr : entries_.back().state.constants.get();
  return entries_.size() < kMostEntries && bytes() + bytes_of(constants, last) <= budget_;
}

bool Timeline::make_room(const Bodies* constants, std::uint64_t spared) {
  if (bytes_of(constants, nullptr) > budget_) return false;
  while (!has_room(constants)) {
    // The gap that its loss would leave, which matters less the longer ago it is, and more at the start or an edit.
    const auto loss = [&](std::size_t i) {
      if (entries_[i].mark.id == spared) return HUGE_VAL;
      const double gap = entries_[i].weight + (i + 1 < entries_.size() ? entries_[i + 1].weight : 1);
      const bool landmark = i == 0 || entries_[i].mark.is_before_edit;
      return (landmark ? 100 : 1) * gap / std::sqrt(static_cast<double>(next_id_ - entries_[i].mark.id));
    };
    std::size_t victim = 0;
    for (std::size_t i = 1; i < entries_.size(); ++i) victim = loss(i) < loss(victim) ? i : victim;
    if (entries_[victim].mark.id == spared) return false;
    if (victim + 1 < entries_.size()) entries_[victim + 1].weight += entries_[victim].weight;
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(victim));
  }
  return true;
}

void Timeline::add(Entry entry) {
  entry.mark = {next_id_++, entry.state.bodies.time, entry.state.progress.seconds, entry.live.edits_done};
  entries_.push_back(std::move(entry));
}

void Timeline::mark_last_as_before_edit() {
  if (!entries_.empty()) entries_.back().mark.is_before_edit = true;
}

const Timeline::Entry* Timeline::find(std::uint64_t id) const {
  const auto found = std::ranges::find(entries_, id, [](const Entry& entry) { return entry.mark.id; });
  return found != entries_.end() ? &*found : nullptr;
}

void Timeline::drop_after(std::uint64_t id) {
  std::erase_if(entries_, [id](const Entry& entry) { return entry.mark.id > id; });
}

std::vector<TimelineMark> Timeline::marks() const {
  std::vector<TimelineMark> marks(entries_.size());
  std::ranges::transform(entries_, marks.begin(), &Entry::mark);
  return marks;
}

}  // namespace virial::app
