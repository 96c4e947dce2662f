#pragma once

namespace virial::os {

/// The C library's, which are far quicker than std::cyl_bessel_j.
double bessel_j0(double x);
double bessel_j1(double x);

}  // namespace virial::os
