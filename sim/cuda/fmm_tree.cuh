#pragma once

#include "sim/cuda/runtime.cuh"
#include "sim/fmm/cells.hpp"

namespace virial::cuda {

/// Builds the multipole solver's tree on the GPU. The host waits twice: for the bounds, and for the number of cells.
class TreeBuilder {
 public:
  TreeBuilder(Queue& queue, unsigned count);

  void build(const Point<double>* bodies, const FieldRequest& request);

  [[nodiscard]] fmm::Tree tree() const;
  [[nodiscard]] const unsigned* parents() const { return parent_.data(); }
  [[nodiscard]] const fmm::Planes& planes() const { return summary_->planes; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] std::size_t bytes_in_use() const;

  /// What the host reads back.
  struct Summary {
    fmm::Bounds bounds;
    fmm::Planes planes;
    bool overfull;
  };

 private:
  /// Runs a CUB algorithm, which is called once to size its scratch memory.
  template <class Algorithm>
  void run_cub(const Algorithm& algorithm);

  void find_frame(const Point<double>* bodies, const FieldRequest& request);
  void make_keys(const Point<double>* bodies, fmm::KeyWord word, std::uint64_t* keys, bool in_input_order);
  void sort_by_keys();
  void count_cells(const fmm::SortedKeys& keys);
  void make_cells(const Point<double>* bodies, const FieldRequest& request);

  Queue& queue_;
  unsigned count_;
  unsigned blocks_;
  Frame frame_;
  HostValue<Summary> summary_;
  DeviceArray<Point<float>> points_;    // holds two arrays of keys until the planes are cut
  DeviceArray<unsigned> orders_;        // two arrays
  std::array<std::uint64_t*, 2> keys_;  // the first is in use, the second spare
  std::array<unsigned*, 2> order_;
  DeviceArray<unsigned> block_ranks_;
  DeviceArray<std::byte> scratch_;
  DeviceArray<unsigned> first_body_;
  DeviceArray<unsigned> first_child_;
  DeviceArray<unsigned> parent_;
  DeviceArray<fmm::Cell> cells_;
  DeviceArray<fmm::Moments> moments_;
};

}  // namespace virial::cuda
