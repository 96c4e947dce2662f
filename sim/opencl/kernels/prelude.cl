// What sim/physics needs. The host defines Real, GROUP, and what the device has.

#define PHYSICS_FUNCTION static inline __attribute__((always_inline))
#define PHYSICS_INDEX PHYSICS_FUNCTION
#define PHYSICS_RULE PHYSICS_FUNCTION
#define PHYSICS_UNROLL _Pragma("unroll")

#define mul_add(a, b, c) ((a) * (b) + (c))
#define if_greater(a, b, x) ((a) > (b) ? (x) : 0)
#define times(x, factor) ((x) * (factor))
#define square_root sqrt
// A GPU's native root is good to the last bits, and a CPU's is not.
#ifdef NATIVE_ROOT
#define inverse_sqrt native_rsqrt
#else
#define inverse_sqrt rsqrt
#endif

// OpenCL C reserves this word, which sim/physics uses for expansions.
#define local local_terms
