/* A user's program, built with -fsanitize=address. Its own mistakes are reported, and nothing else. */
#include "nccl/ranks.h"

static char *volatile block;

static void clean(void) {
    Rank rank;
    ncclUniqueId id;
    equip(&rank, 0, 0);
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitRank(&rank.comm, 1, id, 0));
    CHECK_EQUAL(sum(&rank, rank.comm, 5), 5);
    OK(ncclCommDestroy(rank.comm));
}

/* Many, since a stale copy of a pointer on the stack hides its block. */
static void leak(void) {
    OK(cudaSetDevice(0));
    for (int i = 0; i < 16; i++) {
        block = malloc(1000);
    }
}

static void overrun(void) {
    OK(cudaSetDevice(0));
    block = malloc(8);
    block[8] = 1;
}

static void wild_write(void) {
    OK(cudaSetDevice(0));
    block[24] = 1;
}

RUN_CASES(CASE(clean), CASE(leak), CASE(overrun), CASE(wild_write))
