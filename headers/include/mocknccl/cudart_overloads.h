/* What C++ programs expect of cuda_runtime.h: typed pointers without casts, and a few shorter names. */
#ifndef MOCKNCCL_CUDART_OVERLOADS_H
#define MOCKNCCL_CUDART_OVERLOADS_H

#include "../cuda_runtime_api.h"

#ifdef __cplusplus
/* The block keeps the templates legal when a program includes us inside extern "C". */
extern "C++" {

/* Everything is static, since a name may stand for another function in a file built for per-thread streams. */

template <class T> static inline cudaError_t cudaMalloc(T **ptr, size_t size) {
    return ::cudaMalloc((void **)ptr, size);
}

template <class T> static inline cudaError_t cudaMallocPitch(T **ptr, size_t *pitch, size_t width, size_t height) {
    return ::cudaMallocPitch((void **)ptr, pitch, width, height);
}

template <class T>
static inline cudaError_t cudaMallocManaged(T **ptr, size_t size, unsigned int flags = cudaMemAttachGlobal) {
    return ::cudaMallocManaged((void **)ptr, size, flags);
}

template <class T> static inline cudaError_t cudaMallocAsync(T **ptr, size_t size, cudaStream_t stream) {
    return ::cudaMallocAsync((void **)ptr, size, stream);
}

template <class T>
static inline cudaError_t cudaMallocFromPoolAsync(T **ptr, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return ::cudaMallocFromPoolAsync((void **)ptr, size, pool, stream);
}

template <class T>
static inline cudaError_t cudaMallocAsync(T **ptr, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return ::cudaMallocFromPoolAsync((void **)ptr, size, pool, stream);
}

template <class T> static inline cudaError_t cudaHostAlloc(T **ptr, size_t size, unsigned int flags) {
    return ::cudaHostAlloc((void **)ptr, size, flags);
}

template <class T>
static inline cudaError_t cudaMallocHost(T **ptr, size_t size, unsigned int flags = cudaHostAllocDefault) {
    return ::cudaHostAlloc((void **)ptr, size, flags);
}

template <class T> static inline cudaError_t cudaHostGetDevicePointer(T **ptr, void *hostPtr, unsigned int flags) {
    return ::cudaHostGetDevicePointer((void **)ptr, hostPtr, flags);
}

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned int flags) {
    return ::cudaEventCreateWithFlags(event, flags);
}

/* The form from before CUDA 12. A failure is reported only by the result. */
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *graphExec, cudaGraph_t graph, cudaGraphNode_t *, char *,
                                               size_t) {
    return ::cudaGraphInstantiate(graphExec, graph, 0);
}

template <class Kernel>
static inline cudaError_t cudaLaunchKernel(Kernel *kernel, dim3 gridDim, dim3 blockDim, void **args,
                                           size_t sharedMem = 0, cudaStream_t stream = 0) {
    return ::cudaLaunchKernel((const void *)kernel, gridDim, blockDim, args, sharedMem, stream);
}
}
#endif

#endif
