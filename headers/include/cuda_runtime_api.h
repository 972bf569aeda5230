/* The CUDA runtime's C API, as mocknccl provides it. */
#ifndef MOCKNCCL_CUDA_RUNTIME_API_H
#define MOCKNCCL_CUDA_RUNTIME_API_H

/* nvcc needs the toolkit's own header, which has the same ABI. */
#ifdef __CUDACC__
#include_next <cuda_runtime_api.h>
#else

#include "mocknccl/cudart_device.h"
#include "mocknccl/cudart_device_attributes.h"
#include "mocknccl/cudart_errors.h"
#include "mocknccl/cudart_graphs.h"
#include "mocknccl/cudart_launch.h"
#include "mocknccl/cudart_memory.h"
#include "mocknccl/cudart_streams.h"

#ifdef __cplusplus
extern "C" {
#endif
#include "mocknccl/cudart_functions.h"
#ifdef __cplusplus
}
#endif

#endif

#endif
