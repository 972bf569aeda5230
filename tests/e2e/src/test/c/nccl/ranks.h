/* Ranks for test programs: several in this process, or one that `mocknccl run -n` started. */
#pragma once

#include "check.h"

#include <cuda_runtime.h>
#include <nccl.h>

#define MAX_RANKS 8

#define FAILS(call, code, words)                                                                                       \
    do {                                                                                                               \
        CHECK_EQUAL(call, code);                                                                                       \
        if (!strstr(ncclGetLastError(NULL), words)) {                                                                  \
            FAIL("the last error is \"%s\"\n", ncclGetLastError(NULL));                                                \
        }                                                                                                              \
    } while (0)

typedef struct {
    int rank;
    ncclComm_t comm;
    cudaStream_t stream;
    int *buffer; /* Managed, so that the test can look at it. */
} Rank;

static inline void equip(Rank *rank, int index, int device) {
    rank->rank = index;
    OK(cudaSetDevice(device));
    OK(cudaStreamCreateWithFlags(&rank->stream, cudaStreamNonBlocking));
    OK(cudaMallocManaged((void **)&rank->buffer, 16 << 20, cudaMemAttachGlobal));
}

static inline void init_all(Rank *ranks, int count) {
    ncclComm_t comms[MAX_RANKS];
    OK(ncclCommInitAll(comms, count, NULL));
    for (int i = 0; i < count; i++) {
        equip(&ranks[i], i, i);
        ranks[i].comm = comms[i];
    }
}

static inline void synchronize_all(const Rank *ranks, int count) {
    for (int i = 0; i < count; i++) {
        OK(cudaStreamSynchronize(ranks[i].stream));
    }
}

static inline int variable(const char *name) {
    const char *value = getenv(name);
    CHECK(value);
    return atoi(value);
}

static inline Rank init_from_environment(void) {
    Rank rank;
    char address[64];
    snprintf(address, sizeof address, "%s:%s", getenv("MASTER_ADDR"), getenv("MASTER_PORT"));
    setenv("NCCL_COMM_ID", address, 1);
    equip(&rank, variable("RANK"), variable("LOCAL_RANK"));
    ncclUniqueId id;
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitRank(&rank.comm, variable("WORLD_SIZE"), id, rank.rank));
    return rank;
}

static inline ncclResult_t state_of(ncclComm_t comm) {
    ncclResult_t state;
    OK(ncclCommGetAsyncError(comm, &state));
    return state;
}

static inline ncclResult_t settle(ncclComm_t comm) {
    while (state_of(comm) == ncclInProgress) {
    }
    return state_of(comm);
}

static inline ncclResult_t queue_sum(const Rank *rank, ncclComm_t comm, int value) {
    rank->buffer[0] = value;
    return ncclAllReduce(rank->buffer, rank->buffer, 1, ncclInt32, ncclSum, comm, rank->stream);
}

static inline int sum(const Rank *rank, ncclComm_t comm, int value) {
    OK(queue_sum(rank, comm, value));
    OK(cudaStreamSynchronize(rank->stream));
    return rank->buffer[0];
}
