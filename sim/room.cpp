#include "sim/room.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/core/bodies.hpp"
#include "sim/core/host_memory.hpp"
#include "sim/core/numbers.hpp"

namespace virial {
namespace {

constexpr std::size_t kDeviceBytesPerBody = 200;
constexpr std::size_t kDriverShare = 25;  // of a GPU's memory, one part in so many

struct Memory {
  std::string name;
  std::size_t bytes;
  std::size_t taken;
  std::size_t per_body;

  [[nodiscard]] std::size_t most_bodies() const {
    return std::min((bytes - std::min(bytes, taken)) / per_body, kMaxBodies);
  }
};

// Which GPU draws is not known here, so a GPU that computes is taken to draw too, and otherwise the host.
Memory tightest_memory(const Device& device, std::size_t further_bytes) {
  const DrawingMemory& drawing = device.drawing;
  Memory own{fmt::format("{} ({})", device.id, device.name), device.memory, drawing.picture_bytes,
             kDeviceBytesPerBody + further_bytes + drawing.bytes_per_body};
  Memory host{"the host", host_memory_for_bodies(device.host_sharers), drawing.host_bytes, kHostBytesPerBody};
  if (!device.is_gpu || device.is_integrated) {
    host.taken += own.taken;
    host.per_body += own.per_body;
  }
  if (device.is_gpu) own.taken += device.memory / kDriverShare;
  return own.most_bodies() < host.most_bodies() ? own : host;
}

}  // namespace

std::string lack_of_room(const Device& device, std::size_t count, std::size_t further_bytes) {
  constexpr std::size_t kAlwaysTried = 10'000;  // these take less than the margins are uncertain by
  const Memory memory = tightest_memory(device, further_bytes);
  if (count <= memory.most_bodies() || (count <= kAlwaysTried && count * memory.per_body <= device.memory)) return {};
  // What is left varies a little from one start to the next, and the advice must hold in the next.
  const double advised = round_to_two_digits(0.92 * static_cast<double>(memory.most_bodies()) + 1);
  return fmt::format("{} bodies need about {:.2f} GB on {}, which has {:.2f} GB for them; use at most {:.0f}", count,
                     1e-9 * static_cast<double>(count * memory.per_body), memory.name,
                     1e-9 * static_cast<double>(memory.most_bodies() * memory.per_body), advised);
}

void require_room(const Device& device, std::size_t count, std::size_t further_bytes) {
  if (const std::string lack = lack_of_room(device, count, further_bytes); !lack.empty()) throw Error(lack);
}

}  // namespace virial
