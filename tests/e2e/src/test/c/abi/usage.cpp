/* Everyday C++ that must compile against our headers as it does against NVIDIA's. It is never run. */
#include <cuda.h>
#include <cuda_runtime.h>
#include <nccl.h>

static_assert(dim3(4, 2).z == 1, "a dim3 defaults to ones");

static void kernel(float *) {}

void allocate(cudaStream_t stream, cudaMemPool_t pool) {
    float *device;
    void *untyped;
    size_t pitch;
    cudaMalloc(&device, 4);
    cudaMalloc(&untyped, 4);
    cudaMallocPitch(&device, &pitch, 4, 4);
    cudaMallocManaged(&device, 4);
    cudaMallocAsync(&device, 4, stream);
    cudaMallocAsync(&untyped, 4, pool, stream);
    cudaMallocFromPoolAsync(&device, 4, pool, stream);
    cudaMallocHost(&device, 4);
    cudaMallocHost(&untyped, 4);
    cudaMallocHost(&untyped, 4, cudaHostAllocMapped);
    cudaHostAlloc(&device, 4, cudaHostAllocMapped);
    cudaHostGetDevicePointer(&device, untyped, 0);
    cudaMemcpyAsync(device, untyped, 4, cudaMemcpyDefault);
    cudaMemsetAsync(device, 0, 4);
}

void launch(cudaStream_t stream, cudaGraph_t graph, void **arguments) {
    cudaEvent_t event;
    cudaEventCreate(&event, cudaEventDisableTiming);
    cudaEventRecord(event);
    cudaStreamWaitEvent(stream, event);

    cudaLaunchKernel(kernel, 1, dim3(32, 2), arguments);

    cudaGraphExec_t executable;
    cudaGraphInstantiate(&executable, graph);
    cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);

    cudaStreamCaptureStatus status;
    cudaStreamGetCaptureInfo(stream, &status);
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
}
