#include "sim/core/fourier.hpp"

#include <array>
#include <unsupported/Eigen/FFT>

#include "sim/core/parallel.hpp"

namespace virial {
namespace {

/// The strides are between planes, between their lines, and along those.
void transform_lines(Cube& cube, std::size_t n, Toward toward, const std::array<std::size_t, 3>& strides) {
  parallel_for(cube.size() / (n * n), 1, [&](std::size_t plane) {
    Eigen::FFT<float> fft;
    fft.SetFlag(Eigen::FFT<float>::Unscaled);
    Cube from(n);
    Cube to(n);
    for (std::size_t line = 0; line < n; ++line) {
      std::complex<float>* first = &cube[plane * strides[0] + line * strides[1]];
      for (std::size_t i = 0; i < n; ++i) from[i] = first[i * strides[2]];
      toward == Toward::waves ? fft.fwd(to.data(), from.data(), std::ssize(to))
                              : fft.inv(to.data(), from.data(), std::ssize(to));
      for (std::size_t i = 0; i < n; ++i) first[i * strides[2]] = to[i];
    }
  });
}

void swap_y_and_z(Cube& cube, std::size_t n, const Ranks& ranks) {
  const std::size_t planes = cube.size() / (n * n);
  std::vector<Cube> blocks(ranks.count);
  for (unsigned rank = 0; rank < ranks.count; ++rank) {
    const Stretch lines = ranks.stretch_of(n, rank);
    for (std::size_t z = 0; z < planes; ++z)
      blocks[rank].insert(blocks[rank].end(), cube.data() + (z * n + lines.first) * n,
                          cube.data() + (z * n + lines.end) * n);
  }
  const Cube arrivals = ranks.all_to_all(blocks);
  parallel_for(n * planes, 16, [&](std::size_t line) {
    std::copy_n(&arrivals[line * n], n, &cube[(line % planes * n + line / planes) * n]);
  });
}

}  // namespace

void transform_cube(Cube& cube, int side, Toward toward, const Ranks& ranks) {
  const auto n = static_cast<std::size_t>(side);
  if (n == 1) return;
  transform_lines(cube, n, toward, {n * n, n, 1});
  transform_lines(cube, n, toward, {n * n, 1, n});
  if (!ranks.are_several()) return transform_lines(cube, n, toward, {n, 1, n * n});
  swap_y_and_z(cube, n, ranks);
  transform_lines(cube, n, toward, {n * n, 1, n});
  swap_y_and_z(cube, n, ranks);
}

}  // namespace virial
