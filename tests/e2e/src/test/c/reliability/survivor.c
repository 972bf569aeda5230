/*
 * One process of a job that harm.sh disturbs. It makes, uses and ends communicators until a call fails or a signal
 * comes: SIGUSR1 aborts from another thread, SIGTERM exits from one, and SIGUSR2 has rank 0 finish the job.
 */
#include "member.h"

#include <pthread.h>
#include <signal.h>

static Member self;
static sigset_t orders;
static atomic_bool finishing;
static atomic_bool exiting;

static void *obey(void *unused) {
    int order;
    OK(sigwait(&orders, &order));
    if (order == SIGTERM) {
        say("exited");
        exiting = true;
        exit(0);
    }
    finishing = order == SIGUSR2;
    while (order == SIGUSR1) { /* The main thread may be about to get a new handle. */
        abort_all(&self);
        usleep(100000);
    }
    return unused;
}

int main(void) {
    sigemptyset(&orders);
    sigaddset(&orders, SIGUSR1);
    sigaddset(&orders, SIGUSR2);
    sigaddset(&orders, SIGTERM);
    OK(pthread_sigmask(SIG_BLOCK, &orders, NULL));
    self.rank = setting("RANK");
    self.ranks = setting("WORLD_SIZE");
    self.rounds = new_rounds(self.rank, setting("SEED"), 16);
    NextLife next = {.id = first_id(self.rank)};
    OK(pthread_create(&(pthread_t){0}, NULL, obey, NULL));

    say("starting");
    bool well;
    do {
        next.is_wanted = !finishing;
        well = live(&self, &next, any_magnitude(&self.rounds.shared, 5)) && destroy_all(&self);
        say("lived");
    } while (well && next.is_wanted);

    while (exiting) { /* Calls may fail during an exit, as CUDA's do. */
        pause();
    }
    if (!well) {
        CHECK(self.aborting || strstr(ncclGetLastError(NULL), "rank") || strstr(ncclGetLastError(NULL), "unique id"));
        recover(&self);
    }
    say(well ? "finished" : "failed");
}
