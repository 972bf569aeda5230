package org.mocknccl.collective;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.transport.Endpoint;
import org.mocknccl.transport.Inlet;
import org.mocknccl.transport.Lane;
import org.mocknccl.transport.Outlet;
import org.mocknccl.transport.Peer;

/** A launch's view of its peers. It notes whether anything moved, and on request what is being waited for. */
final class Wires {
    /** A peer left that the launch still needs. */
    static final class PeerLost extends RuntimeException {
        private static final long serialVersionUID = 1;

        final int peer;

        PeerLost(int peer, String message) {
            super(message);
            this.peer = peer;
        }
    }

    private final Endpoint endpoint;
    private final Team team;
    private final Set<Outlet> unflushed = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private @Nullable Signature call;
    private @Nullable List<Wait> waits;
    private boolean moved;
    private boolean met;
    private long metRealNs;
    private long arrivedRealNs;

    Wires(Endpoint endpoint, Team team) {
        this.endpoint = endpoint;
        this.team = team;
    }

    Team team() {
        return team;
    }

    /** @param waits takes the waits of this pass over the tasks, if they are wanted */
    void beginPass(@Nullable List<Wait> waits) {
        this.waits = waits;
        moved = false;
    }

    boolean moved() {
        return moved;
    }

    void progress() {
        moved = true;
    }

    void serve(Signature call) {
        this.call = call;
    }

    /** The peers have arrived, so the operation can be said to have begun. */
    void meet() {
        if (!met) {
            met = true;
            metRealNs = System.nanoTime();
        }
    }

    /** When the last rank heard of so far, this one included, would have arrived had the simulator been on time. */
    long arrivedRealNs() {
        return arrivedRealNs;
    }

    void arrive(long realNs) {
        arrivedRealNs = realNs;
    }

    void hearOfArrival(long realNs) {
        arrivedRealNs = Math.max(arrivedRealNs, realNs);
    }

    long metRealNs(long otherwise) {
        return met ? metRealNs : otherwise;
    }

    /** The inlet, if it has something to read. */
    @Nullable
    Inlet readable(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        String loss = peer.lossForReading();
        Inlet inlet = peer.inlet(lane);
        if (inlet != null && inlet.readableBytes() > 0) {
            return inlet;
        }
        blocked(rank, lane, true, inlet == null ? 0 : inlet.consumedBytes(), loss);
        return null;
    }

    /** The outlet, if it has room. */
    @Nullable
    Outlet writable(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        Outlet outlet = peer.outlet(lane);
        long consumedBytes = outlet == null ? Wait.TRANSIENT : outlet.consumedBytes();
        if (outlet != null && outlet.writableBytes() > 0 && peer.lossForWriting() == null) {
            return outlet;
        }
        blocked(rank, lane, false, consumedBytes, peer.lossForWriting());
        return null;
    }

    void commit(Outlet outlet, long bytes) {
        outlet.commit(bytes);
        moved = true;
        if (!outlet.isFlushed()) {
            unflushed.add(outlet);
        }
    }

    void consume(Inlet inlet, long bytes) {
        inlet.consume(bytes);
        moved = true;
    }

    /** Whether the peer has read all that was written to the lane. */
    boolean isDrained(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        String loss = peer.lossForWriting();
        Outlet outlet = requireNonNull(peer.outlet(lane));
        long consumedBytes = outlet.consumedBytes();
        if (consumedBytes == outlet.writtenBytes()) {
            moved = true;
            return true;
        }
        blocked(rank, lane, false, consumedBytes, loss);
        return false;
    }

    /** A launch is not over before this holds, since the program may end the moment that it is. */
    boolean isFlushed() {
        unflushed.removeIf(Outlet::isFlushed);
        return unflushed.isEmpty();
    }

    private void blocked(int peer, Lane lane, boolean reading, long peerBytes, @Nullable String loss) {
        if (loss != null) {
            throw new PeerLost(
                    peer, team.name(peer) + " " + loss + ", while rank " + team.rank() + " waits for it in " + call);
        }
        if (waits != null) {
            // Ranks that have agreed on a collective always finish moving its payload.
            waits.add(new Wait(
                    requireNonNull(call), peer, lane, reading, lane == Lane.COLLECTIVE ? Wait.TRANSIENT : peerBytes));
        }
    }
}
