package org.mocknccl.nccl.algorithm;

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

/**
 * A launch's view of its peers. It notes whether anything moved, and on request what is being waited for. A method that
 * gives a count of bytes gives 0 where the caller has to wait, and throws if that would be for ever.
 */
public final class Wires {
    /** A peer left that the launch still needs. */
    public static final class PeerLost extends RuntimeException {
        private static final long serialVersionUID = 1;

        public final int peer;

        PeerLost(int peer, String message) {
            super(message);
            this.peer = peer;
        }
    }

    private final Endpoint endpoint;
    private final Membership membership;
    private @Nullable Set<Outlet> unflushed;
    private @Nullable Signature call;
    private @Nullable List<Wait> waits;
    private boolean drowsy;
    private boolean moved;

    private boolean met;
    private long metRealNs;
    private long arrivedRealNs;
    private Arrival own;
    private Arrival agreed;
    private Arrival latest;
    private Verdict verdict = Verdict.NONE;

    public Wires(Endpoint endpoint, Membership membership) {
        this.endpoint = endpoint;
        this.membership = membership;
        own = new Arrival(membership.rank(), 0);
        agreed = own;
        latest = own;
    }

    Membership membership() {
        return membership;
    }

    /**
     * Starts a pass over the tasks.
     *
     * @param drowsy whether the launch sleeps if nothing moves in this pass over its tasks
     * @param waits takes the waits of the pass, if they are wanted
     */
    public void beginPass(boolean drowsy, @Nullable List<Wait> waits) {
        this.drowsy = drowsy;
        this.waits = waits;
        moved = false;
    }

    public boolean moved() {
        return moved;
    }

    void progress() {
        moved = true;
    }

    void serve(Signature call) {
        this.call = call;
    }

    /** The peers have arrived, so the operation can be said to have begun. Ranks that share a clock tell each other when. */
    void meet() {
        if (!met && !membership.oneClock()) {
            met = true;
            metRealNs = System.nanoTime();
        }
    }

    /** When the last rank heard of so far, this one included, would have arrived had the simulator been on time. */
    public long arrivedRealNs() {
        return arrivedRealNs;
    }

    public void arrive(long readyNs, long realNs) {
        own = new Arrival(membership.rank(), readyNs);
        agreed = own;
        latest = own;
        arrivedRealNs = realNs;
    }

    /** The last to be ready of the ranks heard of so far, this one included. */
    public Arrival latest() {
        return latest;
    }

    /**
     * What an envelope says of arrivals. An agreement passes on what it has heard. Nothing else is passed on, since how much
     * of it is known by then depends on the machine.
     */
    Arrival toTell(Lane lane) {
        return lane == Lane.AGREEMENT ? agreed : own;
    }

    void hear(Lane lane, Arrival arrival) {
        latest = latest.later(arrival);
        if (lane == Lane.AGREEMENT) {
            agreed = agreed.later(arrival);
        }
    }

    /** That of the ranks heard of so far, this one included. */
    public Verdict verdict() {
        return verdict;
    }

    public void judge(Verdict ownVerdict) {
        verdict = ownVerdict;
    }

    void hearVerdict(long address) {
        verdict = verdict.and(address);
    }

    /** Tells a sender when this rank was ready, along with the next bytes that it consumes. */
    void reply(int rank, Lane lane) {
        requireNonNull(endpoint.peer(rank).inlet(lane)).reply(own.readyNs());
    }

    void hearOfArrival(long realNs) {
        arrivedRealNs = Math.max(arrivedRealNs, realNs);
    }

    public long metRealNs(long otherwise) {
        return met ? metRealNs : otherwise;
    }

    /** See {@link Inlet#peek}. */
    long peek(int rank, Lane lane, long wantedBytes) {
        Inlet inlet = endpoint.peer(rank).inlet(lane);
        long count = inlet == null ? 0 : inlet.peek(wantedBytes);
        if (count == 0) {
            awaitInput(rank, lane);
        }
        return count;
    }

    long address(int rank, Lane lane) {
        return requireNonNull(endpoint.peer(rank).inlet(lane)).address();
    }

    void consume(int rank, Lane lane, long bytes) {
        requireNonNull(endpoint.peer(rank).inlet(lane)).consume(bytes);
        moved = true;
    }

    /** See {@link Inlet#read}. */
    long read(int rank, Lane lane, long toAddress, long wantedBytes) {
        Inlet inlet = endpoint.peer(rank).inlet(lane);
        long count = inlet == null ? 0 : inlet.read(toAddress, wantedBytes);
        if (count == 0) {
            awaitInput(rank, lane);
        }
        moved |= count > 0;
        return count;
    }

    /** How many of the wanted bytes {@link #claim} can give. */
    long room(int rank, Lane lane, long wantedBytes) {
        Outlet outlet = liveOutlet(rank, lane);
        long count = outlet == null ? 0 : Math.min(wantedBytes, outlet.writableBytes());
        if (count == 0) {
            awaitRoom(rank, lane, outlet);
        }
        return count;
    }

    long claim(int rank, Lane lane, long bytes) {
        return requireNonNull(endpoint.peer(rank).outlet(lane)).claim(bytes);
    }

    void commit(int rank, Lane lane, long bytes) {
        Outlet outlet = requireNonNull(endpoint.peer(rank).outlet(lane));
        outlet.commit(bytes);
        wrote(outlet);
    }

    /** See {@link Outlet#write}. */
    long write(int rank, Lane lane, long fromAddress, long offeredBytes) {
        Outlet outlet = liveOutlet(rank, lane);
        long count = outlet == null ? 0 : outlet.write(fromAddress, offeredBytes);
        if (count == 0) {
            awaitRoom(rank, lane, outlet);
        } else {
            wrote(requireNonNull(outlet));
        }
        return count;
    }

    /** Whether the peer has read all that was written to the lane. If so, its {@link #reply} has been heard. */
    boolean isDrained(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        String loss = peer.lossForWriting();
        Outlet outlet = requireNonNull(peer.outlet(lane));
        long consumedBytes = outlet.consumedBytes();
        if (consumedBytes == outlet.writtenBytes()) {
            hear(lane, new Arrival(rank, outlet.reply()));
            moved = true;
            return true;
        }
        failIfLost(rank, loss);
        refused(rank, lane, false, consumedBytes);
        return false;
    }

    /** Waits for work that other threads are doing, and will ring for. The launch may sleep, but is not stalled. */
    void awaitWork() {
        moved |= waits != null;
    }

    /**
     * Waits for a peer outside its lane.
     *
     * @param loss what had become of the peer before the wait was found necessary
     */
    void awaitPeer(int rank, Lane lane, @Nullable String loss) {
        failIfLost(rank, loss);
        refused(rank, lane, true, Wait.TRANSIENT);
    }

    /** Part of every pass. A launch is not over before this holds, since the program may end the moment that it is. */
    public boolean flush() {
        if (unflushed == null) {
            return true;
        }
        unflushed.removeIf(Outlet::flush);

        if (drowsy) {
            unflushed.forEach(Outlet::watch);
        }
        return unflushed.isEmpty();
    }

    private @Nullable Outlet liveOutlet(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        failIfLost(rank, peer.lossForWriting());
        return peer.outlet(lane);
    }

    private void wrote(Outlet outlet) {
        moved = true;
        if (!outlet.flush()) {
            if (unflushed == null) {
                unflushed = Collections.newSetFromMap(new IdentityHashMap<>(4));
            }
            unflushed.add(outlet);
        }
    }

    private void awaitInput(int rank, Lane lane) {
        Peer peer = endpoint.peer(rank);
        String loss = peer.lossForReading();
        Inlet inlet = peer.inlet(lane);
        if (loss != null && (inlet == null || inlet.isExhausted())) {
            failIfLost(rank, loss);
        }
        if (drowsy && inlet != null) {
            inlet.watch();
        }
        refused(rank, lane, true, inlet == null || waits == null ? 0 : inlet.consumedBytes());
    }

    private void awaitRoom(int rank, Lane lane, @Nullable Outlet outlet) {
        long peerBytes = Wait.TRANSIENT;
        if (drowsy && outlet != null) {
            // The count only explains the wait if there is still no room after it was read.
            long consumedBytes = outlet.consumedBytes();
            if (consumedBytes != Outlet.UNKNOWN && outlet.writableBytes() == 0) {
                peerBytes = consumedBytes;
            }
            outlet.watch();
        }
        refused(rank, lane, false, peerBytes);
    }

    private void failIfLost(int peer, @Nullable String loss) {
        if (loss != null) {
            throw new PeerLost(
                    peer,
                    membership.name(peer) + " " + loss + ", while rank " + membership.rank() + " waits for it in "
                            + call);
        }
    }

    private void refused(int peer, Lane lane, boolean reading, long peerBytes) {
        if (waits != null) {
            // Ranks that have agreed on a collective always finish moving its payload.
            waits.add(new Wait(
                    requireNonNull(call), peer, lane, reading, lane == Lane.COLLECTIVE ? Wait.TRANSIENT : peerBytes));
        }
    }
}
