#include "sim/core/fourier.hpp"

#include <unsupported/Eigen/FFT>

#include "sim/core/parallel.hpp"

namespace virial {

void transform_cube(Cube& cube, int side, Toward toward) {
  const auto n = static_cast<std::size_t>(side);
  if (n == 1) return;
  // A plane at a time, by the strides between planes, between their lines, and along those.
  for (const auto& strides : {std::array{n * n, n, std::size_t{1}}, {n * n, 1, n}, {n, 1, n * n}}) {
    parallel_for(n, 1, [&](std::size_t plane) {
      Eigen::FFT<float> fft;
      fft.SetFlag(Eigen::FFT<float>::Unscaled);
      Cube from(n);
      Cube to(n);
      for (std::size_t line = 0; line < n; ++line) {
        std::complex<float>* first = &cube[plane * strides[0] + line * strides[1]];
        for (std::size_t i = 0; i < n; ++i) from[i] = first[i * strides[2]];
        toward == Toward::waves ? fft.fwd(to.data(), from.data(), side) : fft.inv(to.data(), from.data(), side);
        for (std::size_t i = 0; i < n; ++i) first[i * strides[2]] = to[i];
      }
    });
  }
}

}  // namespace virial
