// Lets the stand-ins compile against the headers of both ROCm 6 and ROCm 7, which made some parameters constant.
#pragma once

#define __HIP_PLATFORM_AMD__
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR >= 7
#define CONST_SINCE_7 const
#else
#define CONST_SINCE_7
#endif
