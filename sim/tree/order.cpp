#include "sim/tree/order.hpp"

#include <bit>

#include "common/errors.hpp"
#include "sim/tree/order_kernels.inl"

namespace virial {
namespace {

/// Ranking them costs the square of their number, so only crowds, whose keys would tie, get the most.
unsigned samples_for(unsigned bodies, bool has_crowds) {
  const unsigned wanted = has_crowds ? bodies / 512 : std::min(bodies / 512, 256 + bodies / 8192);
  return std::min<unsigned>(std::bit_floor(wanted + 2) - 1, kernels::kMostSamples);
}

}  // namespace

void Order::release() {
  samples_ = {};
  edges_ = {};
  bins_ = {};
  bits_ = 0;
}

unsigned Order::bins() const { return (1U << (bits_ + kernels::kBinBits)) + 1; }

bool Order::has_bins(const kernels::Vector& grid) const {
  return are_rows_sorted_ && bits_ > 0 && std::ranges::equal(grid.axis, grid_.axis);
}

Order::Filing Order::start_filing(const Job& job) {
  bins_.fit(context_, bins());
  context_.zero_words(bins_.data(), bins());
  return {job.grid, edges_.data(), bits_, bins_.data(), job.words};
}

void Order::sort_by_bins(const Job& job, bool are_filed) {
  if (!are_filed) context_.run(kernels::file_bodies, store_.size(), job.bodies, start_filing(job));
  context_.scan(bins_.data(), bins());
  context_.run(kernels::fill_bins, store_.size(), bins_, bits_, job.words);
  context_.run(kernels::settle_bins, store_.size(), job.bodies, job.grid, store_[kBodyOfRow], bins_, bits_, job.words,
               job.rows, job.summary);
}

void Order::rest_bins() {
  constexpr unsigned kLongestRest = 256;
  bits_ = 0;
  rests_left_ = std::exchange(next_rest_, std::min(2 * next_rest_, kLongestRest));
}

void Order::sort_quickly(const Job& job, bool has_crowds) {
  const unsigned count = store_.size();
  const unsigned samples = samples_for(count, has_crowds);
  bits_ = 0;
  samples_.fit(context_, samples);
  edges_.fit(context_, samples + 2);
  context_.run(kernels::sample_keys, samples, job.bodies, count, job.grid, samples_);
  if (store_.ranks().are_several() && samples > 16) context_.run(kernels::fence_samples, 1, samples, samples_);
  context_.run(kernels::cut_stretches, {samples, 128}, samples_, edges_);
  context_.run(kernels::squeeze_keys, count, job.bodies, job.grid, edges_, std::bit_width(samples), job.words);
  context_.sort(job.words, count);
  context_.run(kernels::settle_ties, count, job.bodies, job.grid, store_[kBodyOfRow], job.words, job.rows, job.summary);
}

void Order::sort_thoroughly(const Job& job, const std::stop_token& stop) {
  for (unsigned quarter = 0; quarter < 4; ++quarter) {
    throw_if_stopped(stop);
    context_.run(kernels::take_key_quarter, store_.size(), job.bodies, job.grid, store_.row_of_body(), quarter,
                 job.words);
    context_.sort(job.words, store_.size());
  }
  context_.run(kernels::list_whole_keys, store_.size(), job.bodies, job.grid, job.words, job.rows);
}

// A rank's bodies come and go.
void Order::keep(const Job& job) {
  constexpr unsigned kInStretch = 48;  // and up to twice as many
  const unsigned stretches = std::bit_floor(store_.size() / kInStretch);
  if (bits_ > 0) next_rest_ = 1;
  bits_ = 0;
  rests_left_ -= std::min(rests_left_, 1U);
  if (rests_left_ > 0 || stretches < 2 || store_.ranks().are_several()) return;
  edges_.fit(context_, stretches + 1);
  context_.run(kernels::keep_edges, stretches + 1, job.words, store_.size(), std::countr_zero(stretches), edges_);
  bits_ = std::countr_zero(stretches);
  grid_ = job.grid;
}

}  // namespace virial
