// Second-order Lagrangian displacements (Scoccimarro 1998). Two real fields share each transform.

#include <array>
#include <numbers>

#include "sim/core/fourier.hpp"
#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/cosmology.hpp"

namespace virial {
namespace {

using Complex = std::complex<float>;
using Wave = std::array<int, 3>;
using std::numbers::pi;

int square_of(const Wave& wave) { return wave[0] * wave[0] + wave[1] * wave[1] + wave[2] * wave[2]; }

/// This rank's planes of it. Has `value(index, wave)` for each wave, but for the mean and for those too short to have a
/// direction.
template <class Value>
Cube cube_of_waves(int side, const Ranks& ranks, const Value& value) {
  Cube cube;
  const auto n = static_cast<std::size_t>(side);
  const Stretch planes = ranks.own_stretch(n);
  resize_large(cube, planes.size() * n * n);
  parallel_for(planes.size() * n, 16, [&](std::size_t line) {
    for (int x = 0; x < side; ++x) {
      const Wave wave{wave_at(x, side), wave_at(static_cast<int>(line % n), side),
                      wave_at(static_cast<int>(planes.first + line / n), side)};
      if (square_of(wave) > 0 && 2 * std::ranges::max(wave) != side) cube[line * n + x] = value(line * n + x, wave);
    }
  });
  return cube;
}

/// Of the density at the scale factor `a`.
Cube draw_perturbations(const Cosmology& cosmology, double a, int side, const Sampling& sampling) {
  const LinearSpectrum spectrum(cosmology);
  const double growth = cosmology.cosmos().growth(a);
  std::vector<double> sizes(3 * side * side / 4 + 1);
  for (std::size_t i = 1; i < sizes.size(); ++i)
    sizes[i] = growth * std::sqrt(spectrum(2 * pi / cosmology.box * std::sqrt(static_cast<double>(i))) /
                                  std::pow(cosmology.box, 3));
  return cube_of_waves(side, sampling.ranks, [&](std::size_t /*index*/, const Wave& wave) {
    const std::int64_t name = wave[0] + 4096 * (wave[1] + std::int64_t{4096} * wave[2]);
    Random random(sampling.seed, std::abs(name));  // opposite waves are conjugates
    const double size = sizes[square_of(wave)] * std::sqrt(-std::log(random.uniform()));
    return Complex(std::polar(size, name > 0 ? random.angle() : -random.angle()));
  });
}

/// The waves of the sum of the tidal tensor's principal minors.
Cube second_order_source(const Cube& perturbations, int side, const Ranks& ranks) {
  const auto tides = [&](std::array<int, 4> axes) {
    Cube cube = cube_of_waves(side, ranks, [&](std::size_t index, const Wave& k) {
      return perturbations[index] *
             Complex(static_cast<float>(k.at(axes[0]) * k.at(axes[1])),
                     static_cast<float>(k.at(axes[2]) * k.at(axes[3]))) /
             static_cast<float>(square_of(k));
    });
    transform_cube(cube, side, Toward::places, ranks);
    return cube;
  };
  Cube source = tides({0, 0, 1, 1});
  Cube more = tides({2, 2, 0, 1});
  parallel_for(source.size(), kLightWork, [&](std::size_t i) {
    source[i] = source[i].real() * source[i].imag() + (source[i].real() + source[i].imag()) * more[i].real() -
                more[i].imag() * more[i].imag();
  });
  more = {};
  more = tides({0, 2, 1, 2});
  parallel_for(source.size(), kLightWork, [&](std::size_t i) {
    source[i] = (source[i] - std::norm(more[i])) / static_cast<float>(std::pow(side, 3));
  });
  transform_cube(source, side, Toward::waves, ranks);
  return source;
}

struct Species {
  BodyType type;
  double fraction;  // of the mass
  double offset;    // along each axis, in spacings
};

/// `both` has the waves of the density whose displacement is the real part, and its change with ln(a) the imaginary
/// one.
Bodies displaced_lattice(const Cube& both, int side, const Cosmology& cosmology, const Sampling& sampling,
                         const Species& species) {
  const Cosmos cosmos = cosmology.cosmos();
  const double a = 1 / (1 + cosmology.redshift);
  const std::size_t plane = static_cast<std::size_t>(side) * side;
  const Stretch planes = sampling.ranks.own_stretch(side);
  Bodies bodies = start_domain(plane * side, sampling.ranks, {plane * planes.first, plane * planes.end});
  bodies.time = a;
  std::ranges::fill(bodies.type, species.type);
  const double spacing = cosmology.box / side;
  std::ranges::fill(bodies.mass, species.fraction * 3 * cosmos.matter * cosmos.hubble * cosmos.hubble /
                                     (8 * pi * sampling.gravity) * std::pow(spacing, 3));
  const double length = cosmology.box / (2 * pi);
  const double speed = length * std::sqrt(a) * cosmos.rate(a);
  for (std::size_t axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
    Cube shifts = cube_of_waves(side, sampling.ranks, [&](std::size_t index, const Wave& k) {
      const Complex phase = species.offset == 0
                                ? Complex(1)
                                : Complex(std::polar(1.0, 2 * pi * species.offset * (k[0] + k[1] + k[2]) / side));
      return phase * both[index] * Complex(0, static_cast<float>(k.at(axis)) / static_cast<float>(square_of(k)));
    });
    transform_cube(shifts, side, Toward::places, sampling.ranks);
    parallel_for(shifts.size(), kLightWork, [&](std::size_t i) {
      bodies.position[i][static_cast<int>(axis)] =
          spacing * (static_cast<double>(bodies.place_of(i) / stride % side) + species.offset) +
          length * shifts[i].real();
      bodies.velocity[i][static_cast<int>(axis)] = speed * shifts[i].imag();
    });
  }
  wrap_into_box(bodies, cosmology.box);
  return bodies;
}

}  // namespace

int cube_side(std::size_t count) {
  const double below = std::floor(std::cbrt(static_cast<double>(count)));
  return static_cast<int>(2 * static_cast<double>(count) > std::pow(below, 3) + std::pow(below + 1, 3) ? below + 1
                                                                                                       : below);
}

Bodies make_universe(const Cosmology& cosmology, const Sampling& sampling) {
  const int side = cube_side(sampling.count / (cosmology.has_gas ? 2 : 1));
  const Cosmos cosmos = cosmology.cosmos();
  const double a = 1 / (1 + cosmology.redshift);
  const double matter_then = cosmos.matter / std::pow(a, 3) / cosmos.relative_rate2(a);
  const double second = 3.0 / 7 * std::pow(matter_then, -1.0 / 143);
  const Complex of_first(1, static_cast<float>(cosmos.growth_rate(a)));
  const Complex of_second(static_cast<float>(second), static_cast<float>(2 * second * std::pow(matter_then, 6.0 / 11)));
  Cube both = draw_perturbations(cosmology, a, side, sampling);
  {
    const Cube source = second_order_source(both, side, sampling.ranks);
    parallel_for(both.size(), kLightWork, [&](std::size_t i) { both[i] = of_first * both[i] + of_second * source[i]; });
  }

  if (!cosmology.has_gas) return displaced_lattice(both, side, cosmology, sampling, {BodyType::halo, 1, 0});
  // Each pair has its centre of mass where one body would be.
  const double baryons = cosmology.baryons / cosmology.matter;
  Bodies bodies = displaced_lattice(both, side, cosmology, sampling, {BodyType::halo, 1 - baryons, -baryons / 2});
  append(bodies, displaced_lattice(both, side, cosmology, sampling, {BodyType::gas, baryons, (1 - baryons) / 2}), 0);
  return bodies;
}

}  // namespace virial
