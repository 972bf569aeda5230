#include "check_that.h"
#include "routing.h"

#include <stdbool.h>
#include <string.h>

enum { RANKS = 8 };

static void test_every_copy_goes_somewhere(void) {
    Layer layer = {.tokens = 4096, .topk = 4, .experts = 32};
    size_t copies[RANKS];
    routing_count_copies(&layer, RANKS, 3, copies);
    size_t total = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        /* Five standard deviations around the mean of 2048. */
        CHECK_THAT(copies[rank] > 1848 && copies[rank] < 2248, "rank %d gets %zu", rank, copies[rank]);
        total += copies[rank];
    }
    CHECK_THAT(total == 4096 * 4, "%zu copies in all", total);
    CHECK_THAT(copies[0] != copies[1] || copies[1] != copies[2], "the routing is even");
}

static void test_no_expert_is_picked_twice(void) {
    Layer layer = {.tokens = 100, .topk = RANKS, .experts = RANKS};
    size_t copies[RANKS];
    routing_count_copies(&layer, RANKS, 0, copies);
    for (int rank = 0; rank < RANKS; rank++) {
        CHECK_THAT(copies[rank] == 100, "rank %d gets %zu", rank, copies[rank]);
    }
}

static bool routes_as_first_rank(int seed, int source) {
    Layer layer = {.tokens = 128, .topk = 4, .experts = 32};
    size_t first[RANKS];
    size_t other[RANKS];
    routing_count_copies(&layer, RANKS, 0, first);
    layer.seed = seed;
    routing_count_copies(&layer, RANKS, source, other);
    return memcmp(first, other, sizeof first) == 0;
}

int main(void) {
    test_every_copy_goes_somewhere();
    test_no_expert_is_picked_twice();
    CHECK_THAT(routes_as_first_rank(0, 0), "the same seed gave another routing");
    CHECK_THAT(!routes_as_first_rank(1, 0), "the seed has no effect");
    CHECK_THAT(!routes_as_first_rank(0, 1), "two ranks route alike");
}
