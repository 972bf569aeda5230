/* The CUDA runtime around NCCL: devices, memory, streams, events and graphs. */
#include "check.h"
#include "committed.h"

#include <cuda_runtime.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>

static sem_t gate;

static void wait_at_gate(void *unused) {
    (void)unused;
    while (sem_wait(&gate) != 0) {
    }
}

static cudaStream_t new_stream(unsigned flags) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

/* Holds the stream up until the gate is posted. */
static cudaStream_t held(cudaStream_t stream) {
    OK(sem_init(&gate, 0, 0));
    OK(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
    return stream;
}

static unsigned char *managed(size_t bytes) {
    void *pointer;
    OK(cudaMallocManaged(&pointer, bytes, cudaMemAttachGlobal));
    return pointer;
}

static void devices(void) {
    struct cudaDeviceProp properties;
    int value;
    char bus[16];
    OK(cudaGetDeviceCount(&value));
    CHECK_EQUAL(value, 8);
    CHECK_EQUAL(cudaSetDevice(8), cudaErrorInvalidDevice);
    OK(cudaGetDeviceProperties(&properties, 1));
    CHECK_TEXT(properties.name, "NVIDIA H100 80GB HBM3");
    CHECK(properties.major == 9 && properties.minor == 0 && properties.multiProcessorCount == 132);
    CHECK(properties.totalGlobalMem > (size_t)79 << 30 && properties.sharedMemPerBlock == 48 << 10);
    CHECK(properties.maxThreadsDim[2] == 64 && properties.pciBusID == 0x1b);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxGridDimY, 1));
    CHECK_EQUAL(value, properties.maxGridSize[1]);
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 1));
    CHECK_TEXT(bus, "0000:1B:00.0");
    OK(cudaDeviceGetByPCIBusId(&value, "1b:00.0"));
    CHECK_EQUAL(value, 1);
    CHECK_EQUAL(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidDevice);
    OK(cudaGetLastError());
}

static void visible_devices(void) {
    setenv("CUDA_VISIBLE_DEVICES", "3,1,9,2", 1);
    int value;
    OK(cudaGetDeviceCount(&value));
    CHECK_EQUAL(value, 2);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrPciBusId, 1));
    CHECK_EQUAL(value, 0x1b);
}

static void no_visible_device(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    int count = 1;
    void *pointer;
    CHECK_EQUAL(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    CHECK_EQUAL(count, 0);
    CHECK_EQUAL(cudaMalloc(&pointer, 1), cudaErrorNoDevice);
}

static void capacity(void) {
    size_t free_bytes, total_bytes, left_bytes;
    char *all, *more;
    OK(cudaMemGetInfo(&free_bytes, &total_bytes));
    OK(cudaMalloc((void **)&all, free_bytes));
    OK(cudaMemset(all + free_bytes - 1, 1, 1));
    CHECK_EQUAL(cudaMalloc((void **)&more, 1), cudaErrorMemoryAllocation);
    CHECK_EQUAL(cudaMalloc((void **)&more, SIZE_MAX), cudaErrorMemoryAllocation);
    CHECK_EQUAL(cudaFree(all + 1), cudaErrorInvalidValue);
    OK(cudaFree(all));
    CHECK_EQUAL(cudaFree(all), cudaErrorInvalidValue);
    OK(cudaFree(NULL));
    OK(cudaMemGetInfo(&left_bytes, &total_bytes));
    CHECK_EQUAL(left_bytes, free_bytes);
}

static void copies(void) {
    char text[] = "abcdefgh", back[9] = "";
    char *device, *other;
    OK(cudaMalloc((void **)&device, 8));
    OK(cudaMalloc((void **)&other, 8));
    OK(cudaMemcpy(device, text, 8, cudaMemcpyHostToDevice));
    OK(cudaMemset(device + 1, '-', 2));
    OK(cudaMemcpy(other, device, 8, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy2D(other + 2, 4, "WXYZ", 2, 2, 2, cudaMemcpyDefault));
    OK(cudaMemcpy(back, other, 8, cudaMemcpyDeviceToHost));
    CHECK_TEXT(back, "a-WXefYZ");
    CHECK_EQUAL(cudaMemcpy(device + 1, text, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemcpy(back, NULL, 8, cudaMemcpyDefault), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaMemcpy(device, text, 8, (enum cudaMemcpyKind)9), cudaErrorInvalidMemcpyDirection);
    CHECK_EQUAL(cudaMemset(back, 0, 8), cudaErrorInvalidValue);
    OK(cudaFree(other));
    CHECK_EQUAL(cudaMemcpy(back, other, 8, cudaMemcpyDefault), cudaErrorInvalidValue);

    cudaStream_t stream = held(new_stream(cudaStreamNonBlocking));
    OK(cudaMemcpyAsync(device, text, 8, cudaMemcpyHostToDevice, stream));
    text[0] = '!';
    OK(sem_post(&gate));
    OK(cudaMemcpyAsync(back, device, 8, cudaMemcpyDeviceToHost, stream));
    CHECK_TEXT(back, "abcdefgh");
}

static enum cudaMemoryType type_of(const void *pointer) {
    struct cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void kinds_of_memory(void) {
    static char own[64];
    char *pinned, *pooled;
    struct cudaPointerAttributes attributes;
    CHECK_EQUAL(type_of(own), cudaMemoryTypeUnregistered);
    OK(cudaHostRegister(own, sizeof own, 0));
    CHECK_EQUAL(type_of(own + 63), cudaMemoryTypeHost);
    CHECK_EQUAL(cudaHostRegister(own + 8, 8, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostUnregister(own));
    CHECK_EQUAL(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
    OK(cudaHostAlloc((void **)&pinned, 8, cudaHostAllocMapped));
    CHECK_EQUAL(type_of(pinned), cudaMemoryTypeHost);
    CHECK_EQUAL(type_of(managed(1)), cudaMemoryTypeManaged);
    CHECK_EQUAL(cudaFree(pinned), cudaErrorInvalidValue);

    OK(cudaSetDevice(2));
    cudaStream_t stream = held(new_stream(0));
    OK(cudaMallocAsync((void **)&pooled, 8, stream));
    OK(cudaPointerGetAttributes(&attributes, pooled + 4));
    CHECK(attributes.type == cudaMemoryTypeDevice && attributes.device == 2 && attributes.devicePointer == pooled + 4);
    OK(cudaMemsetAsync(pooled, 9, 8, stream));
    OK(cudaMemcpyAsync(pinned, pooled, 8, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(pooled, stream));
    CHECK_EQUAL(pinned[7], 0);
    OK(sem_post(&gate));
    OK(cudaStreamSynchronize(stream));
    CHECK_EQUAL(pinned[7], 9);
    cudaMemPool_t pool;
    uint64_t high_bytes;
    OK(cudaDeviceGetDefaultMemPool(&pool, 2));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &high_bytes));
    CHECK_EQUAL(high_bytes, 8);
    OK(cudaFreeHost(pinned));
}

static void *use_own_default_stream(void *unused) {
    OK(cudaMemsetAsync(managed(1), 1, 1, cudaStreamPerThread));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    return unused;
}

static void default_streams(void) {
    unsigned char *bytes = managed(3);
    cudaStream_t blocking = new_stream(0), independent = new_stream(cudaStreamNonBlocking);
    held(cudaStreamPerThread);
    pthread_t thread;
    OK(pthread_create(&thread, NULL, use_own_default_stream, NULL));
    OK(pthread_join(thread, NULL));
    OK(cudaMemsetAsync(bytes, 1, 1, cudaStreamLegacy));
    OK(cudaMemsetAsync(bytes + 1, 1, 1, blocking));
    OK(cudaMemsetAsync(bytes + 2, 1, 1, independent));
    OK(cudaStreamSynchronize(independent));
    CHECK_EQUAL(cudaStreamQuery(blocking), cudaErrorNotReady);
    OK(cudaGetLastError());
    CHECK(bytes[0] == 0 && bytes[1] == 0 && bytes[2] == 1);
    OK(cudaStreamDestroy(blocking));
    CHECK_EQUAL(cudaStreamQuery(blocking), cudaErrorInvalidResourceHandle);
    OK(sem_post(&gate));
    OK(cudaDeviceSynchronize());
    CHECK(bytes[0] == 1 && bytes[1] == 1);
}

static void nap(void *unused) {
    (void)unused;
    usleep(20000);
}

static void events(void) {
    cudaEvent_t start, end, untimed;
    float elapsed_ms;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    OK(cudaEventQuery(start));
    CHECK_EQUAL(cudaEventElapsedTime(&elapsed_ms, start, end), cudaErrorInvalidResourceHandle);

    cudaStream_t first = held(new_stream(cudaStreamNonBlocking)), second = new_stream(cudaStreamNonBlocking);
    OK(cudaEventRecord(start, first));
    OK(cudaLaunchHostFunc(first, nap, NULL));
    OK(cudaEventRecord(end, first));
    OK(cudaEventRecord(untimed, first));
    OK(cudaStreamWaitEvent(second, untimed, 0));
    OK(cudaEventRecord(untimed, new_stream(cudaStreamNonBlocking)));
    OK(cudaEventQuery(untimed));
    CHECK_EQUAL(cudaStreamQuery(second), cudaErrorNotReady);
    CHECK_EQUAL(cudaEventElapsedTime(&elapsed_ms, start, end), cudaErrorNotReady);
    OK(sem_post(&gate));
    OK(cudaStreamSynchronize(second));
    OK(cudaEventElapsedTime(&elapsed_ms, start, end));
    CHECK(elapsed_ms >= 20);
    CHECK_EQUAL(cudaEventElapsedTime(&elapsed_ms, start, untimed), cudaErrorInvalidResourceHandle);
    OK(cudaSetDevice(1));
    CHECK_EQUAL(cudaEventRecord(start, 0), cudaErrorInvalidResourceHandle);
    OK(cudaStreamWaitEvent(0, start, 0));
    OK(cudaEventDestroy(start));
    CHECK_EQUAL(cudaEventDestroy(start), cudaErrorInvalidResourceHandle);
}

/* Ranges of this size get huge pages and bypass the caches, but for their unaligned ends. */
static void large_ranges(void) {
    enum { BYTES = (20 << 20) + 77, MARGIN = 4 << 20, WHOLE = BYTES + 2 * MARGIN };
    unsigned char *source = managed(WHOLE), *target = managed(WHOLE), *device;
    OK(cudaMalloc((void **)&device, WHOLE));
    for (size_t at = 0; at < BYTES; at++) {
        source[at + 3] = (unsigned char)(at % 251);
    }
    OK(cudaMemcpy(device + MARGIN + 5, source + 3, BYTES, cudaMemcpyDefault));
    CHECK(committed_bytes() < BYTES + (1 << 20));
    OK(cudaMemset(target + MARGIN - 1, 255, BYTES + 20));
    OK(cudaMemcpy(target + MARGIN + 9, device + MARGIN + 5, BYTES, cudaMemcpyDefault));
    for (size_t at = 0; at < WHOLE; at++) {
        size_t copied = at - (MARGIN + 9), set = at - (MARGIN - 1);
        CHECK_EQUAL(target[at], copied < BYTES ? (int)(copied % 251) : set < BYTES + 20 ? 255 : 0);
    }
    OK(cudaMemset(target + 1, 7, BYTES));
    for (size_t at = 0; at <= BYTES; at++) {
        CHECK_EQUAL(target[at], at == 0 ? 0 : 7);
    }
    CHECK_EQUAL(target[BYTES + 1], (BYTES + 1 - (MARGIN + 9)) % 251);
}

static void increment(void *counter) {
    ++*(unsigned char *)counter;
}

static void graphs(void) {
    unsigned char *bytes = managed(2);
    cudaStream_t origin = new_stream(0), side = new_stream(0);
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    enum cudaStreamCaptureStatus status;
    OK(cudaEventCreate(&fork));
    OK(cudaEventCreate(&join));
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(fork, origin));
    OK(cudaStreamWaitEvent(side, fork, 0));
    OK(cudaStreamIsCapturing(side, &status));
    CHECK_EQUAL(status, cudaStreamCaptureStatusActive);
    OK(cudaLaunchHostFunc(side, increment, bytes));
    OK(cudaEventRecord(join, side));
    OK(cudaStreamWaitEvent(origin, join, 0));
    OK(cudaMemcpyAsync(bytes + 1, bytes, 1, cudaMemcpyDefault, origin));
    OK(cudaStreamEndCapture(origin, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    CHECK_EQUAL(bytes[0], 0);
    for (int launch = 0; launch < 3; launch++) {
        OK(cudaGraphLaunch(executable, side));
    }
    OK(cudaGraphExecDestroy(executable));
    OK(cudaStreamSynchronize(side));
    CHECK_EQUAL(bytes[1], 3);

    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(fork, origin));
    OK(cudaStreamWaitEvent(side, fork, 0));
    OK(cudaLaunchHostFunc(side, increment, bytes));
    CHECK_EQUAL(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureUnjoined);

    void *pointer;
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    CHECK_EQUAL(cudaMalloc(&pointer, 1), cudaErrorStreamCaptureUnsupported);
    CHECK_EQUAL(cudaMemset(bytes, 0, 1), cudaErrorStreamCaptureImplicit);
    CHECK_EQUAL(cudaStreamSynchronize(origin), cudaErrorStreamCaptureUnsupported);
    CHECK_EQUAL(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureInvalidated);
    OK(cudaStreamSynchronize(origin));
}

RUN_CASES(CASE(devices), CASE(visible_devices), CASE(no_visible_device), CASE(capacity), CASE(copies),
          CASE(large_ranges), CASE(kinds_of_memory), CASE(default_streams), CASE(events), CASE(graphs))
