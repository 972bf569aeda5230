/* One process of a long job. The first tenth of AMOUNT is a warm-up, after which nothing may grow. */
#include "member.h"
#include "usage.h"

enum { ROUNDS_TO_USE_EVERY_PIPE = 25 };

static void begin(Member *self, int large_one_in) {
    *self = (Member){.rank = setting("RANK"), .ranks = setting("WORLD_SIZE")};
    self->rounds = new_rounds(self->rank, setting("SEED"), large_one_in);
}

/* Large operations would otherwise touch more and more of the buffers. */
static Usage measure_warm(Member *self) {
    memset(self->rounds.buffers, 0, 2 * OPERATIONS_PER_ROUND * BUFFER_ELEMENTS * sizeof *self->rounds.buffers);
    return measure_usage();
}

static void expect(bool success) {
    if (!success) {
        FAIL("a call failed: %s\n", ncclGetLastError(NULL));
    }
}

static void mixed_operations(void) {
    Member self;
    begin(&self, 1000);
    expect(join(&self, first_id(self.rank)));
    long rounds = setting("AMOUNT") / OPERATIONS_PER_ROUND;
    Usage warm;
    for (long round = 0; round < rounds; round++) {
        if (round == ROUNDS_TO_USE_EVERY_PIPE + rounds / 10) {
            warm = measure_warm(&self);
        }
        expect(work(&self, self.whole, self.rank, self.ranks));
        if (below(&self.rounds.own, 16) == 0) {
            void *memory;
            OK(cudaMalloc(&memory, any_magnitude(&self.rounds.own, 24)));
            OK(cudaFree(memory));
        }
    }
    check_flat_since(&warm);
    OK(ncclCommDestroy(self.whole));
}

static void abort_with_work_in_flight(Member *self) {
    queue_round(&self->rounds, self->whole, self->rank, self->ranks);
    recover(self);
    self->aborting = false;
}

static void communicators(void) {
    Member self;
    begin(&self, 100);
    NextLife next = {.id = first_id(self.rank)};
    long lives = setting("AMOUNT") / 2;
    Usage warm;
    for (long life = 0; life < lives; life++) {
        if (life == 1 + lives / 10) {
            warm = measure_warm(&self);
        }
        next.is_wanted = life + 1 < lives;
        expect(live(&self, &next, 1));
        if (below(&self.rounds.shared, 3) == 0) {
            abort_with_work_in_flight(&self);
        } else {
            expect(destroy_all(&self));
        }
    }
    check_flat_since(&warm);
}

RUN_CASES(CASE(mixed_operations), CASE(communicators))
