/* Ranks as threads of one process. AMOUNT says how often a case repeats itself. */
#include "member.h"
#include "usage.h"

enum { RANKS = 3, TEAMS = 8, LONGEST_DELAY_BITS = 16 };

typedef struct {
    Member member;
    pthread_t thread;
    uint64_t seed;
    NextLife next;
    atomic_bool ended;
} Worker;

static void start_team(Worker team[RANKS], Random *random, void *(*body)(void *)) {
    NextLife first = {0};
    OK(ncclGetUniqueId(&first.id));
    uint64_t seed = draw(random);
    for (int rank = 0; rank < RANKS; rank++) {
        team[rank] = (Worker){.member = {.rank = rank, .ranks = RANKS}, .seed = seed, .next = first};
        OK(pthread_create(&team[rank].thread, NULL, body, &team[rank]));
    }
}

static void join_team(Worker team[RANKS]) {
    for (int rank = 0; rank < RANKS; rank++) {
        OK(pthread_join(team[rank].thread, NULL));
    }
}

static Member *equip(Worker *worker) {
    worker->member.rounds = new_rounds(worker->member.rank, worker->seed, 64);
    return &worker->member;
}

static void *live_once(void *argument) {
    Worker *worker = argument;
    Member *self = equip(worker);
    if (!live(self, &worker->next, 4) || !destroy_all(self)) {
        FAIL("a call failed: %s\n", ncclGetLastError(NULL));
    }
    free_rounds(&self->rounds);
    return NULL;
}

static void *live_until_aborted(void *argument) {
    Worker *worker = argument;
    Member *self = equip(worker);
    if (live(self, &worker->next, 2)) {
        destroy_all(self);
    }
    recover(self);
    free_rounds(&self->rounds);
    worker->ended = true;
    return NULL;
}

static void *live_for_ever(void *argument) {
    Worker *worker = argument;
    Member *self = equip(worker);
    worker->next.is_wanted = true;
    while (live(self, &worker->next, 4) && destroy_all(self)) {
        worker->ended = true;
    }
    return NULL;
}

static void repeat_with_flat_usage(void (*trial)(Random *)) {
    Random random = {setting("SEED")};
    long trials = setting("AMOUNT");
    Usage warm;
    for (long i = 0; i < trials; i++) {
        if (i == 1 + trials / 10) {
            warm = measure_usage();
        }
        trial(&random);
    }
    check_flat_since(&warm);
}

static void run_teams_at_once(Random *random) {
    Worker teams[TEAMS][RANKS];
    for (int i = 0; i < TEAMS; i++) {
        start_team(teams[i], random, live_once);
    }
    for (int i = 0; i < TEAMS; i++) {
        join_team(teams[i]);
    }
}

/* A rank that had no handle yet is aborted again, until it has ended. */
static void abort_a_team(Random *random) {
    Worker team[RANKS];
    start_team(team, random, live_until_aborted);
    int first = below(random, RANKS);
    for (int i = 0; i < RANKS; i++) {
        Worker *worker = &team[(first + i) % RANKS];
        usleep(any_magnitude(random, i == 0 ? LONGEST_DELAY_BITS : LONGEST_DELAY_BITS / 2));
        for (abort_all(&worker->member); !worker->ended; abort_all(&worker->member)) {
            usleep(1000);
        }
    }
    join_team(team);
}

static void many_at_once(void) {
    repeat_with_flat_usage(run_teams_at_once);
}

static void abort_at_any_moment(void) {
    repeat_with_flat_usage(abort_a_team);
}

static void exit_at_any_moment(void) {
    static Worker team[RANKS];
    Random random = {setting("SEED")};
    start_team(team, &random, live_for_ever);
    for (bool after_a_life = below(&random, 2); after_a_life && !team[0].ended;) {
        usleep(1000);
    }
    usleep(below(&random, 100000));
    exit(7);
}

RUN_CASES(CASE(many_at_once), CASE(abort_at_any_moment), CASE(exit_at_any_moment))
