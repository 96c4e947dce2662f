// Comes first in each *_kernels_float64.inl. They make a program of their own, as OpenCL C has no templates.
#pragma once

#ifdef __OPENCL_VERSION__
#define Real double
#define REAL_IS_DOUBLE
#endif
