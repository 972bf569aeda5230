package org.mocknccl.transport;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Doorbell;
import org.mocknccl.os.Region;

/**
 * The lanes between this rank and one peer, and the memory behind them. Each lane finds its own path when it is first
 * written to: a ring that both map if there can be one. If not, the reader dials a socket for the lane, or, where a ring is
 * needed, has its own filled from the writer's connection.
 */
final class Lanes {
    private final Doorbell ownBell;
    private final int ranks;
    private final Runnable onSocketEnd;
    private final AtomicReferenceArray<@Nullable Outlet> outlets = new AtomicReferenceArray<>(Lane.COUNT);
    private final AtomicReferenceArray<@Nullable Inlet> inlets = new AtomicReferenceArray<>(Lane.COUNT);
    private final AtomicInteger wanted = new AtomicInteger();
    private final Map<Lane, RegionOffer> offered = new EnumMap<>(Lane.class);
    private final Map<Lane, RingInlet> fedByConnection = new EnumMap<>(Lane.class);
    private final List<BareSocket> sockets = new ArrayList<>();
    private final List<Region> regions = new ArrayList<>();
    private @Nullable Doorbell peerBell;
    private boolean sharingMemory;
    private boolean released;

    Lanes(Doorbell ownBell, int ranks, Runnable onSocketEnd) {
        this.onSocketEnd = onSocketEnd;
        this.ownBell = ownBell;
        this.ranks = ranks;
    }

    @Nullable
    Outlet outlet(Lane lane) {
        return outlets.get(lane.code());
    }

    @Nullable
    Inlet inlet(Lane lane) {
        return inlets.get(lane.code());
    }

    /** True the first time for each lane. */
    boolean want(Lane lane) {
        int bit = 1 << lane.code();
        return (wanted.getAndAccumulate(bit, (a, b) -> a | b) & bit) == 0;
    }

    boolean openPeerBell(RegionOffer share) {
        Region region = share.open(Doorbell.BYTES);
        if (region != null && peerBell == null) {
            peerBell = new Doorbell(region);
        } else if (region != null) {
            region.release();
        }
        return region != null;
    }

    void shareMemory(boolean possible) {
        sharingMemory = possible;
    }

    PeerMessage.Offer offer(Lane lane, Connection connection) {
        if (!sharingMemory) {
            return new PeerMessage.Offer(lane, RegionOffer.NOTHING);
        }
        RegionOffer ring = RegionOffer.create(regionBytes(lane), connection instanceof TcpConnection);
        offered.put(lane, ring);
        return new PeerMessage.Offer(lane, ring);
    }

    synchronized PeerMessage.Answer answer(PeerMessage.Offer offer, Connection connection) {
        Lane lane = offer.lane();
        Doorbell bell = peerBell;
        Region shared = bell == null ? null : offer.ring().open(regionBytes(lane));
        if (bell != null && shared != null) {
            regions.add(shared);
            inlets.set(lane.code(), new RingInlet(new Ring(shared), _ -> bell.ringIfDrowsy()));
        } else if (!lane.hasOwnSocket() && connection instanceof TcpConnection socket) {
            var inlet = new RingInlet(
                    new Ring(reserve(regionBytes(lane))),
                    ring -> socket.sendCredit(lane, ring.consumedBytes(), ring.reply()));
            fedByConnection.put(lane, inlet);
            inlets.set(lane.code(), inlet);
        }
        return new PeerMessage.Answer(lane, shared != null);
    }

    void open(PeerMessage.Answer answer, Connection connection) {
        Lane lane = answer.lane();
        RegionOffer share = Objects.requireNonNullElse(offered.remove(lane), RegionOffer.NOTHING);
        share.withdraw().run();
        Region ring = share.region();
        if (ring != null && answer.ringTaken()) {
            regions.add(ring);
            outlets.set(lane.code(), new RingOutlet(new Ring(ring), requireNonNull(peerBell)));
        } else {
            if (ring != null) {
                ring.release();
            }
            if (!lane.hasOwnSocket() && connection instanceof TcpConnection socket) {
                outlets.set(lane.code(), new TcpOutlet(socket, lane, lane.capacityBytes(ranks), ownBell));
            }
        }
        ownBell.ring();
    }

    void attachInlet(PeerMessage.Attach request, TcpConnection connection) {
        Region buffer = reserve(Lane.PIECE_BYTES);
        inlets.set(request.lane().code(), new SocketInlet(detach(connection, request), buffer));
        ownBell.ring();
    }

    /** False if the lane is not waiting for a socket. */
    boolean attachOutlet(Lane lane, TcpConnection connection) {
        if (!lane.hasOwnSocket() || outlet(lane) != null) {
            return false;
        }
        Region buffer = reserve(Lane.PIECE_BYTES);
        outlets.set(lane.code(), new SocketOutlet(detach(connection, null), buffer));
        ownBell.ring();
        return true;
    }

    /** On the event loop. */
    synchronized void fill(Lane lane, MemorySegment bytes) throws ProtocolException {
        RingInlet inlet = fedByConnection.get(lane);
        if (inlet == null) {
            throw new ProtocolException("payload on a lane that is not open");
        }
        if (!released) {
            inlet.fill(bytes);
            ownBell.ring();
        }
    }

    /** On the event loop. */
    void credit(Lane lane, long consumedBytes, long reply) throws ProtocolException {
        if (!(outlet(lane) instanceof TcpOutlet outlet)) {
            throw new ProtocolException("a credit on a lane that is not open");
        }
        outlet.credit(consumedBytes, reply);
    }

    synchronized void release() {
        released = true;
        offered.values().forEach(share -> regions.add(requireNonNull(share.region())));
        regions.forEach(Region::release);
        regions.clear();
        sockets.forEach(BareSocket::release);
        sockets.clear();
        offered.clear();
        if (peerBell != null) {
            peerBell.close();
        }
    }

    private BareSocket detach(TcpConnection connection, @Nullable Message lastWord) {
        BareSocket socket = connection.detach(lastWord, ownBell, onSocketEnd);
        sockets.add(socket);
        return socket;
    }

    private Region reserve(long bytes) {
        Region region = Region.reserve(bytes);
        regions.add(region);
        return region;
    }

    private long regionBytes(Lane lane) {
        return Ring.regionBytes(lane.capacityBytes(ranks));
    }
}
