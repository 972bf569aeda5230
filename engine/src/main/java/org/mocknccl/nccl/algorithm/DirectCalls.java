package org.mocknccl.nccl.algorithm;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Host;
import org.mocknccl.transport.Endpoint;
import org.mocknccl.transport.Lane;

/**
 * One rank's part in {@link DirectCall}s, for the launch that is running. The ranks still meet through their lanes, so
 * disagreements, stalls and times show as on any other path.
 */
public final class DirectCalls {
    public static final long SCRATCH_BYTES = Pieces.SCRATCH_BYTES;

    /** Where the ranks of one process find each other's calls. */
    public static final class Board {
        private final Map<Name, DirectCall> calls = new ConcurrentHashMap<>();
    }

    /**
     * A collective has its number. A send has 0 and its two ranks, since it does not end before its receive, and so no
     * second one can be under way between them.
     */
    private record Name(long commId, long number, int sender, int receiver) {}

    private final Board board;
    private final Host host;
    private final Endpoint endpoint;
    private final Membership membership;
    private final long scratch;
    private final boolean takesCollectives;
    private final Map<Name, DirectCall> joined = new HashMap<>();

    /** @param allInProcess whether every rank of the communicator is in this process */
    public DirectCalls(
            Board board, Host host, Endpoint endpoint, Membership membership, boolean allInProcess, long scratch) {
        this.board = board;
        this.host = host;
        this.endpoint = endpoint;
        this.membership = membership;
        this.scratch = scratch;
        takesCollectives =
                allInProcess && membership.ranks() > 1 && !membership.real().hasPhantoms();
    }

    /**
     * Lends the call's buffers. This must come before the rank speaks in the {@link Agreement}, and the task after that.
     * Null if the payload has to take the {@link Chain}.
     */
    public @Nullable Loan lend(Call call, long number) {
        if (!takesCollectives) {
            return null;
        }
        var name = new Name(membership.id(), number, 0, 0);
        int rank = membership.rank();
        Loan loan = join(name, membership.ranks(), rank, call, membership.real().around(rank, -1), Lane.COLLECTIVE);
        if (call.overlapsWrongly(membership)) {
            loan.direct.decline();
        }
        return loan;
    }

    /** Whether a transfer is worth lending for. One that fits its lane may have to end before its receive begins. */
    boolean suits(Signature call, int peer) {
        return call.bytes() >= Lane.P2P.capacityBytes(membership.ranks())
                && endpoint.peer(peer).isInProcess();
    }

    /** This must come before the send's envelope, and the task after the peer has read that. */
    Loan lendToReceiver(Call send, int peer) {
        var name = new Name(membership.id(), 0, membership.rank(), peer);
        return join(name, 2, 0, send, peer, Lane.P2P);
    }

    /** For a receive whose envelope says that the payload is lent. */
    Loan lendToSender(Call receive, int peer) {
        var name = new Name(membership.id(), 0, peer, membership.rank());
        return join(name, 2, 1, receive, peer, Lane.P2P);
    }

    /** Takes back all that is still lent. A launch does this before it unpins its buffers, however it ends. */
    public void withdraw() {
        if (!joined.isEmpty()) {
            joined.forEach((name, direct) -> {
                direct.withdraw();
                board.calls.remove(name, direct);
            });
            joined.clear();
        }
    }

    private Loan join(Name name, int parties, int place, Call call, int watchedPeer, Lane lane) {
        DirectCall direct = board.calls.computeIfAbsent(name, _ -> new DirectCall(parties, host));
        var buffers = new Pieces.Buffers(
                call.signature(), membership.ranks(), call.sendAddress(), call.recvAddress(), call.reducer(membership));
        joined.put(name, direct);
        direct.join(place, new DirectCall.Party(buffers, endpoint.bell()));
        return new Loan(name, direct, watchedPeer, lane);
    }

    /** As a task, it helps to move the payload, and is finished when all of that has arrived on every rank. */
    public final class Loan implements Task {
        private final Name name;
        private final DirectCall direct;
        private final int watchedPeer;
        private final Lane lane;

        private Loan(Name name, DirectCall direct, int watchedPeer, Lane lane) {
            this.name = name;
            this.direct = direct;
            this.watchedPeer = watchedPeer;
            this.lane = lane;
        }

        @Override
        public boolean advance(Wires wires) {
            // Watching one peer is enough. A rank that fails tells all, and so does the watcher of one that leaves.
            String loss = endpoint.peer(watchedPeer).lossForWriting();
            DirectCall.Step step = direct.step(scratch);
            switch (step) {
                case MOVED -> wires.progress();
                case BUSY -> wires.awaitWork();
                case WAITING -> wires.awaitPeer(watchedPeer, lane, loss);
                case DONE -> {
                    wires.progress();
                    end();
                }
            }
            return step == DirectCall.Step.DONE;
        }

        /**
         * After the agreement, whether the payload has to take the {@link Chain} after all, because a rank's buffers
         * overlap wrongly. Some such calls get by there, where each rank goes through its buffers in order.
         */
        public boolean isDeclined() {
            return direct.isDeclined();
        }

        /** For a call that is done or declined, or that all ranks have agreed to skip. */
        public void end() {
            joined.remove(name);
            board.calls.remove(name, direct);
        }
    }
}
