#include "sim/ranks/domains.hpp"

#include "sim/ranks/domain_kernels.inl"
#include "sim/state/store_kernels.inl"
#include "sim/tree/tree.hpp"

namespace virial {
namespace {

using kernels::WholeKey;

constexpr Column<Identity> kIdentity{"identity"};

/// It spans thousands of the frame's lengths, and what lies beyond wraps round.
kernels::Vector grid_about(const ReferenceFrame& frame) {
  const double side = 0x1p13 * frame.length;
  const double before = side * share_before_origin(side);
  return grid_of(
      {.origin = frame.origin - Vec3{before, before, before}, .length = std::ldexp(side, -kernels::kSpanBits)});
}

/// The start of the largest cell that begins after one key, and no later than the other.
WholeKey roundest_between(const WholeKey& low, const WholeKey& high) {
  const auto rounded = [](std::uint64_t a, std::uint64_t b) { return a == b ? b : b & ~(std::bit_floor(a ^ b) - 1); };
  return low.coarse != high.coarse ? WholeKey{rounded(low.coarse, high.coarse), 0}
                                   : WholeKey{high.coarse, rounded(low.fine, high.fine)};
}

}  // namespace

Splitters balance(Store& store, const ReferenceFrame& frame, double work) {
  constexpr unsigned kSamples = 1024;
  constexpr double kSlack = 0.01;  // of a rank's work, which buys a splitter with fewer corners
  struct Weighed {
    WholeKey key;
    double work;
  };
  Context& context = store.context();
  const Array<WholeKey> keys(context, std::min(store.size(), kSamples));
  context.run(kernels::sample_whole_keys, keys.size(), store[kPositionAndMass], store.size(), grid_about(frame), keys);
  std::vector<Weighed> samples;
  for (const WholeKey& key : context.downloaded(keys))
    samples.push_back({key, work / static_cast<double>(keys.size())});
  samples = store.ranks().all_gather_lists(samples);
  std::ranges::stable_sort(samples, [](const Weighed& a, const Weighed& b) { return is_before(a.key, b.key); });
  double total = 0;
  for (Weighed& sample : samples) total += std::exchange(sample.work, total + sample.work / 2);

  const unsigned ranks = store.ranks().count;
  const auto key_at = [&](double rank) {
    return std::ranges::lower_bound(samples.begin(), samples.end() - 1, total * rank / ranks, {}, &Weighed::work)->key;
  };
  Splitters splitters;
  for (unsigned rank = 1; rank < ranks; ++rank) {
    const WholeKey splitter = roundest_between(key_at(rank - kSlack), key_at(rank + kSlack));
    splitters.insert(splitters.end(), {splitter.coarse, splitter.fine});
  }
  return splitters;
}

Migrants::Migrants(Store& store, const Splitters& splitters, const ReferenceFrame& frame) : store_(store) {
  Context& context = store.context();
  const Array<std::uint64_t> words = context.uploaded<std::uint64_t>(splitters);
  const Array<unsigned> all_goals(context, store.size());
  context.run(kernels::find_migrants, store.size(), store[kPositionAndMass], grid_about(frame),
              reinterpret_cast<const WholeKey*>(words.data()), store.ranks().count, store.ranks().own, all_goals);
  const Array<unsigned> rows = store.select(all_goals.data());
  const Array<unsigned> goals(context, rows.size());
  context.run(kernels::gather_rows, rows.size(), rows, 1, all_goals, goals);
  rows_ = context.downloaded(rows);
  goals_ = context.downloaded(goals);
}

void Migrants::send_home() {
  std::vector<std::vector<unsigned>> parcels(store_.ranks().count);
  for (std::size_t i = 0; i < rows_.size(); ++i) parcels[goals_[i] - 1].push_back(rows_[i]);
  for (std::vector<unsigned>& parcel : parcels) {
    if (!parcel.empty()) parcel = store_.pack(parcel);
  }
  store_.trade(rows_, store_.ranks().all_to_all(parcels));
}

void write_identities(Store& store, const Bodies& bodies) {
  std::vector<Identity> identities(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) identities[i] = identity_of(bodies, i);
  store.require(kIdentity);
  store.write(store[kIdentity], identities.data());
}

Bodies read_constants(Store& store, Transfer& transfer, const Bodies& like) {
  std::vector<Identity> identities(store.size());
  store.read(kIdentity, identities.data());
  Bodies bodies{.mass = transfer.read_masses(),
                .columns = store.read_host_columns(),
                .names = like.names,
                .globes = like.globes,
                .domain = {like.ranks(), like.whole_size(), {}, like.has_softenings()}};
  give_identities(bodies, identities);
  return bodies;
}

std::vector<Motion> gather_motion(Store& store, std::span<const std::uint32_t> places,
                                  const std::function<std::vector<Motion>(std::span<const std::uint32_t>)>& read) {
  if (places.empty()) return {};
  std::vector<std::uint32_t> rising(places.begin(), places.end());
  std::ranges::sort(rising);
  Context& context = store.context();
  const Array<unsigned> wanted = context.uploaded<unsigned>(rising);
  const Array<unsigned> found(context, rising.size());
  context.zero_words(found.data(), found.size());
  context.run(kernels::find_places, store.size(), reinterpret_cast<const unsigned*>(store[kIdentity]),
              offsetof(Identity, place) / sizeof(unsigned), sizeof(Identity) / sizeof(unsigned), wanted, wanted.size(),
              found);
  const std::vector<unsigned> numbers = context.downloaded(found);
  std::vector<std::uint32_t> own;
  std::vector<std::uint32_t> own_places;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == 0) continue;
    own.push_back(numbers[i] - 1);
    own_places.push_back(rising[i]);
  }
  const std::vector<Motion> all = store.ranks().all_gather_lists(read(own));
  const std::vector<std::uint32_t> all_places = store.ranks().all_gather_lists(own_places);
  std::map<std::uint32_t, Motion> by_place;
  for (std::size_t i = 0; i < all.size(); ++i) by_place[all_places[i]] = all[i];
  std::vector<Motion> motion(places.size());
  std::ranges::transform(places, motion.begin(), [&](std::uint32_t place) { return by_place.at(place); });
  return motion;
}

}  // namespace virial
