#include "collectives.h"

static ncclResult_t all_reduce(const Call *c) {
    return ncclAllReduce(c->send, c->recv, c->count, c->type, c->op, c->comm, c->stream);
}

static ncclResult_t all_gather(const Call *c) {
    return ncclAllGather(c->send, c->recv, c->count, c->type, c->comm, c->stream);
}

static ncclResult_t reduce_scatter(const Call *c) {
    return ncclReduceScatter(c->send, c->recv, c->count, c->type, c->op, c->comm, c->stream);
}

static ncclResult_t broadcast(const Call *c) {
    return ncclBroadcast(c->send, c->recv, c->count, c->type, c->root, c->comm, c->stream);
}

static ncclResult_t reduce(const Call *c) {
    return ncclReduce(c->send, c->recv, c->count, c->type, c->op, c->root, c->comm, c->stream);
}

static ncclResult_t alltoall(const Call *c) {
    return ncclAlltoAll(c->send, c->recv, c->count, c->type, c->comm, c->stream);
}

static ncclResult_t gather(const Call *c) {
    return ncclGather(c->send, c->recv, c->count, c->type, c->root, c->comm, c->stream);
}

static ncclResult_t scatter(const Call *c) {
    return ncclScatter(c->send, c->recv, c->count, c->type, c->root, c->comm, c->stream);
}

static ncclResult_t sendrecv(const Call *c) {
    ncclResult_t result = ncclGroupStart();
    if (result != ncclSuccess) {
        return result;
    }
    result = ncclSend(c->send, c->count, c->type, (c->rank + 1) % c->ranks, c->comm, c->stream);
    if (result == ncclSuccess) {
        result = ncclRecv(c->recv, c->count, c->type, (c->rank + c->ranks - 1) % c->ranks, c->comm, c->stream);
    }
    ncclResult_t ended = ncclGroupEnd();
    return result != ncclSuccess ? result : ended;
}

/* Both ends know a block's length, so both leave out an empty one. */
static ncclResult_t uneven_exchange(const Call *c) {
    ncclResult_t result = ncclGroupStart();
    if (result != ncclSuccess) {
        return result;
    }
    size_t element_bytes = ELEMENT_TYPES[c->type].bytes;
    for (int peer = 0; peer < c->ranks && result == ncclSuccess; peer++) {
        size_t sent = c->send_offsets[peer + 1] - c->send_offsets[peer];
        size_t received = c->recv_offsets[peer + 1] - c->recv_offsets[peer];
        if (sent > 0) {
            char *from = (char *)c->send + c->send_offsets[peer] * element_bytes;
            result = ncclSend(from, sent, c->type, peer, c->comm, c->stream);
        }
        if (received > 0 && result == ncclSuccess) {
            char *to = (char *)c->recv + c->recv_offsets[peer] * element_bytes;
            result = ncclRecv(to, received, c->type, peer, c->comm, c->stream);
        }
    }
    ncclResult_t ended = ncclGroupEnd();
    return result != ncclSuccess ? result : ended;
}

const Collective COLLECTIVES[] = {
    {"all_reduce", all_reduce, .source = FROM_REDUCTION, .ring_passes = 2},
    {"all_gather", all_gather, .source = FROM_RANK_OF_BLOCK, .receives_block_per_rank = true, .ring_passes = 1},
    {"reduce_scatter", reduce_scatter, .source = FROM_REDUCTION, .sends_block_per_rank = true, .ring_passes = 1},
    {"broadcast", broadcast, .source = FROM_ROOT},
    {"reduce", reduce, .source = FROM_REDUCTION, .only_root_receives = true},
    {"alltoall", alltoall, .source = FROM_RANK_OF_BLOCK, .sends_block_per_rank = true, .receives_block_per_rank = true,
     .undefined_in_place = true, .ring_passes = 1},
    {"gather", gather, .source = FROM_RANK_OF_BLOCK, .receives_block_per_rank = true, .only_root_receives = true,
     .ring_passes = 1},
    {"scatter", scatter, .source = FROM_ROOT, .sends_block_per_rank = true, .ring_passes = 1},
    {"sendrecv", sendrecv, .source = FROM_PREVIOUS_RANK, .undefined_in_place = true},
    {"moe", uneven_exchange, .source = FROM_RANK_OF_BLOCK, .sends_block_per_rank = true,
     .receives_block_per_rank = true, .uneven = true, .ring_passes = 1},
    {.name = NULL},
};

static bool has_block_per_rank(const Collective *collective) {
    return collective->sends_block_per_rank || collective->receives_block_per_rank;
}

bool collective_has_root(const Collective *collective) {
    return collective->source == FROM_ROOT || collective->only_root_receives;
}

size_t collective_blocks(const Collective *collective, int ranks) {
    return has_block_per_rank(collective) ? (size_t)ranks : 1;
}

size_t collective_count(const Collective *collective, size_t bytes, const ElementType *type, int ranks) {
    size_t block_bytes = has_block_per_rank(collective) ? bytes / (size_t)ranks / 16 * 16 : bytes;
    return block_bytes / type->bytes;
}

double collective_bus_factor(const Collective *collective, int ranks) {
    return collective->ring_passes == 0 ? 1 : collective->ring_passes * (ranks - 1.0) / ranks;
}
