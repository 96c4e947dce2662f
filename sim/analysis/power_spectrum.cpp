#include <bit>
#include <numbers>

#include "sim/analysis/web.hpp"
#include "sim/core/fourier.hpp"
#include "sim/modules/mesh/stencil.inl"

namespace virial {
namespace {

/// Shares of the mass, by the mesh's splines.
Cube spread(const Bodies& bodies, double box, int side) {
  std::vector<double> shares(std::size_t{1} * side * side * side);
  const double total = global_mass(bodies);
  for (std::size_t i = 0; i < bodies.size() && total > 0; ++i) {
    const kernels::Stencil stencil =
        kernels::stencil_of({{bodies.position[i].x, bodies.position[i].y, bodies.position[i].z}}, side / box, side);
    const auto place = [&](int axis, int k) { return std::size_t{(stencil.first[axis] + k) & (side - 1)}; };
    for (int z = 0; z < kernels::kSupport; ++z) {
      for (int y = 0; y < kernels::kSupport; ++y) {
        const double weight = bodies.mass[i] / total * stencil.weights[2][z] * stencil.weights[1][y];
        for (int x = 0; x < kernels::kSupport; ++x)
          shares[place(0, x) + side * (place(1, y) + side * place(2, z))] += weight * stencil.weights[0][x];
      }
    }
  }
  Cube cube(shares.size());
  std::ranges::transform(shares, cube.begin(), [](double share) { return static_cast<float>(share); });
  return cube;
}

}  // namespace

std::vector<PowerBand> power_spectrum(const Bodies& bodies, double box, int least_side) {
  using std::numbers::pi;
  const auto side = static_cast<int>(std::bit_ceil(static_cast<unsigned>(least_side)));
  Cube cube = spread(bodies, box, side);
  transform_cube(cube, side, Toward::waves);
  const int most = least_side / 4;
  std::vector<PowerBand> bands(most);
  const auto blur = [&](int wave) { return wave == 0 ? 1 : std::sin(pi * wave / side) / (pi * wave / side); };
  for (int z = -most; z <= most; ++z) {
    for (int y = -most; y <= most; ++y) {
      for (int x = -most; x <= most; ++x) {
        const double size = std::sqrt(x * x + y * y + z * z);
        const long shell = std::lround(size);
        if (shell < 1 || shell > most) continue;
        const std::size_t cell =
            (x + side) % side + side * ((y + side) % side + std::size_t{1} * side * ((z + side) % side));
        PowerBand& band = bands[shell - 1];
        band = {band.k + size,
                band.power + std::norm(cube[cell]) / std::pow(blur(x) * blur(y) * blur(z), 2 * kernels::kSupport),
                band.waves + 1};
      }
    }
  }
  for (PowerBand& band : bands) {
    band.k *= 2 * pi / box / static_cast<double>(band.waves);
    band.power *= std::pow(box, 3) / static_cast<double>(band.waves);
  }
  return bands;
}

}  // namespace virial
