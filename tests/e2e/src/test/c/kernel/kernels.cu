/* Kernels as nvcc compiles, registers and launches them. */
#include "check.h"

#include <assert.h>
#include <nccl.h>

struct Affine {
    char tag;
    double scale;
    short offset;
};

__device__ int counter = 40;
__managed__ int everywhere = 5;
__constant__ int table[4] = {1, 2, 3, 4};

__global__ void apply(char tag, Affine affine, float *values, int count) {
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count && tag == affine.tag) {
        values[i] = i * affine.scale + affine.offset;
    }
}

__global__ void append_digit(long *number, int digit) {
    *number = *number * 10 + digit;
}

__global__ void count_up(int index) {
    atomicAdd(&counter, table[index]);
}

__global__ void double_everywhere() {
    everywhere *= 2;
}

__global__ void __launch_bounds__(256) sum_blocks(int *total) {
    extern __shared__ int partial[];
    __shared__ int first[8];
    first[threadIdx.x % 8] = blockIdx.x * blockDim.x;
    __syncthreads();
    partial[threadIdx.x] = first[threadIdx.x / 32] + threadIdx.x;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            partial[threadIdx.x] += partial[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, partial[0]);
    }
}

__global__ void greet(int number) {
    printf("thread %d of %s\n", number, "a kernel");
    assert(number < 10);
}

template <typename T> static T *managed(size_t count = 1) {
    T *memory;
    OK(cudaMallocManaged(&memory, count * sizeof(T)));
    OK(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

static void parameters(void) {
    float *values = managed<float>(1000);
    apply<<<dim3(4, 2), 128>>>('x', Affine{'x', 0.5, -3}, values, 1000);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < 1000; i++) {
        CHECK(values[i] == i * 0.5f - 3);
    }
}

static void wait_until_set(void *flag) {
    while (!__atomic_load_n((int *)flag, __ATOMIC_ACQUIRE)) {
        usleep(1000);
    }
}

/* The stream is held up until the program has overwritten the parameters and freed the memory. */
static void stream_order(void) {
    cudaStream_t stream;
    long *number, *result;
    int go = 0;
    OK(cudaStreamCreate(&stream));
    OK(cudaMallocHost(&result, sizeof *result));
    OK(cudaMallocAsync(&number, sizeof *number, stream));
    OK(cudaMemsetAsync(number, 0, sizeof *number, stream));
    OK(cudaLaunchHostFunc(stream, wait_until_set, &go));
    for (int digit = 1; digit <= 4; digit++) {
        void *arguments[] = {&number, &digit};
        OK(cudaLaunchKernel((void *)append_digit, 1, 1, arguments, 0, stream));
    }
    cudaLaunchAttribute priority = {.id = cudaLaunchAttributePriority};
    cudaLaunchConfig_t config = {1, 1, 0, stream, &priority, 1};
    OK(cudaLaunchKernelEx(&config, append_digit, number, 5));
    OK(cudaMemcpyAsync(result, number, sizeof *number, cudaMemcpyDefault, stream));
    OK(cudaFreeAsync(number, stream));
    __atomic_store_n(&go, 1, __ATOMIC_RELEASE);
    OK(cudaStreamSynchronize(stream));
    CHECK_EQUAL(*result, 12345);
}

static void graph(void) {
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    long *number = managed<long>();
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    append_digit<<<1, 1, 0, stream>>>(number, 1);
    append_digit<<<1, 1, 0, stream>>>(number, 2);
    OK(cudaStreamEndCapture(stream, &captured));
    OK(cudaGraphDebugDotPrint(captured, "graph.dot", 0));
    OK(cudaGraphInstantiate(&executable, captured));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    CHECK_EQUAL(*number, 1212);
}

static int read_counter(void) {
    int value;
    OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    return value;
}

static void variables(void) {
    int hundred = 100;
    size_t bytes;
    count_up<<<1, 1>>>(1);
    CHECK_EQUAL(read_counter(), 42);
    OK(cudaMemcpyToSymbol(table, &hundred, sizeof hundred, 3 * sizeof(int)));
    count_up<<<2, 3>>>(3);
    CHECK_EQUAL(read_counter(), 642);
    OK(cudaGetSymbolSize(&bytes, table));
    CHECK_EQUAL(bytes, sizeof table);
    CHECK_EQUAL(cudaMemcpyToSymbol(table, &hundred, sizeof hundred, sizeof table), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaGetSymbolSize(&bytes, hundred), cudaErrorInvalidSymbol);

    OK(cudaSetDevice(1));
    CHECK_EQUAL(read_counter(), 40);
    OK(cudaSetDevice(0));
    OK(cudaDeviceReset());
    count_up<<<1, 1>>>(3);
    CHECK_EQUAL(read_counter(), 44);
}

static void managed_variable(void) {
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        double_everywhere<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
        everywhere++;
    }
    CHECK_EQUAL(everywhere, 23);
}

static void configuration(void) {
    const int large_bytes = 100 << 10;
    int *total = managed<int>();
    int blocks;
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, sum_blocks));
    CHECK_EQUAL(attributes.maxThreadsPerBlock, 256);
    CHECK_EQUAL(attributes.sharedSizeBytes, 32);
    CHECK_EQUAL(attributes.ptxVersion, 80);

    sum_blocks<<<0, 256, 1024>>>(total);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidConfiguration);
    sum_blocks<<<1, 512, 2048>>>(total);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidConfiguration);
    sum_blocks<<<1, 256, large_bytes>>>(total);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaLaunchKernel((void *)wait_until_set, 1, 1, NULL, 0, 0), cudaErrorInvalidDeviceFunction);
    CHECK_EQUAL(cudaLaunchKernel((void *)sum_blocks, 1, 1, NULL, 0, 0), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaFuncSetAttribute(sum_blocks, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20),
                cudaErrorInvalidValue);

    OK(cudaFuncSetAttribute(sum_blocks, cudaFuncAttributeMaxDynamicSharedMemorySize, large_bytes));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_blocks, 256, 1024));
    CHECK_EQUAL(blocks, 8);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_blocks, 256, large_bytes));
    CHECK_EQUAL(blocks, 2);
    sum_blocks<<<16, 256, large_bytes>>>(total);
    OK(cudaDeviceSynchronize());
    CHECK_EQUAL(*total, 4095 * 4096 / 2);
}

static void expect_sticky(long *pointer, cudaError_t error) {
    void *memory;
    append_digit<<<1, 1>>>(pointer, 1);
    OK(cudaGetLastError());
    CHECK_EQUAL(cudaDeviceSynchronize(), error);
    CHECK_EQUAL(cudaGetLastError(), error);
    CHECK_EQUAL(cudaMalloc(&memory, 1), error);
    count_up<<<1, 1>>>(0);
    CHECK_EQUAL(cudaGetLastError(), error);
    OK(cudaDeviceReset());
}

static void bad_pointers(void) {
    long on_host = 7;
    expect_sticky(NULL, cudaErrorIllegalAddress);
    expect_sticky(&on_host, cudaErrorIllegalAddress);
    CHECK_EQUAL(on_host, 7);
    expect_sticky(managed<long>(512) + 512, cudaErrorIllegalAddress);
    expect_sticky((long *)(managed<char>(64) + 1), cudaErrorMisalignedAddress);
    long *freed = managed<long>();
    OK(cudaFree(freed));
    expect_sticky(freed, cudaErrorIllegalAddress);

    OK(cudaHostRegister(&on_host, sizeof on_host, 0));
    append_digit<<<1, 1>>>(&on_host, 1);
    OK(cudaDeviceSynchronize());
    CHECK_EQUAL(on_host, 71);
}

static void output(void) {
    greet<<<1, 1>>>(3);
    OK(cudaDeviceSynchronize());
    greet<<<1, 1>>>(12);
    CHECK_EQUAL(cudaDeviceSynchronize(), cudaErrorAssert);
}

static void around_a_collective(void) {
    ncclComm_t comms[2];
    long *numbers[2];
    OK(ncclCommInitAll(comms, 2, NULL));
    OK(ncclGroupStart());
    for (int rank = 0; rank < 2; rank++) {
        OK(cudaSetDevice(rank));
        numbers[rank] = managed<long>();
        append_digit<<<1, 1>>>(numbers[rank], rank + 3);
        OK(ncclAllReduce(numbers[rank], numbers[rank], 1, ncclInt64, ncclSum, comms[rank], 0));
    }
    OK(ncclGroupEnd());
    for (int rank = 0; rank < 2; rank++) {
        OK(cudaSetDevice(rank));
        append_digit<<<1, 1>>>(numbers[rank], rank);
        OK(cudaDeviceSynchronize());
        CHECK_EQUAL(*numbers[rank], 70 + rank);
    }
}

RUN_CASES(CASE(parameters), CASE(stream_order), CASE(graph), CASE(variables), CASE(managed_variable),
          CASE(configuration), CASE(bad_pointers), CASE(output), CASE(around_a_collective))
