#pragma once

#include <span>
#include <vector>

#include "sim/fmm/cells.hpp"

namespace virial::cpu {

/// Builds the multipole solver's tree in the calling task arena, and keeps its arrays from step to step.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::size_t count);

  void build(std::span<const Point<double>> bodies, const FieldRequest& request);

  [[nodiscard]] fmm::Tree tree();
  [[nodiscard]] const fmm::Planes& planes() const { return planes_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] std::size_t bytes_in_use() const;

 private:
  fmm::SortedKeys sort(std::span<const Point<double>> bodies, const std::stop_token& stop);
  void sort_by_keys(const std::stop_token& stop);
  void cut_planes(const fmm::SortedKeys& keys);
  void summarise(std::span<const Point<double>> bodies);

  Frame frame_;
  fmm::Planes planes_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> spare_keys_;
  std::vector<unsigned> order_;
  std::vector<unsigned> spare_order_;
  std::vector<std::uint8_t> planes_starting_;
  std::vector<Point<float>> points_;  // with room at the end for whole vectors to be read
  std::vector<unsigned> first_body_;
  std::vector<unsigned> first_child_;
  std::vector<fmm::Cell> cells_;
  std::vector<fmm::Moments> moments_;
};

}  // namespace virial::cpu
