#include "common/os/maths.hpp"

// Strict C++ hides them.
extern "C" double _j0(double);  // NOLINT(bugprone-reserved-identifier)
extern "C" double _j1(double);  // NOLINT(bugprone-reserved-identifier)

namespace virial::os {

double bessel_j0(double x) { return _j0(x); }
double bessel_j1(double x) { return _j1(x); }

void widen_long_double() { asm volatile("fninit"); }

}  // namespace virial::os
