/* One NCCL operation of any kind, whose right result each rank can work out alone. */
#pragma once

#include "check.h"
#include "random.h"

#include <nccl.h>

enum kind { SUM, MAXIMUM, BROADCAST, REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, GATHER, SCATTER, SHIFT, KINDS };

typedef struct {
    enum kind kind;
    int rank, ranks;
    int root;  /* For a shift, how far each rank sends. */
    int count; /* Of one rank's part. */
    uint32_t salt;
    uint32_t *send, *receive;
} Operation;

static inline uint32_t input(const Operation *op, int rank, int index) {
    return (op->salt + index) * (2654435761u + 40503u * 2 * rank) + rank;
}

static inline int send_count(const Operation *op) {
    return op->kind == REDUCE_SCATTER || op->kind == ALL_TO_ALL || op->kind == SCATTER ? op->ranks * op->count
                                                                                       : op->count;
}

static inline int receive_count(const Operation *op) {
    if ((op->kind == REDUCE || op->kind == GATHER) && op->rank != op->root) {
        return 0;
    }
    return op->kind == ALL_GATHER || op->kind == ALL_TO_ALL || op->kind == GATHER ? op->ranks * op->count : op->count;
}

static inline uint32_t reduced(const Operation *op, int index) {
    uint32_t result = 0;
    for (int rank = 0; rank < op->ranks; rank++) {
        uint32_t value = input(op, rank, index);
        result = op->kind != MAXIMUM ? result + value : value > result ? value : result;
    }
    return result;
}

static inline uint32_t right_output(const Operation *op, int index) {
    int own_part = op->rank * op->count;
    switch (op->kind) {
    case BROADCAST:
        return input(op, op->root, index);
    case ALL_GATHER:
    case GATHER:
        return input(op, index / op->count, index % op->count);
    case REDUCE_SCATTER:
        return reduced(op, own_part + index);
    case ALL_TO_ALL:
        return input(op, index / op->count, own_part + index % op->count);
    case SCATTER:
        return input(op, op->root, own_part + index);
    case SHIFT:
        return input(op, (op->rank + op->ranks - op->root) % op->ranks, index);
    default:
        return reduced(op, index);
    }
}

static inline void write_input(const Operation *op) {
    for (int i = 0; i < send_count(op); i++) {
        op->send[i] = input(op, op->rank, i);
    }
}

static inline void check_output(const Operation *op) {
    for (int i = 0; i < receive_count(op); i++) {
        if (op->receive[i] != right_output(op, i)) {
            FAIL("success over wrong data: rank %d of %d has %u, not %u, at %d; kind %d, count %d, root %d\n", op->rank,
                 op->ranks, op->receive[i], right_output(op, i), i, op->kind, op->count, op->root);
        }
    }
}

/* The group's end repeats the error of a call within it. */
static inline ncclResult_t shift(const Operation *op, const void *send, ncclComm_t comm, cudaStream_t stream) {
    OK(ncclGroupStart());
    ncclSend(send, op->count, ncclUint32, (op->rank + op->root) % op->ranks, comm, stream);
    ncclRecv(op->receive, op->count, ncclUint32, (op->rank + op->ranks - op->root) % op->ranks, comm, stream);
    return ncclGroupEnd();
}

/* `send` holds the input, or will when the stream gets there. */
static inline ncclResult_t call(const Operation *op, const void *send, ncclComm_t comm, cudaStream_t stream) {
    switch (op->kind) {
    case SUM:
        return ncclAllReduce(send, op->receive, op->count, ncclUint32, ncclSum, comm, stream);
    case MAXIMUM:
        return ncclAllReduce(send, op->receive, op->count, ncclUint32, ncclMax, comm, stream);
    case BROADCAST:
        return ncclBroadcast(send, op->receive, op->count, ncclUint32, op->root, comm, stream);
    case REDUCE:
        return ncclReduce(send, op->receive, op->count, ncclUint32, ncclSum, op->root, comm, stream);
    case ALL_GATHER:
        return ncclAllGather(send, op->receive, op->count, ncclUint32, comm, stream);
    case REDUCE_SCATTER:
        return ncclReduceScatter(send, op->receive, op->count, ncclUint32, ncclSum, comm, stream);
    case ALL_TO_ALL:
        return ncclAlltoAll(send, op->receive, op->count, ncclUint32, comm, stream);
    case GATHER:
        return ncclGather(send, op->receive, op->count, ncclUint32, op->root, comm, stream);
    case SCATTER:
        return ncclScatter(send, op->receive, op->count, ncclUint32, op->root, comm, stream);
    default:
        return shift(op, send, comm, stream);
    }
}
