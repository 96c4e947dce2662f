#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

namespace virial {

/// Values that some bodies have, by their places. It is a sorted array, as a run of planetesimals copies it at every
/// merger. So entries are best added in rising order, and adding one moves the others.
template <class T>
class PlaceMap {
 public:
  using value_type = std::pair<std::size_t, T>;                             // NOLINT(readability-identifier-naming)
  using const_iterator = typename std::vector<value_type>::const_iterator;  // NOLINT(readability-identifier-naming)

  PlaceMap() = default;
  /// In rising order.
  PlaceMap(std::initializer_list<value_type> entries) : entries_(entries) {}

  [[nodiscard]] const_iterator begin() const { return entries_.begin(); }
  [[nodiscard]] const_iterator end() const { return entries_.end(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }
  void reserve(std::size_t count) { entries_.reserve(count); }

  /// Null if it has none.
  [[nodiscard]] const T* find(std::size_t place) const {
    const auto found = lower_bound(place);
    return found != end() && found->first == place ? &found->second : nullptr;
  }
  [[nodiscard]] bool contains(std::size_t place) const { return find(place) != nullptr; }
  [[nodiscard]] const T& at(std::size_t place) const {
    if (const T* value = find(place)) return *value;
    throw std::out_of_range("no such body");
  }
  T& operator[](std::size_t place) {
    const auto found = begin() + (lower_bound(place) - entries_.cbegin());
    return (found != end() && found->first == place ? found : entries_.emplace(found, place, T()))->second;
  }
  void erase(std::size_t place) {
    if (contains(place)) entries_.erase(lower_bound(place));
  }

  bool operator==(const PlaceMap&) const = default;

 private:
  /// Places are distinct, so where nearly all bodies have an entry, only a few can be this one's.
  [[nodiscard]] const_iterator lower_bound(std::size_t place) const {
    if (empty() || place > entries_.back().first) return end();
    const auto later = static_cast<std::ptrdiff_t>(std::min(size(), entries_.back().first - place + 1));
    const auto earlier = static_cast<std::ptrdiff_t>(std::min(size(), place + 1));
    return std::ranges::lower_bound(end() - later, begin() + earlier, place, {}, &value_type::first);
  }

  std::vector<value_type> entries_;
};

}  // namespace virial
