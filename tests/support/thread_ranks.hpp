// Ranks as threads of one process, so that tests need no MPI for any number of them.
#pragma once

#include <barrier>
#include <future>

#include "sim/core/ranks.hpp"

namespace virial::test {

class ThreadNetwork final : public Network {
 public:
  struct Board {
    explicit Board(unsigned count) : barrier(count), posts(count) {}

    std::barrier<> barrier;
    std::vector<std::span<const std::span<const std::byte>>> posts;
  };

  ThreadNetwork(Board& board, unsigned own) : board_(board), own_(own) {}

  void swap_bytes(std::span<const std::span<const std::byte>> out, std::span<const std::span<std::byte>> in) override {
    board_.posts[own_] = out;
    board_.barrier.arrive_and_wait();
    for (std::size_t rank = 0; rank < in.size(); ++rank) std::ranges::copy(board_.posts[rank][own_], in[rank].begin());
    board_.barrier.arrive_and_wait();
  }

  void swap_numbers(std::span<const std::int64_t> out, std::span<std::int64_t> in) override {
    std::vector<std::span<const std::byte>> from(in.size());
    std::vector<std::span<std::byte>> to(in.size());
    for (std::size_t rank = 0; rank < in.size(); ++rank) {
      from[rank] = std::as_bytes(out.subspan(rank, 1));
      to[rank] = std::as_writable_bytes(in.subspan(rank, 1));
    }
    swap_bytes(from, to);
    if (!at_each_exchange) return;
    if (own_ == 0) at_each_exchange();
    board_.barrier.arrive_and_wait();
  }

  void add_up(std::span<std::uint64_t> words) override {
    const std::size_t count = board_.posts.size();
    std::vector<std::uint64_t> all(count * words.size());
    std::vector<std::span<std::byte>> to(count);
    for (std::size_t rank = 0; rank < count; ++rank)
      to[rank] = std::as_writable_bytes(std::span(all).subspan(rank * words.size(), words.size()));
    swap_bytes(std::vector(count, std::as_bytes(words)), to);
    std::ranges::fill(words, 0);
    for (std::size_t i = 0; i < all.size(); ++i) words[i % words.size()] += all[i];
  }

  /// If all ranks set it, the first calls it while the others wait.
  std::function<void()> at_each_exchange;

 private:
  Board& board_;
  unsigned own_;
};

/// What `work(ranks)` returns on the first rank. It throws if any rank does.
template <class Work>
auto on_ranks(unsigned count, const Work& work) {
  ThreadNetwork::Board board(count);
  const auto serve = [&](unsigned own) {
    ThreadNetwork network(board, own);
    const Ranks ranks{&network, own, count};
    decltype(work(ranks)) result{};
    Conclusion end;
    try {
      result = work(ranks);
    } catch (const std::exception& failure) {
      end = {1, dynamic_cast<const std::runtime_error*>(&failure) != nullptr ? failure.what() : ""};
    }
    if (end = ranks.conclude(end); end.status != 0) throw std::runtime_error(end.message);
    return result;
  };
  std::vector<std::future<decltype(serve(0))>> others;
  for (unsigned own = 1; own < count; ++own) others.push_back(std::async(std::launch::async, serve, own));
  return serve(0);
}

}  // namespace virial::test
