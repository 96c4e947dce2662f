#include "sim/compute/cpu/cpu_context.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <cstring>

#include "common/os/memory.hpp"
#include "sim/core/host_memory.hpp"
#include "sim/core/parallel.hpp"

namespace virial::cpu {
namespace {

constexpr std::align_val_t kAlignment{64};
constexpr int kDigitBits = 11;

/// One pass of a radix sort. Each part of the input counts its digits, and then knows where they all go.
void sort_by_digit(const std::uint64_t* words, std::size_t count, int shift, std::uint64_t* sorted) {
  using Counts = std::array<unsigned, 1 << kDigitBits>;
  std::vector<Counts> parts(
      std::clamp<std::size_t>(count / (4 * kLightWork), 1, 2 * tbb::this_task_arena::max_concurrency()));
  const auto for_each = [&](const auto& visit) {
    parallel_for(parts.size(), 1, [&](std::size_t part) {
      Counts& counts = parts[part];
      const std::size_t end = (part + 1) * count / parts.size();
      for (std::size_t i = part * count / parts.size(); i < end; ++i)
        visit(i, counts[(words[i] >> shift) % counts.size()]++);
    });
  };
  for_each([](std::size_t, unsigned) {});
  unsigned first = 0;
  for (std::size_t digit = 0; digit < Counts().size(); ++digit) {
    for (Counts& counts : parts) first += std::exchange(counts[digit], first);
  }
  for_each([=](std::size_t i, unsigned rank) { sorted[rank] = words[i]; });
}

class CpuContext final : public Context {
 public:
  CpuContext(const Device& device, int threads)
      : Context(device),
        arena(threads > 0 ? std::min(threads, tbb::info::default_concurrency()) : tbb::task_arena::automatic) {}
  ~CpuContext() override { drop_scratch(); }

  [[nodiscard]] unsigned units() const override { return arena.max_concurrency(); }
  void copy_bytes(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void wait() override {}

  void sort(std::uint64_t* words, unsigned count) override {
    arena.execute([&] {
      sort_by_digit(words, count, 32, words + count);
      sort_by_digit(words + count, count, 32 + kDigitBits, words);
      sort_by_digit(words, count, 32 + 2 * kDigitBits, words + count);
      parallel_for(count, 16 * kLightWork, [=](std::size_t i) { words[i] = words[count + i]; });
    });
  }

  tbb::task_arena arena;

 private:
  void* allocate(std::size_t bytes) override {
    void* memory = ::operator new(bytes, kAlignment);
    os::prefer_huge_pages(memory, bytes);
    return memory;
  }

  void release(void* memory) noexcept override { ::operator delete(memory, kAlignment); }

  void write(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
    std::memcpy(static_cast<char*>(to) + offset, from, bytes);
  }

  void read(void* to, const void* from, std::size_t offset, std::size_t bytes) override {
    std::memcpy(to, static_cast<const char*>(from) + offset, bytes);
  }

  void launch(const Launch& launch) override {
    if (launch.items.count <= launch.items.grain) return launch.run_on_cpu(launch.values, 0, launch.items.count);
    arena.execute([&] {
      tbb::parallel_for(tbb::blocked_range<unsigned>(0, launch.items.count, launch.items.grain),
                        [&](const auto& range) { launch.run_on_cpu(launch.values, range.begin(), range.end()); });
    });
  }

  void end_slice() override {}
};

}  // namespace

Device describe_device(int threads) {
  const int all = tbb::info::default_concurrency();
  const int used = threads > 0 ? std::min(threads, all) : all;
  const char* instruction_set = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return {.kind = DeviceKind::cpu,
          .id = "cpu",
          .name = fmt::format("{} thread{}, {}", used, used == 1 ? "" : "s", instruction_set),
          .memory = host_memory()};
}

std::unique_ptr<Context> make_context(const Device& device, int threads) {
  return std::make_unique<CpuContext>(device, threads);
}

void run_on_threads_of(Context& context, const std::function<void()>& work) {
  dynamic_cast<CpuContext&>(context).arena.execute(work);
}

}  // namespace virial::cpu
