// Khronos' C++ bindings, held to OpenCL 1.2, over a loader that need not be installed.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <vector>

#include "common/os/drivers.hpp"

// The bindings put :: before these. The linker names any that is missing here.
// NOLINTBEGIN(readability-identifier-naming)
#define LATE_BOUND(function) virial::os::LateBound<virial::os::Driver::opencl, #function, decltype(::function)>::call
#define clBuildProgram LATE_BOUND(clBuildProgram)
#define clCreateBuffer LATE_BOUND(clCreateBuffer)
#define clCreateCommandQueue LATE_BOUND(clCreateCommandQueue)
#define clCreateContext LATE_BOUND(clCreateContext)
#define clCreateKernel LATE_BOUND(clCreateKernel)
#define clCreateProgramWithBinary LATE_BOUND(clCreateProgramWithBinary)
#define clCreateProgramWithSource LATE_BOUND(clCreateProgramWithSource)
#define clEnqueueCopyBuffer LATE_BOUND(clEnqueueCopyBuffer)
#define clEnqueueMapBuffer LATE_BOUND(clEnqueueMapBuffer)
#define clEnqueueMarkerWithWaitList LATE_BOUND(clEnqueueMarkerWithWaitList)
#define clEnqueueNDRangeKernel LATE_BOUND(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer LATE_BOUND(clEnqueueReadBuffer)
#define clEnqueueUnmapMemObject LATE_BOUND(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer LATE_BOUND(clEnqueueWriteBuffer)
#define clFinish LATE_BOUND(clFinish)
#define clFlush LATE_BOUND(clFlush)
#define clGetDeviceIDs LATE_BOUND(clGetDeviceIDs)
#define clGetDeviceInfo LATE_BOUND(clGetDeviceInfo)
#define clGetPlatformIDs LATE_BOUND(clGetPlatformIDs)
#define clGetPlatformInfo LATE_BOUND(clGetPlatformInfo)
#define clGetProgramBuildInfo LATE_BOUND(clGetProgramBuildInfo)
#define clGetProgramInfo LATE_BOUND(clGetProgramInfo)
#define clReleaseCommandQueue LATE_BOUND(clReleaseCommandQueue)
#define clReleaseContext LATE_BOUND(clReleaseContext)
#define clReleaseDevice LATE_BOUND(clReleaseDevice)
#define clReleaseEvent LATE_BOUND(clReleaseEvent)
#define clReleaseKernel LATE_BOUND(clReleaseKernel)
#define clReleaseMemObject LATE_BOUND(clReleaseMemObject)
#define clReleaseProgram LATE_BOUND(clReleaseProgram)
#define clRetainDevice LATE_BOUND(clRetainDevice)
#define clRetainMemObject LATE_BOUND(clRetainMemObject)
#define clSetKernelArg LATE_BOUND(clSetKernelArg)
#define clWaitForEvents LATE_BOUND(clWaitForEvents)
// NOLINTEND(readability-identifier-naming)

#include <CL/opencl.hpp>

namespace virial::opencl {

/// In the order that gives them their indices.
std::vector<cl::Device> all_devices();

}  // namespace virial::opencl
