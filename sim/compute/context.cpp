#include "sim/compute/context.hpp"

#include "common/errors.hpp"
#include "sim/compute/context_kernels.inl"

namespace virial {

void Context::in_slices(std::uint64_t items, unsigned slice, const std::stop_token& stop,
                        const std::function<void(std::uint64_t, unsigned)>& queue) {
  for (std::uint64_t first = 0; first < items; first += slice) {
    if (first > 0) end_slice();
    throw_if_stopped(stop);
    queue(first, static_cast<unsigned>(std::min<std::uint64_t>(slice, items - first)));
  }
}

void Context::zero_words(void* words, std::size_t count, std::size_t first) {
  constexpr std::size_t kMostItems = 1U << 31U;
  for (std::size_t done = 0; done < count; done += kMostItems) {
    run(kernels::write_zeros, std::min(kMostItems, count - done), first + done, static_cast<unsigned*>(words));
  }
}

void Context::scan(unsigned* values, unsigned count) { scan_level(values, count, 0); }

void Context::scan_level(unsigned* values, unsigned count, std::size_t level) {
  const Items chunks(divide_up(count, kernels::kScanChunk), 256);
  unsigned* sums = values;
  if (chunks.count > 1) {
    scan_levels_.at(level).fit(*this, chunks.count);
    sums = scan_levels_.at(level).data();
    run(kernels::sum_chunks, chunks, values, count, sums);
    scan_level(sums, chunks.count, level + 1);
  }
  run(kernels::scan_chunks, chunks, values, count, sums);
}

void Context::fill_foreign(float* memory, std::size_t /*count*/, const std::function<void(float*)>& queue) {
  queue(memory);
  wait();
}

void Context::end_phase(Profile* profile, std::string_view name) {
  if (profile == nullptr) return;
  wait();
  profile->end_phase(name);
}

}  // namespace virial
