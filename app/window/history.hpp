#pragma once

#include <utility>
#include <vector>

#include "app/live/staging.hpp"

namespace virial::app {

/// All that the user can edit.
struct Draft {
  RunSpec spec;
  std::vector<Event> edits;
  Staging staging;

  bool operator==(const Draft&) const = default;
};

/// The drafts of one scene, for undo and redo.
class History {
 public:
  void start(Draft first) {
    drafts_ = {std::move(first)};
    now_ = 0;
  }
  /// What was undone can then not be redone.
  void add(Draft next) {
    constexpr std::size_t kMost = 500;
    drafts_.resize(now_ + 1);
    if (drafts_.size() == kMost) drafts_.erase(drafts_.begin());
    now_ = drafts_.size();
    drafts_.push_back(std::move(next));
  }
  Draft& present() { return drafts_[now_]; }

  [[nodiscard]] bool can_undo() const { return now_ > 0; }
  [[nodiscard]] bool can_redo() const { return now_ + 1 < drafts_.size(); }
  const Draft& undo() { return drafts_[can_undo() ? --now_ : now_]; }
  const Draft& redo() { return drafts_[can_redo() ? ++now_ : now_]; }

 private:
  std::vector<Draft> drafts_{1};
  std::size_t now_ = 0;
};

}  // namespace virial::app
