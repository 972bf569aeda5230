/* The CUDA runtime's C API and, in C++, its typed overloads. */
#ifndef MOCKNCCL_CUDA_RUNTIME_H
#define MOCKNCCL_CUDA_RUNTIME_H

/* nvcc needs the toolkit's own header, which has the same ABI. */
#ifdef __CUDACC__
#include_next <cuda_runtime.h>
#else

#include "cuda_runtime_api.h"
#include "mocknccl/cudart_overloads.h"

#endif

#endif
