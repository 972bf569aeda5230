/* What C answers by itself. */
#include "probe.h"

#include <cuda.h>

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, uint3 *, uint3 *, dim3 *, dim3 *, int *);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream);
cudaError_t cudaGLSetGLDevice(int device);
ncclResult_t ncclLLA2ACreateRequirement(int blocks, int slots, void *handle, void *requirements);

__attribute__((destructor)) static void check_nothing_started(void) {
    CHECK_EQUAL(count_entries("/proc/self/task"), 1);
    CHECK(!is_mapped("libjvm"));
}

static void error_texts(void) {
    CHECK_TEXT(ncclGetErrorString(ncclRemoteError), "remote process exited or there was a network error");
    CHECK_TEXT(pncclGetErrorString(-1), "unknown result code");
    CHECK_TEXT(ncclGetLastError(NULL), "");
    CHECK_TEXT(cudaGetErrorName(600), "cudaErrorNotReady");
    CHECK_TEXT(cudaGetErrorString(101), "invalid device ordinal");
    CHECK_TEXT(cudaGetErrorString(12345), "unrecognized error code");
    const char *text;
    OK(cuGetErrorName(2, &text));
    CHECK_TEXT(text, "CUDA_ERROR_OUT_OF_MEMORY");
    OK(cuGetErrorString(2, &text));
    CHECK_TEXT(text, "out of memory");
    CHECK_EQUAL(cuGetErrorString(12345, &text), CUDA_ERROR_INVALID_VALUE);
    CHECK(text == NULL);
}

static void unsupported(void) {
    for (int i = 0; i < 2; i++) {
        CHECK_EQUAL(cudaGLSetGLDevice(0), cudaErrorNotSupported);
        CHECK_EQUAL(ncclLLA2ACreateRequirement(1, 1, NULL, NULL), ncclInvalidUsage);
    }
    CHECK_TEXT(ncclGetLastError(NULL), "ncclLLA2ACreateRequirement: this function is not supported");
}

static void expect_no_last_error(void) {
    OK(cudaPeekAtLastError());
}

static void last_error(void) {
    CHECK_EQUAL(cudaRuntimeGetVersion(NULL), cudaErrorInvalidValue);
    OK(cudaRuntimeGetVersion(&(int){0}));
    on_thread(expect_no_last_error, 256);
    CHECK_EQUAL(cudaPeekAtLastError(), cudaErrorInvalidValue);
    CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
    OK(cudaGetLastError());
    _exit(0); /* A joined thread may still be listed for a moment. */
}

static void nested_launch_configurations(void) {
    OK(__cudaPushCallConfiguration((dim3){1, 2, 3}, (dim3){4, 5, 6}, 7, cudaStreamPerThread));
    OK(__cudaPushCallConfiguration((dim3){8, 1, 1}, (dim3){9, 1, 1}, 0, NULL));
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    OK(__cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream));
    CHECK(grid.x == 8 && block.x == 9 && shared_bytes == 0 && stream == NULL);
    OK(__cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream));
    CHECK(grid.z == 3 && block.y == 5 && shared_bytes == 7 && stream == cudaStreamPerThread);
    CHECK_EQUAL(__cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream), cudaErrorMissingConfiguration);
}

static void registration(void) {
    static char kernels[22000], wrapper[24];
    struct symbol {
        const void *host_address;
        const char *name;
        void **fatbin;
    };
    struct symbol *(*find)(const void *) = CORE(__typeof__(find), "find_device_symbol");
    void **fatbins[] = {__cudaRegisterFatBinary(wrapper), __cudaRegisterFatBinary(wrapper)};
    for (size_t i = 0; i < sizeof kernels; i++) {
        __cudaRegisterFunction(fatbins[i % 2], &kernels[i], NULL, i % 2 ? "odd" : "even", -1, 0, 0, 0, 0, 0);
    }
    __cudaRegisterFatBinaryEnd(fatbins[0]);
    CHECK_TEXT(find(&kernels[21999])->name, "odd");
    CHECK(*find(&kernels[0])->fatbin == wrapper);
    CHECK(!find(wrapper));
    __cudaUnregisterFatBinary(fatbins[1]);
    CHECK(!find(&kernels[21999]));
    CHECK_TEXT(find(&kernels[0])->name, "even");
}

RUN_CASES(CASE(error_texts), CASE(unsupported), CASE(last_error), CASE(nested_launch_configurations),
          CASE(registration))
