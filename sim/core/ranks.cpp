// Each exchange begins with a number from every rank to every other: the bytes to come, or a signal of trouble.

#include "sim/core/ranks.hpp"

#include "common/errors.hpp"

namespace virial {
namespace {

constexpr std::int64_t kRegrouping = -1;
constexpr std::int64_t kConcluding = -2;

std::vector<std::int64_t> announce(const Ranks& ranks, const std::vector<std::int64_t>& out) {
  std::vector<std::int64_t> in(ranks.count);
  ranks.network->swap_numbers(out, in);
  return in;
}

void require_calm(const std::vector<std::int64_t>& numbers) {
  if (std::ranges::min(numbers) < 0) throw Cancelled();
}

std::string first_text(const Ranks& ranks, const std::string& own) {
  const std::vector<std::size_t> lengths = ranks.all_gather(own.size());
  const std::vector<char> all = ranks.all_gather_lists(std::vector(own.begin(), own.end()));
  const auto length = std::ranges::find_if(lengths, [](std::size_t letters) { return letters > 0; });
  return length != lengths.end() ? std::string(all.data(), *length) : "";
}

}  // namespace

void Ranks::barrier() const {
  if (are_several()) require_calm(announce(*this, std::vector<std::int64_t>(count)));
}

void Ranks::carry(std::span<const std::span<const std::byte>> out,
                  const std::function<std::span<std::byte>(std::size_t)>& make_room) const {
  if (!are_several()) {
    std::ranges::copy(out[0], make_room(out[0].size()).begin());
    return;
  }
  std::vector<std::int64_t> sizes(count);
  std::ranges::transform(out, sizes.begin(), std::ranges::ssize);
  const std::int64_t sent = std::reduce(sizes.begin(), sizes.end()) - sizes[own];
  sizes = announce(*this, sizes);
  require_calm(sizes);
  std::span<std::byte> room = make_room(std::reduce(sizes.begin(), sizes.end()));
  std::vector<std::span<std::byte>> in;
  for (const std::int64_t size : sizes) {
    in.push_back(room.first(size));
    room = room.subspan(size);
  }
  barrier();  // making room may have failed
  network->swap_bytes(out, in);
  network->bytes_sent += sent;
}

void Ranks::all_reduce_words(std::span<std::uint64_t> words) const {
  if (!are_several()) return;
  barrier();
  network->add_up(words);
  network->bytes_sent += 2 * words.size_bytes() * (count - 1) / count;  // as round a ring
}

std::string Ranks::regroup(const std::string& cause) const {
  while (are_several()) {
    const auto [least, greatest] = std::ranges::minmax(announce(*this, std::vector(count, kRegrouping)));
    if (least == kConcluding) throw Error(cause);
    if (greatest < 0) break;
  }
  return first_text(*this, cause);
}

Conclusion Ranks::conclude(const Conclusion& own_end) const {
  while (are_several() && std::ranges::max(announce(*this, std::vector(count, kConcluding))) != kConcluding) {
  }
  return {all_reduce_max(own_end.status), first_text(*this, own_end.message)};
}

}  // namespace virial
