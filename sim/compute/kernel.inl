// The dialect in which kernels are written once: what C++, CUDA and OpenCL C 1.2 share, and these macros.
//
//   KERNEL(name, parameters) { TAKE_ITEM(i); ... }   runs for each i below `items`, on every device
//   GROUP_KERNEL(name, size, resident, parameters)   runs `items` groups of `size` lanes, on GPUs and OpenCL alone
//   SUBGROUP_KERNEL(name, parameters)                runs `items` subgroups, on every device; see subgroup.inl
//   VECTOR_KERNEL(name, parameters)                  the same, for long items whose loops suit the CPU's vectors
//   CUDA_KERNEL(name, size, resident, body, parameters)   a GROUP_KERNEL for CUDA alone, in a file *_kernels_cuda.inl
//
// Host code includes the same file, and launches `kernels::name` through a Context. A file of kernels is named
// *_kernels.inl, and no other .inl file includes it. Host code may stand in it under `#ifdef KERNEL_HOST`.
#pragma once

// clang-format off
#if defined(__OPENCL_VERSION__)

#define BEGIN_SHARED
#define END_SHARED
#define CONSTANT(name, value) enum { name = (value) }
#define STRUCT(Name) typedef struct Name Name; struct Name
// The build marks the functions that take a Warp. Mesa's llvmpipe crashes on a barrier in a function that it has kept.
#define WARP_FUNCTION static inline __attribute__((always_inline))
#ifdef LINKS_SLOWLY
#define FUNCTION static
#else
#define FUNCTION WARP_FUNCTION
#endif
#define INDEX_FUNCTION FUNCTION
#define REAL_FUNCTION FUNCTION
#define UNROLL _Pragma("unroll")
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
// OpenCL C has no variadic macros, so the build spells out the kinds of KERNEL.
#define TAKE_ITEM(i) const uint i = get_global_id(0); if (i >= items) return
#define slong long
#define local local_terms  // a reserved word, and the name of an expansion
#ifndef Real
#define Real float
#endif

#else

#include "sim/compute/kernel_code.hpp"

#define BEGIN_SHARED namespace virial::kernels {
#define END_SHARED }
#define CONSTANT(name, value) constexpr int name{value}  // NOLINT(bugprone-macro-parentheses): it is declared
#define STRUCT(Name) struct Name
#define INDEX_FUNCTION constexpr FUNCTION
#define REAL_FUNCTION template <class Real> FUNCTION
#define GLOBAL
#define LOCAL

#ifdef __CUDACC__
#define FUNCTION __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define SHARED __shared__
#define TAKE_ITEM(i) const uint i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= items) return
#define DEFINE_KERNEL(name, bounds, ...) extern "C" __global__ void bounds name([[maybe_unused]] uint items, __VA_ARGS__)
#define KERNEL(name, ...) DEFINE_KERNEL(name, __launch_bounds__(kItemGroup), __VA_ARGS__)
#define GROUP_KERNEL(name, size, resident, ...) DEFINE_KERNEL(name, __launch_bounds__(size, resident), __VA_ARGS__)
#define CUDA_KERNEL(name, size, resident, body, ...) GROUP_KERNEL(name, size, resident, __VA_ARGS__) { body; }
#define SUBGROUP_KERNEL(name, ...) GROUP_KERNEL(name, 32, 16, __VA_ARGS__)
#define VECTOR_KERNEL(name, ...) GROUP_KERNEL(name, 32, kResidentWarps, __VA_ARGS__)
#else
#define FUNCTION inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 64")
#define SHARED
#define TAKE_ITEM(i) const uint i = item
#ifdef KERNEL_UNIT
#define KERNEL_CODE(name, size) extern const KernelCode name##_code{#name, &kProgram, size}
#else
#define KERNEL_HOST
#define KERNEL_CODE(name, size) extern const KernelCode name##_code
#endif
#define DEFINE_KERNEL(name, size, on_cpu, ...)                             \
  KERNEL_CODE(name, size);                                                 \
  FUNCTION void name##_item(uint item, uint items, __VA_ARGS__);           \
  inline constexpr Kernel<on_cpu, void(__VA_ARGS__)> name{&name##_code};   \
  FUNCTION void name##_item([[maybe_unused]] uint item, [[maybe_unused]] uint items, __VA_ARGS__)
#define KERNEL(name, ...) DEFINE_KERNEL(name, 0, name##_item, __VA_ARGS__)
#define GROUP_KERNEL(name, size, resident, ...) DEFINE_KERNEL(name, size, nullptr, __VA_ARGS__)
#define CUDA_KERNEL(name, size, resident, body, ...) \
  KERNEL_CODE(name, size);                           \
  inline constexpr Kernel<nullptr, void(__VA_ARGS__)> name{&name##_code};
#define SUBGROUP_KERNEL(name, ...) DEFINE_KERNEL(name, 32, name##_item, __VA_ARGS__)
#define VECTOR_KERNEL(name, ...) DEFINE_KERNEL(name, 32, InVectors<name##_item>::run, __VA_ARGS__)
#endif

#endif

#define PRAGMA(text) _Pragma(#text)
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define UNROLL_BY(times) PRAGMA(unroll times)
#else
#define UNROLL_BY(times)
#endif
#define NO_UNROLL UNROLL_BY(1)
#define MAYBE_UNUSED __attribute__((unused))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))

// An item's share of `count` things, in a fixed order. A GPU's neighbouring items take neighbouring things.
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define FOR_SHARE(i, own, count) for (uint i = (own); i < (count); i += items)
#else
#define FOR_SHARE(i, own, count) \
  for (uint i = (ulong)(own) * (count) / items, end = (ulong)((own) + 1) * (count) / items; (i) < end; ++(i))
#endif
// clang-format on

#include "sim/compute/cpu/builtins.inl"
#include "sim/compute/cuda/builtins.inl"
#include "sim/compute/opencl/builtins.inl"

BEGIN_SHARED

FUNCTION Quad quad(float x, float y, float z, float w) {
  const Quad result = {x, y, z, w};
  return result;
}

FUNCTION Quad plus_times(Quad sum, float factor, Quad value) {
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
  return quad(sum.x + factor * value.x, sum.y + factor * value.y, sum.z + factor * value.z, sum.w + factor * value.w);
#else
  using Lanes = float __attribute__((vector_size(sizeof(Quad))));  // in a long sum, GCC finds no vectors by itself
  return std::bit_cast<Quad>(std::bit_cast<Lanes>(sum) + factor * std::bit_cast<Lanes>(value));
#endif
}

FUNCTION uint least(uint a, uint b) { return a < b ? a : b; }
FUNCTION uint greatest(uint a, uint b) { return a < b ? b : a; }
FUNCTION uint trailing_zeros(ulong bits) { return 63 - leading_zeros(bits & (~bits + 1)); }

// Adds to a count that is held as a low and a high word.
FUNCTION void tally(GLOBAL uint* words, uint amount) {
  if (add_atomically(words, amount) + amount < amount) add_atomically(words + 1, 1);
}

END_SHARED
