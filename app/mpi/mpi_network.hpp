#pragma once

#include "sim/core/ranks.hpp"

namespace virial::app {

/// MPI from its start to its end. An error in MPI itself ends the job.
class MpiNetwork final : public Network {
 public:
  MpiNetwork();
  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;
  ~MpiNetwork() override;

  Ranks ranks();

  void swap_numbers(std::span<const std::int64_t> out, std::span<std::int64_t> in) override;
  void swap_bytes(std::span<const std::span<const std::byte>> out, std::span<const std::span<std::byte>> in) override;
  void add_up(std::span<std::uint64_t> words) override;
};

}  // namespace virial::app
