/* A round: several operations queued at once, among groups, events, streams, allocations and host functions. */
#pragma once

#include "operation.h"

#include <cuda_runtime.h>
#include <stdbool.h>

enum { OPERATIONS_PER_ROUND = 8, MOST_RANKS = 4, SMALL_BITS = 10, LARGE_BITS = 19 };
enum { BUFFER_ELEMENTS = MOST_RANKS << LARGE_BITS };

typedef struct {
    Random shared; /* In step with the other ranks'. */
    Random own;
    int large_one_in; /* How rarely an operation may outgrow the pipes between ranks. */
    cudaStream_t stream;
    uint32_t *buffers;
    Operation operations[OPERATIONS_PER_ROUND];
    bool failed; /* Whether a call has reported an error. Nothing is checked after that. */
} Rounds;

static inline Rounds new_rounds(int device, uint64_t seed, int large_one_in) {
    Rounds rounds = {.shared = {seed}, .own = {~seed - device}, .large_one_in = large_one_in};
    OK(cudaSetDevice(device));
    OK(cudaStreamCreate(&rounds.stream));
    size_t bytes = 2 * OPERATIONS_PER_ROUND * BUFFER_ELEMENTS * sizeof *rounds.buffers;
    OK(cudaMallocManaged((void **)&rounds.buffers, bytes, cudaMemAttachGlobal));
    return rounds;
}

static inline void free_rounds(Rounds *rounds) {
    OK(cudaStreamDestroy(rounds->stream));
    OK(cudaFree(rounds->buffers));
}

/* Only a lost peer or an abort may fail a call. An invalid argument is the handle that another thread has aborted. */
static inline bool nccl_did(Rounds *rounds, ncclResult_t result) {
    if (result != ncclSuccess && result != ncclRemoteError && result != ncclInvalidArgument &&
        result != ncclInvalidUsage) {
        FAIL("NCCL error %d: %s\n", result, ncclGetLastError(NULL));
    }
    rounds->failed |= result != ncclSuccess;
    return !rounds->failed;
}

static inline bool cuda_did(Rounds *rounds, cudaError_t result) {
    CHECK_EQUAL(result == cudaErrorLaunchFailure ? cudaSuccess : result, cudaSuccess);
    rounds->failed |= result != cudaSuccess;
    return !rounds->failed;
}

static inline void change_stream(Rounds *rounds) {
    cudaStream_t next;
    cudaEvent_t event;
    OK(cudaStreamCreateWithFlags(&next, below(&rounds->own, 2) ? cudaStreamNonBlocking : cudaStreamDefault));
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, rounds->stream));
    OK(cudaStreamWaitEvent(next, event, 0));
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(rounds->stream));
    rounds->stream = next;
}

static inline void write_input_late(void *op) {
    write_input(op);
}

static inline void call_from_new_memory(Rounds *rounds, const Operation *op, ncclComm_t comm) {
    void *copy;
    size_t bytes = send_count(op) * sizeof *op->send;
    OK(cudaMallocAsync(&copy, bytes, rounds->stream));
    OK(cudaMemcpyAsync(copy, op->send, bytes, cudaMemcpyDefault, rounds->stream));
    nccl_did(rounds, call(op, copy, comm, rounds->stream));
    OK(cudaFreeAsync(copy, rounds->stream));
}

/* Each rank has its own way to get the input there. */
static inline void queue_alone(Rounds *rounds, Operation *op, ncclComm_t comm) {
    int way = below(&rounds->own, 64);
    if (way == 0) {
        change_stream(rounds);
    }
    if (way < 4) {
        OK(cudaLaunchHostFunc(rounds->stream, write_input_late, op));
    } else {
        write_input(op);
    }
    if (way >= 60) {
        call_from_new_memory(rounds, op, comm);
    } else {
        nccl_did(rounds, call(op, op->send, comm, rounds->stream));
    }
}

static inline void queue_round(Rounds *rounds, ncclComm_t comm, int rank, int ranks) {
    Random *shared = &rounds->shared;
    int grouped = below(shared, 2) * below(shared, OPERATIONS_PER_ROUND + 1);
    for (int i = 0; i < OPERATIONS_PER_ROUND; i++) {
        Operation *op = &rounds->operations[i];
        *op = (Operation){.rank = rank, .ranks = ranks, .send = rounds->buffers + 2 * i * BUFFER_ELEMENTS};
        op->receive = op->send + BUFFER_ELEMENTS;
        op->kind = below(shared, KINDS);
        op->root = below(shared, ranks);
        op->salt = draw(shared);
        op->count = below(shared, rounds->large_one_in) ? any_magnitude(shared, SMALL_BITS)
                                                        : 1 + below(shared, 1 << LARGE_BITS);
    }
    OK(ncclGroupStart());
    for (Operation *op = rounds->operations; op < rounds->operations + grouped; op++) {
        write_input(op);
        nccl_did(rounds, call(op, op->send, comm, rounds->stream));
    }
    nccl_did(rounds, ncclGroupEnd());
    for (int i = grouped; i < OPERATIONS_PER_ROUND && !rounds->failed; i++) {
        queue_alone(rounds, &rounds->operations[i], comm);
    }
}

static inline cudaError_t poll_stream(cudaStream_t stream) {
    cudaError_t result;
    while ((result = cudaStreamQuery(stream)) == cudaErrorNotReady) {
        usleep(100);
    }
    return result;
}

static inline cudaError_t await_event(cudaStream_t stream) {
    cudaEvent_t event;
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    OK(cudaEventRecord(event, stream));
    cudaError_t result = cudaEventSynchronize(event);
    OK(cudaEventDestroy(event));
    return result;
}

/* Whether every call so far has reported success. */
static inline bool await_round(Rounds *rounds) {
    int way = below(&rounds->own, 16);
    cudaError_t (*await)(cudaStream_t) = way == 0 ? poll_stream : way < 8 ? await_event : cudaStreamSynchronize;
    return !rounds->failed && cuda_did(rounds, await(rounds->stream));
}

static inline void check_round(const Rounds *rounds) {
    for (int i = 0; i < OPERATIONS_PER_ROUND; i++) {
        check_output(&rounds->operations[i]);
    }
}
