#include <array>
#include <numbers>

#include "sim/analysis/web.hpp"
#include "sim/core/fourier.hpp"

namespace virial {
namespace {

/// Shares of the mass, by quadratic splines.
Cube spread(const Bodies& bodies, double box, int side) {
  std::vector<double> shares(std::size_t{1} * side * side * side);
  const double total = total_mass(bodies);
  for (std::size_t i = 0; i < bodies.size() && total > 0; ++i) {
    std::array<std::array<double, 3>, 3> weights{};
    std::array<std::array<std::size_t, 3>, 3> cells{};
    for (int axis = 0; axis < 3; ++axis) {
      const double place = bodies.position[i][axis] / box * side;
      const double off = place - std::round(place);
      weights.at(axis) = {std::pow(0.5 - off, 2) / 2, 0.75 - off * off, std::pow(0.5 + off, 2) / 2};
      for (int k = 0; k < 3; ++k) cells.at(axis).at(k) = (std::lround(place) + k - 1 + side) % side;
    }
    for (int k = 0; k < 27; ++k) {
      shares[cells[0][k % 3] + side * (cells[1][k / 3 % 3] + side * cells[2][k / 9])] +=
          bodies.mass[i] / total * weights[0][k % 3] * weights[1][k / 3 % 3] * weights[2][k / 9];
    }
  }
  Cube cube(shares.size());
  std::ranges::transform(shares, cube.begin(), [](double share) { return static_cast<float>(share); });
  return cube;
}

}  // namespace

std::vector<PowerBand> power_spectrum(const Bodies& bodies, double box, int side) {
  using std::numbers::pi;
  Cube cube = spread(bodies, box, side);
  transform_cube(cube, side, Toward::waves);
  const int most = side / 4;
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
        band = {band.k + size, band.power + std::norm(cube[cell]) / std::pow(blur(x) * blur(y) * blur(z), 6),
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
