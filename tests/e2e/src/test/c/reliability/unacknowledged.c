/*
 * One of two ranks on TCP, for harm.sh. After the harm each takes data that came before it, and sends more than a
 * socket holds. No connection between them is idle then, so keepalive runs on none.
 */
#include "member.h"

#include <signal.h>

enum { EARLY_COUNT = 3 << 16 };

int main(void) {
    signal(SIGUSR2, SIG_IGN);
    Member self = {.rank = setting("RANK"), .ranks = 2};
    self.rounds = new_rounds(self.rank, 0, 1);
    Rounds *rounds = &self.rounds;
    Operation op = {.kind = SHIFT, .rank = self.rank, .ranks = 2, .root = 1, .count = BUFFER_ELEMENTS};
    op.send = rounds->buffers;
    op.receive = op.send + op.count;
    write_input(&op);
    int peer = 1 - self.rank;

    /* Only a later send can end before its receive. The sum shows that the peer has sent too. */
    CHECK(join(&self, first_id(self.rank)));
    OK(call(&op, op.send, self.whole, rounds->stream));
    OK(ncclSend(op.send, EARLY_COUNT, ncclUint32, peer, self.whole, rounds->stream));
    OK(ncclAllReduce(op.send, op.receive, 1, ncclUint32, ncclSum, self.whole, rounds->stream));
    CHECK(await_round(rounds));
    say("sent");
    while (access("/run/harmed", F_OK) != 0) {
        usleep(10000);
    }

    nccl_did(rounds, ncclRecv(op.receive, EARLY_COUNT, ncclUint32, peer, self.whole, rounds->stream));
    nccl_did(rounds, call(&op, op.send, self.whole, rounds->stream));
    if (await_round(rounds)) {
        check_output(&op);
    }
    say(rounds->failed ? "failed" : "finished");
}
