// The processes that share a run, as one of them sees them.
//
// Every function that communicates is collective: all ranks call it, in the same order. A rank that fails calls
// regroup() or conclude() instead, which makes the others' next call throw Cancelled. So no rank is left waiting.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace virial {

/// Carries bytes between ranks. Each span of spans has an entry for each rank.
class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  virtual void swap_numbers(std::span<const std::int64_t> out, std::span<std::int64_t> in) = 0;
  virtual void swap_bytes(std::span<const std::span<const std::byte>> out,
                          std::span<const std::span<std::byte>> in) = 0;
  /// Replaces each word by its sum over the ranks.
  virtual void add_up(std::span<std::uint64_t> words) = 0;

  std::uint64_t bytes_sent = 0;  ///< to other ranks
};

struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
  /// The part of it within another, counted from that one's start.
  [[nodiscard]] Stretch within(const Stretch& other) const {
    const auto inside = [&](std::size_t place) { return std::clamp(place, other.first, other.end) - other.first; };
    return {inside(first), inside(end)};
  }
};

/// How a command ended.
struct Conclusion {
  int status = 0;
  std::string message;
};

/// By default a process is alone, and then nothing here costs anything.
struct Ranks {
  Network* network = nullptr;
  unsigned own = 0;
  unsigned count = 1;
  unsigned own_on_machine = 0;
  unsigned count_on_machine = 1;

  [[nodiscard]] bool are_several() const { return count > 1; }
  [[nodiscard]] bool is_first() const { return own == 0; }

  /// A rank's even share of so many things.
  [[nodiscard]] Stretch stretch_of(std::size_t things, unsigned rank) const {
    return {things * rank / count, things * (rank + 1) / count};
  }
  [[nodiscard]] Stretch own_stretch(std::size_t things) const { return stretch_of(things, own); }

  /// Sends a list to each rank. Returns what came, in the order of the ranks, in the memory of `room`.
  template <class T>
  [[nodiscard]] std::vector<T> all_to_all(const std::vector<std::vector<T>>& to_each, std::vector<T> room = {}) const {
    std::vector<std::span<const std::byte>> out;
    out.reserve(count);
    for (const std::vector<T>& list : to_each) out.push_back(std::as_bytes(std::span(list)));
    return deliver(out, std::move(room));
  }
  /// The same with one list for all.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather_lists(const std::vector<T>& list) const {
    return deliver<T>(std::vector(count, std::as_bytes(std::span(list))));
  }
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) const {
    return all_gather_lists(std::vector{value});
  }

  /// The same bits on every rank.
  template <class T, class Combine = std::plus<>>
  [[nodiscard]] T all_reduce(const T& value, const Combine& combine = {}) const {
    if (!are_several()) return value;
    const std::vector<T> all = all_gather(value);
    return std::accumulate(all.begin() + 1, all.end(), all.front(), combine);
  }
  [[nodiscard]] bool all_reduce_or(bool holds) const { return all_reduce(holds ? 1 : 0) > 0; }
  template <class T>
  [[nodiscard]] T all_reduce_max(const T& value) const {
    return all_reduce(value, [](const T& a, const T& b) { return std::max(a, b); });
  }
  void all_reduce_words(std::span<std::uint64_t> words) const;
  /// Waits for all.
  void barrier() const;

  /// After an exception, so that the ranks can go on together. Returns the first cause that is not empty.
  [[nodiscard]] std::string regroup(const std::string& cause) const;
  /// The last call. Returns the first failure that has a message, or else the worst status.
  [[nodiscard]] Conclusion conclude(const Conclusion& own_end) const;

  [[nodiscard]] std::uint64_t bytes_sent() const { return network != nullptr ? network->bytes_sent : 0; }

  bool operator==(const Ranks&) const = default;

 private:
  template <class T>
  [[nodiscard]] std::vector<T> deliver(std::span<const std::span<const std::byte>> out,
                                       std::vector<T> arrivals = {}) const {
    static_assert(std::is_trivially_copyable_v<T>);
    carry(out, [&](std::size_t bytes) {
      arrivals.resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(arrivals));
    });
    return arrivals;
  }
  void carry(std::span<const std::span<const std::byte>> out,
             const std::function<std::span<std::byte>(std::size_t)>& make_room) const;
};

}  // namespace virial
