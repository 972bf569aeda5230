/* Where programs look for cudaProfilerStart and cudaProfilerStop. */
#ifndef MOCKNCCL_CUDA_PROFILER_API_H
#define MOCKNCCL_CUDA_PROFILER_API_H

/* nvcc needs the toolkit's own header, which has the same ABI. */
#ifdef __CUDACC__
#include_next <cuda_profiler_api.h>
#else
#include "cuda_runtime_api.h"
#endif

#endif
