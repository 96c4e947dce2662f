#pragma once

namespace virial::os {

/// The C library's, which are far quicker than std::cyl_bessel_j.
double bessel_j0(double x);
double bessel_j1(double x);

/// For the calling thread. Windows starts most with a long double of 53 bits, so a sum would depend on who made it.
void widen_long_double();

}  // namespace virial::os
