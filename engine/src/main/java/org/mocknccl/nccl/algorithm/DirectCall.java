package org.mocknccl.nccl.algorithm;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Doorbell;
import org.mocknccl.os.Host;
import org.mocknccl.os.Waits;

/**
 * One collective, or one send with its receive, among ranks of one process. Each rank lends its buffers, and then the
 * threads of all of them take {@link Pieces} until none is left. Any thread may use it.
 */
final class DirectCall {
    private static final long WITHDRAWAL_TICK_MS = 100;

    /** More would only take turns, and starve the program and the JIT. */
    private static final int MOST_WORKERS = Runtime.getRuntime().availableProcessors();

    enum Step {
        MOVED,
        /** Other threads are moving the rest, and will ring. */
        BUSY,
        /** A party has yet to join, or has withdrawn. */
        WAITING,
        DONE
    }

    record Party(Pieces.Buffers buffers, Doorbell bell) {}

    private final int size;
    private final Host host;
    private final SortedMap<Integer, Party> parties = new TreeMap<>();
    private @Nullable Pieces pieces;
    private long takenPieces;
    private long movedPieces;
    private int workers;
    private boolean withdrawn;
    private volatile boolean done;
    private volatile boolean declined;

    DirectCall(int size, Host host) {
        this.size = size;
        this.host = host;
    }

    /** @param place the rank in a collective; otherwise 0 for the sender and 1 for the receiver */
    synchronized void join(int place, Party party) {
        parties.put(place, party);
    }

    /** A party does this before the others can know that it has joined, so that all decide alike. */
    void decline() {
        declined = true;
    }

    boolean isDeclined() {
        return declined;
    }

    /**
     * Moves one piece if there is one. Only for a party that knows that the calls fit.
     *
     * @param scratch {@link Pieces#SCRATCH_BYTES} of the calling thread's own
     */
    Step step(long scratch) {
        if (done) {
            return Step.DONE;
        }
        Pieces all;
        long piece;
        synchronized (this) {
            if (done) {
                return Step.DONE;
            }
            all = pieces();
            if (withdrawn || all == null) {
                return Step.WAITING;
            }
            if (takenPieces == all.count() || workers == MOST_WORKERS) {
                return workers == 0 ? Step.WAITING : Step.BUSY;
            }
            piece = takenPieces++;
            workers++;
        }
        boolean moved = false;
        try {
            all.move(piece, scratch);
            moved = true;
        } finally {
            endPiece(all, moved);
        }
        return done ? Step.DONE : Step.MOVED;
    }

    /** Returns once no thread will touch any party's buffers again, which takes at most the pieces in hand. */
    synchronized void withdraw() {
        if (!done) {
            withdrawn = true;
            while (workers > 0) {
                Waits.on(this, WITHDRAWAL_TICK_MS);
            }
        }
    }

    private @Nullable Pieces pieces() {
        if (pieces == null && parties.size() == size) {
            var buffers = new Pieces.Buffers[size];
            parties.forEach((place, party) -> buffers[place] = party.buffers());
            pieces = new Pieces(List.of(buffers), host);
        }
        return pieces;
    }

    private void endPiece(Pieces all, boolean moved) {
        synchronized (this) {
            if (--workers == 0 && withdrawn) {
                notifyAll();
            }
            if (!moved || ++movedPieces < all.count()) {
                return;
            }
            done = true;
        }
        parties.values().forEach(party -> party.bell().ring());
    }
}
