#include "sim/analysis/bound_mass.hpp"

#include "common/errors.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/integrate/simulation.hpp"

namespace virial {

double bound_mass(const Bodies& bodies, const Gravity& gravity, const Device& device, const std::stop_token& stop) {
  constexpr int kMostRounds = 30;
  const Physics alone{{gravity.constant,
                       gravity.softening,
                       {.accuracy = Accuracy::fast, .own_softening = gravity.method.own_softening}}};
  Bodies held = subsample(bodies, 100'000, 1);
  for (int round = 0; round < kMostRounds && global_mass(held) > 0; ++round) {
    throw_if_stopped(stop);
    const Vec3 velocity = find_centre(held).velocity;
    const std::vector<double> potential = Simulation(held, alone, device).field().potential;
    std::vector<std::size_t> bound;
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (dot(held.velocity[i] - velocity, held.velocity[i] - velocity) / 2 + potential[i] <= 0) bound.push_back(i);
    }
    const bool settled = held.size() - bound.size() <= held.size() / 2000;
    held = select(held, bound);
    if (settled) break;
  }
  return global_mass(held);
}

}  // namespace virial
