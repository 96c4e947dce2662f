#pragma once

#include <span>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/state/columns.hpp"

namespace virial {

enum class Vectors : std::uint8_t { positions, velocities, accelerations };

/// Moves values between a store and the host, where they are in the source's order. It goes a piece at a time, so that
/// a full device can still be read.
class Transfer {
 public:
  explicit Transfer(Store& store);

  /// To the given copies of the two columns, as the bodies from `first` on.
  void write(const Bodies& bodies, unsigned first, kernels::Body* positions, kernels::Vector* velocities);

  /// Of all bodies, or of a few chosen ones. `unit` is the field's.
  std::vector<Vec3> read(Vectors what, double unit = 1, std::span<const std::uint32_t> chosen = {});
  std::vector<double> read_potentials(double unit);
  std::vector<double> read_masses();

  /// Three floats for each body, less `origin` and over `unit`, to memory that a BodyBuffers has lent.
  void write_floats(float* floats, Vectors what, const Vec3& origin, double unit);

 private:
  template <class T>
  std::vector<T> read(int what, double unit, std::span<const std::uint32_t> chosen);

  Store& store_;
  Context& context_;
  Array<double> piece_;
  Array<unsigned> chosen_;
};

}  // namespace virial
