/* Ranks of mocknccl run, one of which is behind the others. */
#include "check.h"

#include <nccl.h>

enum { LATE_RANK = 2, MOST_BYTES = 16 << 20 };

static int rank;
static ncclComm_t comm;
static void *buffer;

static void join(void) {
    char address[64];
    snprintf(address, sizeof address, "%s:%s", getenv("MASTER_ADDR"), getenv("MASTER_PORT"));
    OK(setenv("NCCL_COMM_ID", address, 1));
    ncclUniqueId id;
    rank = atoi(getenv("RANK"));
    OK(cudaSetDevice(atoi(getenv("LOCAL_RANK"))));
    OK(cudaMalloc(&buffer, MOST_BYTES));
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitRank(&comm, atoi(getenv("WORLD_SIZE")), id, rank));
}

static void all_reduce(size_t bytes) {
    OK(ncclAllReduce(buffer, buffer, bytes / sizeof(float), ncclFloat, ncclSum, comm, NULL));
    OK(cudaStreamSynchronize(NULL));
}

static void late(void) {
    join();
    for (size_t bytes = 16 << 10; bytes <= MOST_BYTES; bytes *= 2) {
        usleep(rank == LATE_RANK ? 150000 : 50000);
        all_reduce(bytes);
    }
    OK(ncclCommDestroy(comm));
}

static void never(void) {
    join();
    all_reduce(1024);
    while (rank == LATE_RANK) {
        pause();
    }
    all_reduce(2048);
}

RUN_CASES(CASE(late), CASE(never))
