#include "common/os/maths.hpp"

#include <cmath>

namespace virial::os {

double bessel_j0(double x) { return j0(x); }
double bessel_j1(double x) { return j1(x); }

void widen_long_double() {}

}  // namespace virial::os
