#include "sim/state/transfer.hpp"

#include "sim/core/large_vector.hpp"
#include "sim/state/transfer_kernels.inl"

namespace virial {

Transfer::Transfer(Store& store)
    : store_(store),
      context_(store.context()),
      piece_(context_, 3 * std::clamp(store.size() / 16, std::clamp(store.size(), 1024U, 1U << 15U), 1U << 19U)) {}

void Transfer::write(const Bodies& bodies, unsigned first, kernels::Body* positions, kernels::Vector* velocities) {
  const auto send = [&]<class T>(int what, const std::vector<T>& values) {
    for (std::size_t done = 0; done < values.size(); done += piece_.size() / 3) {
      const std::size_t count = std::min(piece_.size() / 3, values.size() - done);
      context_.upload(reinterpret_cast<T*>(piece_.data()), &values[done], count);
      context_.run(kernels::take_in, count, first + done, what, piece_, store_.row_of_body(), positions, velocities);
    }
  };
  send(kernels::kMasses, bodies.mass);
  send(kernels::kPositions, bodies.position);
  send(kernels::kVelocities, bodies.velocity);
}

template <class T>
std::vector<T> Transfer::read(int what, double unit, std::span<const std::uint32_t> chosen) {
  if (!chosen.empty()) {
    chosen_.fit(context_, chosen.size());
    context_.upload(chosen_.data(), chosen.data(), chosen.size());
  }
  std::vector<T> values;
  resize_large(values, chosen.empty() ? store_.size() : chosen.size());
  for (std::size_t done = 0; done < values.size(); done += piece_.size() / 3) {
    const std::size_t count = std::min(piece_.size() / 3, values.size() - done);
    context_.run(kernels::hand_out, count, done, chosen.empty() ? nullptr : chosen_.data(), what, store_.row_of_body(),
                 store_[kPositionAndMass], store_[kVelocity], field_arguments(store_), unit, piece_);
    context_.download(&values[done], reinterpret_cast<const T*>(piece_.data()), count);
  }
  return values;
}

std::vector<Vec3> Transfer::read(Vectors what, double unit, std::span<const std::uint32_t> chosen) {
  return read<Vec3>(static_cast<int>(what), unit, chosen);
}

std::vector<double> Transfer::read_potentials(double unit) { return read<double>(kernels::kPotentials, unit, {}); }

std::vector<double> Transfer::read_masses() { return read<double>(kernels::kMasses, 1, {}); }

void Transfer::write_floats(float* floats, Vectors what, const Vec3& origin, double unit) {
  if (store_.size() == 0) return;
  const bool positions = what == Vectors::positions;
  const double* values =
      positions ? reinterpret_cast<double*>(store_[kPositionAndMass]) : reinterpret_cast<double*>(store_[kVelocity]);
  const std::size_t count = 3 * std::size_t{store_.size()};
  context_.fill_foreign(floats, count, [&](float* place) {
    context_.run(kernels::write_floats, count, store_.row_of_body(), values, positions ? 4 : 3, to_kernel(origin),
                 1 / unit, place);
  });
}

}  // namespace virial
