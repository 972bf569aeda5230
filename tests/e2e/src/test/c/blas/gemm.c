/* cuBLAS and cuBLASLt as a program sees them. Matrices are in managed memory, so that it can look at them directly. */
#include "check.h"

#include <math.h>
#include <mocknccl/cublas.h>

cublasStatus_t cublasStrsm_v2(cublasHandle_t handle);
int cudnnCreate(void **handle);

static const float one = 1, zero = 0;

static void *on_device(const void *values, size_t bytes) {
    void *copy;
    OK(cudaMallocManaged(&copy, bytes, cudaMemAttachGlobal));
    return memcpy(copy, values, bytes);
}

#define ARRAY(type, ...) ((type *)on_device((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define FLOATS(...) ARRAY(float, __VA_ARGS__)

#define EXPECT(type, actual, ...)                                                                                      \
    do {                                                                                                               \
        const type expected[] = {__VA_ARGS__};                                                                         \
        OK(cudaDeviceSynchronize());                                                                                   \
        for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {                                              \
            if (((type *)(actual))[i] != expected[i]) {                                                                \
                FAIL("element %zu is %g, not %g\n", i, (double)((type *)(actual))[i], (double)expected[i]);            \
            }                                                                                                          \
        }                                                                                                              \
    } while (0)

static cublasHandle_t new_handle(void) {
    cublasHandle_t handle;
    OK(cublasCreate_v2(&handle));
    return handle;
}

static void plain_and_batched(void) {
    cublasHandle_t handle = new_handle();
    /* A is [1 3 5; 2 4 6], with a row of padding. */
    float *a = FLOATS(1, 2, NAN, 3, 4, NAN, 5, 6), *c = FLOATS(NAN, NAN, NAN, NAN), two = 2;
    OK(cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &one, a, 3, a, 3, &zero, c, 2));
    EXPECT(float, c, 35, 44, 44, 56);
    OK(cublasSgemm_v2(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 1, 2, &two, a, 3, FLOATS(10, 1), 2, &one, c, 2));
    EXPECT(float, c, 59, 112, 44, 56);
    OK(cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 2, &one, a, 1, 3, FLOATS(10, 1), 2, 0, &zero,
                                 c, 1, 1, 3));
    EXPECT(float, c, 12, 34, 56, 56);

    double *x = ARRAY(double, 1 + 0x1p-40, 2), *y = ARRAY(double, 1, 1), alpha = 2, beta = 1;
    OK(cublasDgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, x, 1, x + 1, 1, &beta, y, 1));
    OK(cublasDgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &beta, x + 1, 1, 0, x + 1, 1, 0, &beta, y,
                                 1, 1, 2));
    EXPECT(double, y, 9 + 0x1p-38, 5);
    OK(cublasDestroy_v2(handle));
}

static void sixteen_bits(void) {
    enum { F16_1 = 0x3c00, F16_2 = 0x4000, F16_3 = 0x4200, F16_13 = 0x4a80, F16_26 = 0x4e80 };
    enum { BF16_2 = 0x4000, BF16_3 = 0x4040, BF16_13 = 0x4150 };
    cublasHandle_t handle = new_handle();
    void *halves = ARRAY(uint16_t, F16_2, F16_3), *brains = ARRAY(uint16_t, BF16_2, BF16_3), *c = FLOATS(0, 0);
    OK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, &one, brains, CUDA_R_16BF, 2, brains, CUDA_R_16BF, 2,
                    &zero, c, CUDA_R_16BF, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    EXPECT(uint16_t, c, BF16_13, 0);
    OK(cublasSgemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, &one, halves, CUDA_R_16F, 2, halves, CUDA_R_16F, 2,
                     &zero, c, CUDA_R_16F, 1));
    EXPECT(uint16_t, c, F16_13, 0);
    const void *half_one = &(uint16_t){F16_1};
    OK(cublasHgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, half_one, halves, 2, halves, 2, half_one, c, 1));
    EXPECT(uint16_t, c, F16_26, 0);
    OK(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, halves, CUDA_R_16F, 1, 1, halves,
                                  CUDA_R_16F, 1, 1, &zero, c, CUDA_R_32F, 1, 1, 2, CUBLAS_COMPUTE_32F,
                                  CUBLAS_GEMM_DEFAULT));
    EXPECT(float, c, 4, 9);
}

static void vectors(void) {
    cublasHandle_t handle = new_handle();
    float *a = FLOATS(1, 2, 3, 4, 5, 6), *y = FLOATS(1, 1, 1), on_host = 0;
    OK(cublasSgemv_v2(handle, CUBLAS_OP_T, 2, 3, &one, a, 2, FLOATS(10, NAN, 1), 2, &one, y, -1));
    EXPECT(float, y, 57, 35, 13);
    OK(cublasSdot_v2(handle, 3, a, 2, a + 1, 1, &on_host));
    CHECK(on_host == 31);
    OK(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE));
    OK(cublasDotEx(handle, 0, NULL, CUDA_R_32F, 1, NULL, CUDA_R_32F, 1, y, CUDA_R_32F, CUDA_R_32F));
    EXPECT(float, y, 0, 35, 13);
}

static void a_graph_keeps_host_scalars_and_rereads_device_ones(void) {
    cublasHandle_t handle = new_handle();
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    float *a = FLOATS(3), *c = FLOATS(0, 0), *scalars = FLOATS(0, 0), alpha = 2;
    OK(cudaStreamCreate(&stream));
    OK(cublasSetStream_v2(handle, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, a, 1, a, 1, &one, c, 1));
    OK(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE));
    OK(cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, scalars, a, 1, a, 1, scalars + 1, c + 1, 1));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    EXPECT(float, c, 0, 0);
    alpha = scalars[0] = 10;
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, stream));
    EXPECT(float, c, 36, 90);
}

static cublasLtMatrixLayout_t layout(uint64_t rows, uint64_t columns, int64_t ld) {
    cublasLtMatrixLayout_t made;
    OK(cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, ld));
    return made;
}

#define SET(kind, descriptor, attribute, type, value)                                                                  \
    cublasLt##kind##SetAttribute(descriptor, attribute, &(type){value}, sizeof(type))

/* As PyTorch runs a Linear layer, with a cuBLAS handle in place of cuBLASLt's. */
static void bias_epilogue(void) {
    cublasLtHandle_t handle = (cublasLtHandle_t)new_handle();
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t found[2];
    int count;
    float *weights = FLOATS(1, 2, 3, 4, 5, 6), *inputs = FLOATS(1, 0, 0, 1, 1, 1), *out = FLOATS(NAN, NAN, NAN, NAN);
    cublasLtMatrixLayout_t in = layout(3, 2, 3), square = layout(2, 2, 2);
    OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F));
    OK(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_TRANSA, int, CUBLAS_OP_T));
    OK(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_EPILOGUE, int, CUBLASLT_EPILOGUE_BIAS));
    OK(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, float *, FLOATS(100, -10)));
    OK(cublasLtMatmulPreferenceCreate(&preference));
    OK(SET(MatmulPreference, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, size_t, 1 << 20));
    OK(cublasLtMatmulAlgoGetHeuristic(handle, operation, in, in, square, square, preference, 2, found, &count));
    CHECK(count == 1 && found->state == CUBLAS_STATUS_SUCCESS && found->workspaceSize == 0);
    OK(cublasLtMatmul(handle, operation, &one, weights, in, inputs, in, &zero, out, square, out, square, &found->algo,
                      NULL, 0, 0));
    EXPECT(float, out, 101, -6, 106, 5);

    OK(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_EPILOGUE, int, CUBLASLT_EPILOGUE_RELU_BIAS));
    OK(SET(MatrixLayout, square, CUBLASLT_MATRIX_LAYOUT_ORDER, int, CUBLASLT_ORDER_ROW));
    OK(cublasLtMatmul(handle, operation, &one, weights, in, inputs, in, &zero, NULL, square, out, square, NULL, NULL, 0,
                      0));
    EXPECT(float, out, 101, 106, 0, 5);
    OK(cublasLtMatrixLayoutDestroy(in));
    OK(cublasLtMatmulPreferenceDestroy(preference));
    OK(cublasLtMatmulDescDestroy(operation));
}

static void batched_layouts(void) {
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t each = layout(1, 1, 1);
    float *x = FLOATS(2, NAN, 3), *d = FLOATS(0, 0, 0), *ten = FLOATS(10);
    OK(cublasLtCreate(&handle));
    OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    OK(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, int, CUBLASLT_POINTER_MODE_DEVICE));
    OK(SET(MatrixLayout, each, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int, 2));
    OK(SET(MatrixLayout, each, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, 2));
    OK(cublasLtMatmul(handle, operation, ten, x, each, x, each, ten, x, each, d, each, NULL, NULL, 0, 0));
    EXPECT(float, d, 60, 0, 120);
    OK(cublasLtDestroy(handle));
}

static void settings_read_back(void) {
    cublasHandle_t handle = new_handle();
    cublasMath_t math, wanted = CUBLAS_TF32_TENSOR_OP_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    cublasPointerMode_t pointers;
    cudaStream_t stream;
    OK(cublasSetMathMode(handle, wanted));
    OK(cublasGetMathMode(handle, &math));
    OK(cublasGetPointerMode_v2(handle, &pointers));
    OK(cublasSetStream_v2(handle, cudaStreamPerThread));
    OK(cublasGetStream_v2(handle, &stream));
    OK(cublasSetWorkspace_v2(handle, FLOATS(0), sizeof(float)));
    CHECK(math == wanted && pointers == CUBLAS_POINTER_MODE_HOST && stream == cudaStreamPerThread);

    int64_t ld;
    size_t bytes;
    OK(cublasLtMatrixLayoutGetAttribute(layout(1, 2, 3), CUBLASLT_MATRIX_LAYOUT_LD, &ld, sizeof ld, &bytes));
    CHECK(ld == 3 && bytes == sizeof ld);
}

/* The test reads what these say on stderr. */
static void refusals(void) {
    cublasHandle_t handle = new_handle();
    float *x = FLOATS(1, 2, 3, 4);
    cublasOperation_t n = CUBLAS_OP_N;
    CHECK_EQUAL(cublasSgemm_v2(handle, n, n, 2, 2, 2, &one, x, 2, x, 1, &zero, x, 2), CUBLAS_STATUS_INVALID_VALUE);
    CHECK_EQUAL(cublasSgemm_v2(handle, n, n, 2, 3, 2, &one, x, 2, x, 2, &zero, x, 2), CUBLAS_STATUS_INVALID_VALUE);
    CHECK_EQUAL(cublasSgemm_v2(handle, n, n, 2, 2, 2, NULL, x, 2, x, 2, &zero, x, 2), CUBLAS_STATUS_INVALID_VALUE);
    CHECK_EQUAL(cublasSgemmEx(handle, n, n, 1, 1, 1, &one, x, CUDA_R_16F, 1, x, CUDA_R_32F, 1, &zero, x, CUDA_R_32F, 1),
                CUBLAS_STATUS_NOT_SUPPORTED);

    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t wide = layout(1, 2, 1);
    OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    CHECK_EQUAL(SET(MatmulDesc, operation, 17, float *, x), CUBLAS_STATUS_NOT_SUPPORTED);
    CHECK_EQUAL(SET(MatmulDesc, operation, CUBLASLT_MATMUL_DESC_TRANSA, char, 1), CUBLAS_STATUS_INVALID_VALUE);
    CHECK_EQUAL(cublasLtMatmul((void *)handle, operation, &one, x, wide, x, wide, &zero, x, wide, x, wide, 0, 0, 0, 0),
                CUBLAS_STATUS_INVALID_VALUE);
    CHECK_EQUAL(cublasLtMatrixLayoutDestroy((void *)operation), CUBLAS_STATUS_INVALID_VALUE);

    for (int i = 0; i < 2; i++) {
        CHECK_EQUAL(cublasStrsm_v2(handle), CUBLAS_STATUS_NOT_SUPPORTED);
        CHECK_EQUAL(cudnnCreate(&(void *){NULL}), 3000);
    }
    OK(cublasDestroy_v2(handle));
    CHECK_EQUAL(cublasSetStream_v2(handle, 0), CUBLAS_STATUS_NOT_INITIALIZED);
    OK(cudaGetLastError());
    EXPECT(float, x, 1, 2, 3, 4);
}

static void values(void) {
    plain_and_batched();
    sixteen_bits();
    vectors();
    a_graph_keeps_host_scalars_and_rereads_device_ones();
    bias_epilogue();
    batched_layouts();
    settings_read_back();
}

RUN_CASES(CASE(values), CASE(refusals))
