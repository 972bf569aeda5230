/* One rank of a job whose ranks are processes. */
#include "ranks.h"

#include <signal.h>
#include <sys/resource.h>

/* Rank 2 is killed while a child of its own lives on, which must not keep its sockets open. */
static void shrink_after_a_kill(void) {
    Rank self = init_from_environment();
    CHECK_EQUAL(sum(&self, self.comm, 1), 4);
    if (self.rank == 2) {
        if (fork() == 0) {
            for (int tenths = 0; tenths < 1200 && access(getenv("JOB_DIRECTORY"), F_OK) == 0; tenths++) {
                usleep(100000);
            }
            _exit(0);
        }
        raise(SIGKILL);
    }
    if (queue_sum(&self, self.comm, 1) == ncclSuccess) {
        CHECK_EQUAL(cudaStreamSynchronize(self.stream), cudaErrorLaunchFailure);
    }
    FAILS(state_of(self.comm), ncclRemoteError, "rank 2 (");
    ncclComm_t three;
    OK(ncclCommShrink(self.comm, (int[]){2}, 1, &three, NULL, NCCL_SHRINK_ABORT));
    OK(ncclCommDestroy(self.comm));
    CHECK_EQUAL(sum(&self, three, 1 << self.rank), 1 + 2 + 8);
    OK(ncclCommDestroy(three));
}

/* Rank 1 sends and leaves without destroying anything. That is no death, and what it sent arrives. */
static void exit_without_destroy(void) {
    Rank self = init_from_environment();
    OK(self.rank == 1 ? ncclSend(self.buffer, 1, ncclInt32, 0, self.comm, self.stream)
                      : ncclRecv(self.buffer, 1, ncclInt32, 1, self.comm, self.stream));
    OK(cudaStreamSynchronize(self.stream));
    if (self.rank == 1) {
        self.buffer[0] = 42;
        OK(ncclSend(self.buffer, 1, ncclInt32, 0, self.comm, self.stream));
        OK(cudaStreamSynchronize(self.stream));
        return;
    }
    usleep(1500000);
    OK(ncclRecv(self.buffer, 1, ncclInt32, 1, self.comm, self.stream));
    OK(cudaStreamSynchronize(self.stream));
    CHECK_EQUAL(self.buffer[0], 42);
    OK(ncclCommDestroy(self.comm));
}

/* Over TCP, the first large collective needs another socket. Rank 0 cannot dial it, and neither rank may hang. */
static void out_of_descriptors(void) {
    Rank self = init_from_environment();
    CHECK_EQUAL(sum(&self, self.comm, 1), 2);
    struct rlimit limit;
    OK(getrlimit(RLIMIT_NOFILE, &limit));
    if (self.rank == 0) {
        OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}));
    }
    OK(ncclBcast(self.buffer, 1 << 20, ncclInt32, 1, self.comm, self.stream));
    CHECK_EQUAL(cudaStreamSynchronize(self.stream), cudaErrorLaunchFailure);
    OK(setrlimit(RLIMIT_NOFILE, &limit));
    FAILS(state_of(self.comm), ncclRemoteError, self.rank == 0 ? "raise ulimit -n" : "rank 0 (");
    OK(ncclCommAbort(self.comm));
}

RUN_CASES(CASE(shrink_after_a_kill), CASE(exit_without_destroy), CASE(out_of_descriptors))
