#include "check.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_BYTES = 256 << 10 };

static char expected_chunk[CHUNK_BYTES];
static char actual_chunk[CHUNK_BYTES];

/* Elements in device memory, and the positions in a row that they stand for. */
typedef struct {
    Row row;
    size_t first;
    size_t count;
    char *memory;
} Block;

static size_t chunk_count(const Block *block, size_t done) {
    size_t most = CHUNK_BYTES / block->row.pattern->type->bytes;
    return block->count - done < most ? block->count - done : most;
}

static void upload(const Job *job, const Block *block) {
    size_t element_bytes = block->row.pattern->type->bytes;
    for (size_t done = 0, count; (count = chunk_count(block, done)) > 0; done += count) {
        row_write(&block->row, block->first + done, count, expected_chunk);
        char *to = block->memory + done * element_bytes;
        CHECK_CUDA(job, cudaMemcpy(to, expected_chunk, count * element_bytes, cudaMemcpyHostToDevice));
    }
}

static void report_first_mismatch(const Call *call, size_t index, size_t chunk_offset) {
    static bool reported;
    if (reported) {
        return;
    }
    reported = true;
    const ElementType *type = &ELEMENT_TYPES[call->type];
    uint64_t expected = 0;
    uint64_t actual = 0;
    memcpy(&expected, expected_chunk + chunk_offset, type->bytes);
    memcpy(&actual, actual_chunk + chunk_offset, type->bytes);
    int digits = 2 * (int)type->bytes;
    fprintf(stderr,
            "mock-coll-perf: rank %d: first wrong value: %s element %zu at count %zu is 0x%0*" PRIx64
            ", not 0x%0*" PRIx64 "\n",
            call->rank, type->name, index, call->count, digits, actual, digits, expected);
}

static size_t count_wrong(const Job *job, const Call *call, const Block *block) {
    size_t element_bytes = block->row.pattern->type->bytes;
    size_t wrong = 0;
    for (size_t done = 0, count; (count = chunk_count(block, done)) > 0; done += count) {
        size_t bytes = count * element_bytes;
        const char *from = block->memory + done * element_bytes;
        CHECK_CUDA(job, cudaMemcpy(actual_chunk, from, bytes, cudaMemcpyDeviceToHost));
        row_write(&block->row, block->first + done, count, expected_chunk);
        if (memcmp(actual_chunk, expected_chunk, bytes) == 0) {
            continue;
        }
        for (size_t at = 0; at < bytes; at += element_bytes) {
            if (memcmp(actual_chunk + at, expected_chunk + at, element_bytes) != 0 && wrong++ == 0) {
                report_first_mismatch(call, ((size_t)(from - (const char *)call->recv) + at) / element_bytes, at);
            }
        }
    }
    return wrong;
}

static int received_blocks(const Collective *collective, const Call *call) {
    if (collective->only_root_receives && call->rank != call->root) {
        return 0;
    }
    return collective->receives_block_per_rank ? call->ranks : 1;
}

static Row source_row(const Collective *collective, const Call *call, const Pattern *pattern, int block) {
    switch (collective->source) {
    case FROM_REDUCTION:
        return pattern_results(pattern);
    case FROM_ROOT:
        return pattern_inputs(pattern, call->root);
    case FROM_RANK_OF_BLOCK:
        return pattern_inputs(pattern, block);
    default:
        return pattern_inputs(pattern, (call->rank + call->ranks - 1) % call->ranks);
    }
}

/* A receiver does not know where in the sender's buffer its block lies, so each has a far-off stretch of the row. */
static Block uneven_block(const Pattern *pattern, int sender, int receiver, void *buffer, const size_t *offsets) {
    return (Block){
        .row = pattern_inputs(pattern, sender),
        .first = (size_t)receiver << 48,
        .count = offsets[1] - offsets[0],
        .memory = (char *)buffer + offsets[0] * pattern->type->bytes,
    };
}

static Block expected_block(const Collective *collective, const Call *call, const Pattern *pattern, int block) {
    if (collective->uneven) {
        return uneven_block(pattern, block, call->rank, call->recv, call->recv_offsets + block);
    }
    return (Block){
        .row = source_row(collective, call, pattern, block),
        .first = collective->sends_block_per_rank ? (size_t)call->rank * call->count : 0,
        .count = call->count,
        .memory = (char *)call->recv + (size_t)block * call->count * pattern->type->bytes,
    };
}

/* Makes every element of the output wrong, then writes the input, which in place covers some of it. */
static void prepare(const Job *job, const Collective *collective, const Call *call, const Pattern *pattern) {
    for (int block = 0; block < received_blocks(collective, call); block++) {
        Block poison = expected_block(collective, call, pattern, block);
        poison.row = row_inverted(&poison.row);
        upload(job, &poison);
    }
    if (collective->uneven) {
        for (int peer = 0; peer < call->ranks; peer++) {
            Block input = uneven_block(pattern, call->rank, peer, call->send, call->send_offsets + peer);
            upload(job, &input);
        }
    } else if (collective->source != FROM_ROOT || call->rank == call->root) {
        size_t count = call->count * (collective->sends_block_per_rank ? (size_t)call->ranks : 1);
        upload(job, &(Block){.row = pattern_inputs(pattern, call->rank), .count = count, .memory = call->send});
    }
}

size_t check_collective(const Job *job, const Collective *collective, const Call *calls, const Pattern *pattern) {
    for (int i = 0; i < job->gpu_count; i++) {
        CHECK_CUDA(job, cudaSetDevice(job->gpus[i].device));
        prepare(job, collective, &calls[i], pattern);
    }
    /* The streams are blocking ones, so the calls wait for those copies. */
    job_issue(job, collective, calls);
    job_wait(job);

    size_t wrong = 0;
    for (int i = 0; i < job->gpu_count; i++) {
        CHECK_CUDA(job, cudaSetDevice(job->gpus[i].device));
        for (int block = 0; block < received_blocks(collective, &calls[i]); block++) {
            Block expected = expected_block(collective, &calls[i], pattern, block);
            wrong += count_wrong(job, &calls[i], &expected);
        }
    }
    return wrong;
}
