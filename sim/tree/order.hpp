#pragma once

#include <stop_token>

#include "sim/state/columns.hpp"
#include "sim/tree/keys.inl"

namespace virial {

/// The ways to put bodies in the order of their keys, which all give the same one. order_kernels.inl describes them.
class Order {
 public:
  struct Job {
    const kernels::Body* bodies;
    kernels::Vector grid;
    std::uint64_t* words;  ///< two for each body; the second half gets the coarse keys
    unsigned* rows;
    kernels::TreeSummary* summary;  ///< hears if there were too many ties
  };
  /// For a kernel's FILING_PARAMETERS.
  using Filing = std::tuple<kernels::Vector, const std::uint64_t*, unsigned, unsigned*, std::uint64_t*>;

  explicit Order(Store& store) : store_(store), context_(store.context()) {}

  void release();

  /// Once the store's rows have been put in order. In any other, filing them is slower than a whole sort.
  void allow_bins() { are_rows_sorted_ = true; }
  /// Whether the last order was kept, was by this grid, and is of use.
  [[nodiscard]] bool has_bins(const kernels::Vector& grid) const;
  /// Empties the bins, for a kernel that files each body.
  Filing start_filing(const Job& job);
  void sort_by_bins(const Job& job, bool are_filed);
  /// After that has failed, it is left alone for ever more sorts.
  void rest_bins();

  void sort_quickly(const Job& job, bool has_crowds);
  /// The first half of the words gets the fine keys.
  void sort_thoroughly(const Job& job, const std::stop_token& stop);
  /// For the next sort.
  void keep(const Job& job);

 private:
  [[nodiscard]] unsigned bins() const;

  Store& store_;
  Context& context_;
  Array<std::uint64_t> samples_;
  Array<std::uint64_t> edges_;
  Array<unsigned> bins_;
  kernels::Vector grid_{};
  unsigned bits_ = 0;  // of the kept edges' stretches; 0 without any
  unsigned rests_left_ = 0;
  unsigned next_rest_ = 1;
  bool are_rows_sorted_ = false;
};

}  // namespace virial
