/* Common mistakes of two ranks, each with its corrected twin, which runs when CORRECTED is set. */
#include "ranks.h"

#define LARGE (2 << 20)

static Rank self;
static int peer;
static int wrong;

static void begin(void) {
    self = init_from_environment();
    peer = 1 - self.rank;
    wrong = !getenv("CORRECTED");
    CHECK_EQUAL(sum(&self, self.comm, 1), 2);
}

static void end(void) {
    OK(cudaStreamSynchronize(self.stream));
    OK(ncclCommDestroy(self.comm));
}

static void all_reduce(int *buffer, size_t count, ncclComm_t comm) {
    OK(ncclAllReduce(buffer, buffer, count, ncclInt32, ncclSum, comm, self.stream));
}

static void send_to_peer(size_t count) {
    OK(ncclSend(self.buffer, count, ncclInt32, peer, self.comm, self.stream));
}

static void receive_from_peer(size_t count) {
    OK(ncclRecv(self.buffer + LARGE, count, ncclInt32, peer, self.comm, self.stream));
}

static void different_counts(void) {
    begin();
    all_reduce(self.buffer, wrong ? 8 + self.rank : 8, self.comm);
    end();
}

static void ungrouped_exchange(void) {
    begin();
    OK(wrong ? ncclSuccess : ncclGroupStart());
    send_to_peer(LARGE);
    receive_from_peer(LARGE);
    OK(wrong ? ncclSuccess : ncclGroupEnd());
    end();
}

static void opposite_orders(void) {
    begin();
    ncclComm_t second;
    OK(ncclCommSplit(self.comm, 0, 0, &second, NULL));
    int swapped = wrong && self.rank == 1;
    all_reduce(self.buffer, 1, swapped ? second : self.comm);
    all_reduce(self.buffer, 1, swapped ? self.comm : second);
    end();
}

static void receive_with_no_send(void) {
    begin();
    if (self.rank == 0) {
        receive_from_peer(4);
    } else if (!wrong) {
        send_to_peer(4);
    }
    all_reduce(self.buffer, 1, self.comm);
    end();
}

static void send_with_no_receive(void) {
    begin();
    for (int round = 0; round < 2; round++) {
        if (self.rank == 0) {
            send_to_peer(4);
        } else if (!wrong || round == 0) {
            receive_from_peer(4);
        }
    }
    all_reduce(self.buffer, 1, self.comm);
    end();
}

static void leaves_early(void) {
    begin();
    if (wrong && self.rank == 1) {
        return;
    }
    all_reduce(self.buffer, 1, self.comm);
    end();
}

/* Rank 1 is busy with something else until rank 0 has been reported as waiting. */
static void missing_for_long(void) {
    begin();
    if (wrong && self.rank == 1) {
        sleep(5);
    }
    all_reduce(self.buffer, 1, self.comm);
    end();
}

static void bytes_for_elements(void) {
    begin();
    int *buffer;
    OK(cudaMalloc((void **)&buffer, 100 * sizeof *buffer));
    all_reduce(buffer, wrong ? 100 * sizeof *buffer : 100, self.comm);
    end();
}

static void misspelt_variable(void) {
    setenv(getenv("CORRECTED") ? "NCCL_SOCKET_IFNAME" : "NCCL_SOCKET_IFNAME-", "lo", 1);
    begin();
    end();
}

RUN_CASES(CASE(different_counts), CASE(ungrouped_exchange), CASE(opposite_orders), CASE(receive_with_no_send),
          CASE(send_with_no_receive), CASE(leaves_early), CASE(missing_for_long), CASE(bytes_for_elements),
          CASE(misspelt_variable))
