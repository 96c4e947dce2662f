// What the host knows of a kernel. kernel.inl makes these.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>

namespace virial {

/// The lanes in a group of a kernel that does not choose.
inline constexpr unsigned kItemGroup = 256;

/// Kernels that are built together.
struct KernelProgram {
  const char* text;    ///< OpenCL C
  const char* fatbin;  ///< null in a build without CUDA
};

struct KernelCode {
  const char* name;
  const KernelProgram* program;
  unsigned group;  ///< 0 for a kernel of items
};

template <auto OnCpu, class Signature>
struct Kernel;

template <auto OnCpu, class... Parameters>
struct Kernel<OnCpu, void(Parameters...)> {
  using Values = std::tuple<unsigned, Parameters...>;

  const KernelCode* code;

  static void run_on_cpu(const void* values, unsigned first, unsigned end) {
    if constexpr (!std::is_null_pointer_v<decltype(OnCpu)>)
      std::apply(Range{first, end}, *static_cast<const Values*>(values));
  }

 private:
  struct Range {
    unsigned first;
    unsigned end;

    void operator()(unsigned items, Parameters... parameters) const {
      for (unsigned i = first, last = end; i < last; ++i) OnCpu(i, items, parameters...);
    }
  };
};

/// A kernel's item, compiled for AVX2 as well.
template <auto Item>
struct InVectors;

template <class... Parameters, void (*Item)(Parameters...)>
struct InVectors<Item> {
#ifdef __x86_64__
  [[gnu::target("avx2,fma,bmi,bmi2,popcnt")]] static void run_with_avx2(Parameters... values) { Item(values...); }
  static void run(Parameters... values) {
    const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    has_avx2 ? run_with_avx2(values...) : Item(values...);
  }
#else
  static void run(Parameters... values) { Item(values...); }
#endif
};

namespace kernels {

using uchar = unsigned char;
using uint = unsigned;
using ulong = std::uint64_t;
using slong = std::int64_t;  // the host's long may have 32 bits

/// OpenCL's float4.
struct alignas(16) Quad {
  float x, y, z, w;
};

}  // namespace kernels
}  // namespace virial
