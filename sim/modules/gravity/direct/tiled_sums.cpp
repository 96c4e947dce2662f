#include "sim/core/point.hpp"
#include "sim/modules/gravity/direct/pair_sums.hpp"
#include "sim/modules/gravity/direct/tile_kernels.inl"
#include "sim/modules/gravity/direct/tile_kernels_float64.inl"

namespace virial {
namespace {

template <class Real>
class TiledSums final : public PairSums {
 public:
  TiledSums(Context& context, unsigned count, unsigned sources)
      : context_(context),
        groups_(divide_up(count, kGroupBodies)),
        tiles_(divide_up(sources, kernels::kTile)),
        bands_(std::clamp(kGroupsInUnit * context.units() / groups_, 1U, std::min(tiles_, 64U))),
        sums_(context, std::size_t{4} * bands_ * groups_ * kGroupBodies) {}

  [[nodiscard]] unsigned padded_count() const override { return groups_ * kGroupBodies; }

  PartialSums sum(const void* points, const void* softs, const FieldRequest& request) override {
    if constexpr (std::is_same_v<Real, float>) {
      run({kernels::sum_tile_potentials, kernels::sum_tile_accelerations, kernels::sum_own_tile_potentials,
           kernels::sum_own_tile_accelerations, kernels::sum_far_tile_potentials, kernels::sum_far_tile_accelerations,
           kernels::sum_far_own_tile_potentials, kernels::sum_far_own_tile_accelerations},
          points, softs, request);
      return {.in_float32 = sums_.data(), .bands = bands_};
    } else {
      run({kernels::sum_float64_tile_potentials, kernels::sum_float64_tile_accelerations,
           kernels::sum_float64_own_tile_potentials, kernels::sum_float64_own_tile_accelerations,
           kernels::sum_float64_far_tile_potentials, kernels::sum_float64_far_tile_accelerations,
           kernels::sum_float64_far_own_tile_potentials, kernels::sum_float64_far_own_tile_accelerations},
          points, softs, request);
      return {.in_float64 = sums_.data(), .bands = bands_};
    }
  }

 private:
  static constexpr unsigned kGroupBodies = unsigned{kernels::kTileTargets} * kernels::kTile;
  static constexpr unsigned kGroupsInUnit = 64;  // so that the last groups of a launch leave little idle
  // For each unit: some milliseconds on a large GPU. Many run float64 at a small fraction of their float32 rate.
  static constexpr double kPairsInSlice = sizeof(Real) == 4 ? 8e7 : 2e7;

  template <class Tiles>
  void run(std::initializer_list<Tiles> versions, const void* points, const void* softs, const FieldRequest& request) {
    const bool is_far = request.changeover > 0;
    const auto per_changeover = static_cast<Real>(is_far ? request.frame.length / request.changeover : 0);
    const Tiles& kernel =
        versions.begin()[(is_far ? 4 : 0) + (softs != nullptr ? 2 : 0) + (request.is_acceleration() ? 1 : 0)];
    const auto softening = Softening<Real>::of(request.gravity.softening / request.frame.length);
    const double rounds = kPairsInSlice * context_.units() / padded_count() / unsigned{kernels::kTile} / bands_;
    const auto slice = bands_ * static_cast<unsigned>(std::clamp<double>(rounds, 1, tiles_));
    context_.in_slices(tiles_, slice, request.stop, [&](std::uint64_t first, unsigned count) {
      context_.run(kernel, groups_ * bands_, static_cast<const Real*>(points), static_cast<const Real*>(softs),
                   padded_count(), bands_, first, first + count, softening.squared, softening.floor_squared,
                   per_changeover, sums_);
    });
  }

  Context& context_;
  unsigned groups_;
  unsigned tiles_;
  unsigned bands_;
  Array<Real> sums_;
};

}  // namespace

std::unique_ptr<PairSums> make_tiled_pair_sums(Context& context, unsigned count, unsigned sources,
                                               Precision precision) {
  if (precision == Precision::float32) return std::make_unique<TiledSums<float>>(context, count, sources);
  return std::make_unique<TiledSums<double>>(context, count, sources);
}

}  // namespace virial
