#include "sim/modules/mesh/mesh.hpp"

#include <bit>
#include <numbers>

#include "sim/core/numbers.hpp"
#include "sim/core/parallel.hpp"
#include "sim/modules/mesh/fourier_kernels.inl"
#include "sim/modules/mesh/mesh_kernels.inl"

namespace virial {
namespace {

using std::numbers::pi;

constexpr unsigned kSamples = 512;

/// A finer mesh leaves the tree fewer pairs, until its own transforms cost more.
unsigned side_for(std::size_t bodies, bool is_gpu) {
  const double across = std::cbrt(static_cast<double>(bodies)) * (is_gpu && bodies < 3'000'000 ? 0.9 : 0.8);
  return std::clamp(std::bit_ceil(static_cast<unsigned>(across)), 32U, unsigned{kernels::kLineRoom});
}

/// A lattice that is out of step with the mesh beats against it, unless the cutoff is wide. With gas there are two.
ForceSplit split_for(std::size_t bodies, unsigned side, Accuracy accuracy) {
  double cutoff = std::array{2.75, 3.0, 5.0}.at(static_cast<std::size_t>(accuracy));
  if (8 * bodies < std::size_t{side} * side * side) cutoff = 5;  // which costs so few bodies nothing
  for (const std::size_t lattices : {1, 2}) {
    const auto across = static_cast<std::size_t>(std::lround(std::cbrt(bodies / lattices)));
    const bool is_in_step = across > 0 && side % across == 0 && lattices * across < 2 * std::size_t{side};
    if (lattices * across * across * across == bodies && !is_in_step)
      cutoff = std::max(cutoff, across < side ? 5.0 : 4.0);
  }
  return ForceSplit::with_cutoff(cutoff);
}

/// Hockney and Eastwood's optimal influence function is the smooth kernel's transform times this for each axis, but for
/// that kernel's own aliases, which are slight. `turns` is the wave's number over the mesh's side.
double sharpening(double turns) {
  const auto window2 = [](double x) {
    return x == 0 ? 1 : std::pow(std::sin(pi * x) / (pi * x), 2 * kernels::kSupport);
  };
  double aliases = 0;
  for (int m = -8; m <= 8; ++m) aliases += window2(turns + m);
  return window2(turns) / (aliases * aliases);
}

/// Of weight(r) r times the short-range potential.
double short_integral(double softening, const ForceSplit& split, const auto& weight) {
  return integrate(0, split.cutoff, 400, [&](double r) {
    const double distance2 = r * r + softening * softening;
    return r > 0 ? weight(r) * r * (1 / std::sqrt(distance2) - split.long_range(distance2)) : 0;
  });
}

kernels::SofteningBand band_of(const SofteningNode& node, double per_cell) {
  const auto squared = [&](double length) { return length * per_cell * length * per_cell; };
  const auto slope = [&](double other) {
    return static_cast<float>(other != node.own ? 1 / std::abs(squared(other) - squared(node.own)) : 0);
  };
  return {per_cell, static_cast<float>(squared(node.own)), slope(node.below), slope(node.above)};
}

}  // namespace

Mesh::Mesh(Store& store, Accuracy accuracy)
    : store_(store),
      context_(store.context()),
      side_(side_for(store.whole_size(), context_.device().is_gpu)),
      split_(split_for(store.whole_size(), side_, accuracy)),
      masses_(context_, cells()),
      values_(context_, cells()),
      waves_(context_, side_),
      greens_(context_, 3 * side_ * side_ / 4 + 1),
      samples_(context_, kSamples) {
  std::vector<kernels::Quad> waves(side_);
  for (unsigned i = 0; i < side_; ++i) {
    unsigned reversed = 0;
    for (unsigned bit = 1; bit < side_; bit *= 2) reversed = 2 * reversed + ((i & bit) != 0 ? 1 : 0);
    const double wave = 2 * reversed < side_ ? reversed : static_cast<double>(reversed) - side_;

    waves[i] = {static_cast<float>(std::cos(2 * pi * i / side_)), static_cast<float>(std::sin(2 * pi * i / side_)),
                static_cast<float>(wave), static_cast<float>(sharpening(wave / side_))};
  }
  context_.upload(waves_.data(), waves.data(), side_);
}

// A softening changes the force at the cutoff by 1.5 (softening / cutoff)^2, so a narrow range needs only one mesh.
std::vector<Mesh> Mesh::for_softenings(Store& store, const Gravity& gravity) {
  std::vector<Mesh> meshes;
  meshes.emplace_back(store, gravity.method.accuracy);
  if (store[kSoftening] == nullptr) return meshes;
  std::vector<double> lengths(store.size());
  store.context().download(lengths.data(), store[kSoftening], lengths.size());
  const double least = -store.ranks().all_reduce_max(-(lengths.empty() ? HUGE_VAL : std::ranges::min(lengths)));
  const double most = store.ranks().all_reduce_max(lengths.empty() ? 0 : std::ranges::max(lengths));
  const double core2 = std::pow(gravity.box * meshes[0].cutoff() / 2, 2);
  const double range = std::log((most * most + core2) / (least * least + core2));
  const bool has_others = store.ranks().all_reduce_or(
      std::ranges::any_of(lengths, [&](double own) { return own != least && own != most; }));
  const int count = range < 0.01 ? 1 : has_others ? std::min(2 + static_cast<int>(range / 0.2), 6) : 2;
  const auto node = [&](int i) {
    if (i <= 0 || i >= count - 1) return i <= 0 || count == 1 ? least : most;
    return std::sqrt((least * least + core2) * std::exp(range * i / (count - 1)) - core2);
  };
  for (int source = 0; source < count; ++source) {
    for (int target = 0; target < count; ++target) {
      if (source + target > 0) meshes.emplace_back(store, gravity.method.accuracy);
      meshes.back().nodes_ = {{node(source - 1), node(source), node(source + 1)},
                              {node(target - 1), node(target), node(target + 1)}};
    }
  }
  return meshes;
}

const double* Mesh::softenings() const {
  return nodes_ && nodes_->first.below != nodes_->first.above ? store_[kSoftening] : nullptr;
}

double Mesh::counts() const {
  constexpr double kOfBody = 0x1p24;  // if the frame's mass were shared evenly
  return kOfBody * static_cast<double>(store_.whole_size());
}

// The transform of Plummer's potential, less that of the short-range part.
void Mesh::tabulate(double softening) {
  constexpr std::size_t kSteps = 2048;
  const double step = 1.001 * std::numbers::sqrt3 * pi / kSteps;
  std::vector<double> kept(kSteps + 1, 1);
  parallel_for(kSteps, 64, [&](std::size_t i) {
    const double k = step * static_cast<double>(i + 1);
    const double x = k * softening;
    kept[i + 1] = (x < 1e-6  ? 1
                   : x < 500 ? x * std::cyl_bessel_k(1, x)
                             : 0) -
                  k * short_integral(softening, split_, [&](double r) { return std::sin(k * r); });
  });
  const double norm = 4 * pi / counts();
  std::vector<float> greens(greens_.size());
  greens[0] = static_cast<float>(-norm * short_integral(softening, split_, [](double r) { return r; }));
  for (std::size_t wave2 = 1; wave2 < greens.size(); ++wave2) {
    const double k = 2 * pi * std::sqrt(static_cast<double>(wave2)) / side_;
    const auto below = static_cast<std::size_t>(k / step);
    greens[wave2] = static_cast<float>(
        norm * std::lerp(kept[below], kept[below + 1], k / step - static_cast<double>(below)) / (k * k));
  }
  context_.upload(greens_.data(), greens.data(), greens.size());
  softening_ = softening;
}

void Mesh::solve(const FieldRequest& request, const Tree& tree) {
  const double per_cell = side_ / request.gravity.box;
  const auto [sources, targets] = nodes_.value_or(std::pair<SofteningNode, SofteningNode>());
  const double softening =
      per_cell * (nodes_ ? std::hypot(sources.own, targets.own) / std::numbers::sqrt2 : request.gravity.softening);
  if (softening != softening_) tabulate(softening);
  context_.zero_words(masses_.data(), 2 * masses_.size());
  // The cells must be small enough for a patch.
  const unsigned tree_level = cells() > 3 * store_.whole_size() / 2 ? 0 : 1;
  context_.run(kernels::spread_masses, {store_.size() > 0 ? tree.tree_levels().size(tree_level) : 0, 4},
               tree.arguments(), tree.tree_levels().first.at(tree_level), to_kernel(tree.frame().origin),
               tree.frame().length * per_cell, store_[kPositionAndMass], per_cell, side_, counts() / request.frame.mass,
               softenings(), band_of(sources, per_cell), masses_);
  if (store_.ranks().are_several()) {
    std::vector<std::uint64_t> masses(cells());
    context_.download(masses.data(), masses_.data(), cells());
    store_.ranks().all_reduce_words(masses);
    context_.upload(masses_.data(), masses.data(), cells());
  }
  context_.end_phase(request.profile, "mesh masses");
  for (unsigned pass = 0; pass < 5; ++pass)
    context_.run(kernels::transform_lines, {cells() / kernels::kLineRoom / (pass < 2 ? 2 : 1), 8}, side_, pass, waves_,
                 greens_, masses_, values_);

  std::array<kernels::Quad, kSamples> samples{};
  context_.run(kernels::sample_mesh, kSamples, values_, side_, samples_);
  context_.download(samples.data(), samples_.data(), kSamples);
  double sum = 0;
  for (const kernels::Quad& value : samples)
    sum += dot(Vec3{value.x, value.y, value.z}, Vec3{value.x, value.y, value.z});
  usual_acceleration_ = std::sqrt(sum / kSamples) / side_;
  context_.end_phase(request.profile, "mesh transforms");
}

void Mesh::give(const FieldRequest& request, bool adds, bool is_first) {
  const double scale = request.scale_from(request.gravity.box / side_);
  const double own_potential = split_.long_range(std::pow(softening_.value_or(0), 2));
  const double per_cell = side_ / request.gravity.box;
  const auto [sources, targets] = nodes_.value_or(std::pair<SofteningNode, SofteningNode>());
  context_.run(kernels::give_mesh_field, {store_.size(), 512}, store_[kPositionAndMass], per_cell, side_, values_,
               scale / cells(), scale * own_potential / request.frame.mass, softenings(), band_of(sources, per_cell),
               band_of(targets, per_cell), request.is_acceleration(), field_arguments(store_, request.active, adds),
               request.is_acceleration() ? store_[kLongRangeField] : nullptr, is_first,
               split_.smoothing() / per_cell / request.frame.length);
  context_.end_phase(request.profile, "mesh field");
}

void Mesh::give_held(Store& store, const FieldRequest& request, bool adds) {
  store.context().run(kernels::give_held_field, store.size(), store[kLongRangeField],
                      field_arguments(store, request.active, adds));
}

}  // namespace virial
