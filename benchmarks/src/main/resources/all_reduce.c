/*
 * all_reduce BYTES WARMUP_CALLS BATCHES CALLS [IDLE_S]: one rank of float sums, on NCCL or, with -DMPI, on MPI. Each
 * rank prints the microseconds of a call in each batch, or, with IDLE_S, those of CPU that it then uses in a second.
 * The variable SMALL_CALLS asks for so many calls of 16 KiB first, which is a quick way to get the JVM to compile.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

enum { SMALL_COUNT = 4096 };

static int rank, ranks;
static float *input, *output;

#ifdef MPI
#include <mpi.h>

static void begin(size_t bytes) {
    CHECK(MPI_Init(NULL, NULL));
    CHECK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    CHECK(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    input = malloc(bytes);
    output = malloc(bytes);
}

static void reduce(size_t count, int calls) {
    while (calls-- > 0) {
        CHECK(MPI_Allreduce(input, output, (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD));
    }
}

static void end(void) {
    CHECK(MPI_Finalize());
}
#else
#include <cuda_runtime.h>
#include <nccl.h>

static ncclComm_t comm;
static cudaStream_t stream;

/* From Open MPI's launcher, or else from ours. */
static int variable(const char *open_mpi_name, const char *name) {
    const char *text = getenv(open_mpi_name) ? getenv(open_mpi_name) : getenv(name);
    CHECK(text == NULL);
    return atoi(text);
}

static void begin(size_t bytes) {
    rank = variable("OMPI_COMM_WORLD_RANK", "RANK");
    ranks = variable("OMPI_COMM_WORLD_SIZE", "WORLD_SIZE");
    char address[300];
    snprintf(address, sizeof address, "%s:%s", getenv("MASTER_ADDR"), getenv("MASTER_PORT"));
    setenv("NCCL_COMM_ID", address, 1);
    ncclUniqueId id;
    CHECK(cudaSetDevice(variable("OMPI_COMM_WORLD_LOCAL_RANK", "LOCAL_RANK")));
    CHECK(ncclGetUniqueId(&id));
    CHECK(ncclCommInitRank(&comm, ranks, id, rank));
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocManaged((void **)&input, bytes, cudaMemAttachGlobal));
    CHECK(cudaMallocManaged((void **)&output, bytes, cudaMemAttachGlobal));
}

static void reduce(size_t count, int calls) {
    while (calls-- > 0) {
        CHECK(ncclAllReduce(input, output, count, ncclFloat, ncclSum, comm, stream));
    }
    CHECK(cudaStreamSynchronize(stream));
}

static void end(void) {
    CHECK(ncclCommDestroy(comm));
}
#endif

static double now_us(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* The first pause lets the JVM finish compiling. The last keeps this rank from leaving while a later one measures. */
static double idle_cpu_us(unsigned idle_s) {
    sleep(idle_s);
    double start_us = now_us(CLOCK_PROCESS_CPUTIME_ID);
    sleep(idle_s);
    double used_us = now_us(CLOCK_PROCESS_CPUTIME_ID) - start_us;
    sleep(idle_s);
    return used_us / idle_s;
}

int main(int argc, char **argv) {
    CHECK(argc < 5);
    size_t count = strtoul(argv[1], NULL, 10) / sizeof(float);
    int calls = atoi(argv[4]);
    begin(count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        input[i] = (float)(i % 1000 + (size_t)rank);
        output[i] = -1;
    }
    const char *small_calls = getenv("SMALL_CALLS");
    reduce(count < SMALL_COUNT ? count : SMALL_COUNT, small_calls ? atoi(small_calls) : 0);
    reduce(count, atoi(argv[2]));
    for (int batch = atoi(argv[3]); batch > 0; batch--) {
        double start_us = now_us(CLOCK_MONOTONIC);
        reduce(count, calls);
        printf("%f\n", (now_us(CLOCK_MONOTONIC) - start_us) / calls);
    }
    if (argc > 5) {
        printf("%f\n", idle_cpu_us((unsigned)atoi(argv[5])));
    }
    for (size_t i = 0; i < count; i++) {
        CHECK(output[i] != (float)((int)(i % 1000) * ranks + ranks * (ranks - 1) / 2));
    }
    end();
}
