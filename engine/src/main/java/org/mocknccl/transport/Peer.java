package org.mocknccl.transport;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Another rank as one {@link Endpoint} sees it: the two connections, the lanes over them, and whether it is still
 * there. The public methods are for any thread; the rest runs on the switchboard's.
 */
public final class Peer {
    /**
     * News of a departure is held back this long. A rank that leaves because of a failure is usually overtaken by the
     * failure's true cause, and ranks that abort one after another should not blame each other.
     */
    private static final long DEPARTURE_DELAY_NS = 500_000_000;

    private static final String GONE = "is gone: its process died or its connection broke";

    final Lanes lanes;
    private final Endpoint endpoint;
    private final int rank;

    private final AtomicBoolean dialled = new AtomicBoolean();
    private final CompletableFuture<@Nullable Void> settled = new CompletableFuture<>();
    private volatile @Nullable Connection outbound;
    private @Nullable Connection inbound;
    private volatile boolean welcomed;
    private volatile boolean unreachable;
    private @Nullable String goodbye;
    private boolean greeted;
    private volatile boolean inboundOpen;
    private volatile @Nullable String loss;

    Peer(Endpoint endpoint, int rank) {
        this.endpoint = endpoint;
        this.rank = rank;
        lanes = new Lanes(endpoint.bell(), endpoint.membership().contacts().size(), () -> laneFailed(GONE));
    }

    public int rank() {
        return rank;
    }

    /** Null until the lane is open; the first call sets about that, and the bell rings when it is done. */
    public @Nullable Outlet outlet(Lane lane) {
        Outlet outlet = lanes.outlet(lane);
        if (outlet == null && lanes.want(lane)) {
            var _ = connect().thenRun(() -> endpoint.switchboard.execute(() -> offer(lane)));
        }
        return outlet;
    }

    /** Null until the peer has opened the lane. The first call dials it, in order to learn if it leaves instead. */
    public @Nullable Inlet inlet(Lane lane) {
        Inlet inlet = lanes.inlet(lane);
        if (inlet == null) {
            var _ = connect();
        }
        return inlet;
    }

    /** Null unless the peer has opened the lane. */
    public @Nullable Inlet openInlet(Lane lane) {
        return lanes.inlet(lane);
    }

    /** What this rank has put into the lane, and has taken out of it. Safe on the switchboard's thread only. */
    public long writtenBytes(Lane lane) {
        Outlet outlet = lanes.outlet(lane);
        return outlet == null ? 0 : outlet.writtenBytes();
    }

    public long consumedBytes(Lane lane) {
        Inlet inlet = lanes.inlet(lane);
        return inlet == null ? 0 : inlet.consumedBytes();
    }

    /** Says what became of the peer, once it will read no more. */
    public @Nullable String lossForWriting() {
        return loss;
    }

    /** The same, once its connection can bring no more. Ask this before looking at the inlet. */
    public @Nullable String lossForReading() {
        String known = loss;
        return inboundOpen ? null : known;
    }

    /** False again once it has left. */
    public boolean isInProcess() {
        return endpoint.switchboard.isLocal(contact().key());
    }

    public boolean isConnected() {
        return outbound != null;
    }

    public boolean hasAnswered() {
        return welcomed;
    }

    /** Whether it could not be dialled and never dialled this rank either, as opposed to having come and gone. */
    public boolean isUnreachable() {
        return unreachable;
    }

    /** Completes when the peer has answered or is lost. */
    CompletableFuture<?> connect() {
        if (!dialled.get() && dialled.compareAndSet(false, true)) {
            endpoint.switchboard.execute(() -> dial(new Outbound(), this::neverConnected));
        }
        return settled;
    }

    void tellNow(Message message) {
        Connection connection = welcomed && outbound != null ? outbound : inbound;
        if (connection != null && !endpoint.hasLeft()) {
            connection.send(message);
        }
    }

    void release() {
        lanes.release();
    }

    private Contact contact() {
        return endpoint.membership().contacts().get(rank);
    }

    private void dial(Receiver receiver, Consumer<DialFailure> onFailure) {
        new Dial(endpoint, contact(), receiver, onFailure).run();
    }

    private void neverConnected(DialFailure failure) {
        if (endpoint.hasLeft()) {
            settled.complete(null);
        } else if (failure.kind() == DialFailure.Kind.UNKNOWN_SERVICE) {
            depart("has left the communicator");
        } else {
            unreachable = !greeted;
            depart(describe(failure));
        }
    }

    private String describe(DialFailure failure) {
        return "cannot be reached at " + contact().address() + ": " + failure.text()
                + "; NCCL_SOCKET_IFNAME in its process picks that address";
    }

    /** On any thread. The peer's connections usually tell what happened, but a lane's socket can also fail alone. */
    private void laneFailed(String cause) {
        var _ = endpoint.switchboard.schedule(() -> hangUp(cause), DEPARTURE_DELAY_NS);
    }

    private void hangUp(String cause) {
        if (goodbye == null && !endpoint.hasLeft()) {
            die(cause);
            Stream.of(inbound, outbound).filter(Objects::nonNull).forEach(Connection::close);
        }
    }

    private void die(String cause) {
        if (loss == null) {
            lose(cause);
            endpoint.membership().owner().onDeath(rank);
        }
    }

    private void depart(String reason) {
        var _ = endpoint.switchboard.schedule(() -> lose(goodbye != null ? goodbye : reason), DEPARTURE_DELAY_NS);
    }

    private void lose(String cause) {
        if (loss == null) {
            loss = cause;
            settled.complete(null);
            endpoint.bell().ring();
        }
    }

    private void offer(Lane lane) {
        Connection connection = outbound;
        if (connection != null && welcomed && !endpoint.hasLeft()) {
            connection.send(lanes.offer(lane, connection));
        }
    }

    void handle(Connection connection, Message message) {
        if (message instanceof PeerMessage.Goodbye(String reason)) {
            goodbye = reason;
            connection.close();
        } else if (!endpoint.hasLeft()) {
            switch (message) {
                case PeerMessage.Hello hello -> {
                    inbound = connection;
                    inboundOpen = true;
                    greeted = true;
                    connection.send(new PeerMessage.Welcome(
                            openBell(connection, hello.bell()) ? ownBell() : RegionOffer.NOTHING));
                }
                case PeerMessage.Welcome welcome -> {
                    lanes.shareMemory(openBell(connection, welcome.bell()));
                    welcomed = true;
                    settled.complete(null);
                }
                case PeerMessage.Offer offer -> {
                    PeerMessage.Answer answer = lanes.answer(offer, connection);
                    connection.send(answer);
                    if (!answer.ringTaken() && offer.lane().hasOwnSocket() && connection instanceof TcpConnection) {
                        dial(new ForLane(offer.lane()), failure -> laneFailed(describe(failure)));
                    }
                }
                case PeerMessage.Attach _ -> connection.close();
                case PeerMessage.Answer answer -> lanes.open(answer, connection);
                default -> endpoint.membership().owner().onMessage(rank, message);
            }
        }
    }

    private RegionOffer ownBell() {
        return endpoint.membership().bellShare();
    }

    private boolean openBell(Connection connection, RegionOffer bell) {
        return (connection instanceof LocalConnection || endpoint.mayShareWith(contact())) && lanes.openPeerBell(bell);
    }

    void hungUp(Connection connection) {
        if (connection.equals(inbound)) {
            inbound = null;
            inboundOpen = false;
            endpoint.bell().ring();
        } else {
            outbound = null;
        }
        if (goodbye != null || endpoint.hasLeft()) {
            settled.complete(null);
            if (outbound == null && !endpoint.hasLeft()) {
                depart(requireNonNull(goodbye));
            }
        } else {
            die(GONE);
        }
    }

    /** The connection that this rank dialled: it carries sends out and credits back. */
    private final class Outbound implements TcpConnection.DataReceiver {
        @Override
        public Message read(int tag, DataInput in) throws IOException {
            return endpoint.read(tag, in);
        }

        @Override
        public void onOpen(Connection connection) {
            outbound = connection;
            connection.send(new PeerMessage.Hello(endpoint.membership().rank(), ownBell()));
            endpoint.opened(connection);
            endpoint.oweGoodbye(connection);
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            handle(connection, message);
        }

        @Override
        public void onData(Lane lane, MemorySegment bytes) throws ProtocolException {
            throw new ProtocolException("payload against the direction of the connection");
        }

        @Override
        public void onCredit(Lane lane, long consumedBytes, long reply) throws ProtocolException {
            lanes.credit(lane, consumedBytes, reply);
        }

        @Override
        public void onClose(Connection connection) {
            hungUp(connection);
            endpoint.closed(connection);
        }
    }

    /** The connection that this rank dialled to read one lane from. */
    private final class ForLane implements Receiver {
        private final Lane lane;

        ForLane(Lane lane) {
            this.lane = lane;
        }

        @Override
        public Message read(int tag, DataInput in) throws IOException {
            throw new ProtocolException("a message on the socket of a lane");
        }

        @Override
        public void onOpen(Connection connection) {
            if (endpoint.hasLeft() || !(connection instanceof TcpConnection socket)) {
                connection.close();
            } else {
                lanes.attachInlet(new PeerMessage.Attach(endpoint.membership().rank(), lane), socket);
            }
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            connection.close();
        }

        @Override
        public void onClose(Connection connection) {
            laneFailed(GONE);
        }
    }
}
