package org.mocknccl.nccl.bootstrap;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.mocknccl.model.config.HostPort;
import org.mocknccl.os.Threads;
import org.mocknccl.os.Waits;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;
import org.mocknccl.transport.Connection;
import org.mocknccl.transport.DialFailure;
import org.mocknccl.transport.Key;
import org.mocknccl.transport.Message;
import org.mocknccl.transport.Receiver;
import org.mocknccl.transport.Switchboard;

/** How ranks find each other: all send a {@link Join} to one {@link Root}, and get a {@link Roster} back. */
public final class Rendezvous {
    private static final long FIRST_RETRY_NS = 2_000_000;
    private static final long LAST_RETRY_NS = 100_000_000;

    /** The root's own timeout is worth waiting for, since it knows who is missing. */
    private static final long ANSWER_GRACE_NS = 3_000_000_000L;

    private static final long DELIVERY_TIMEOUT_NS = 1_000_000_000;

    private final Switchboard switchboard;
    private final Threads threads;
    private final long timeoutNs;

    public Rendezvous(Switchboard switchboard, Threads threads, long timeoutNs) {
        this.switchboard = switchboard;
        this.threads = threads;
        this.timeoutNs = timeoutNs;
    }

    /** Starts a root in this process, for one communicator. */
    public UniqueId newId(@Nullable HostPort ownAddress) {
        Key key = Key.random();
        switchboard.register(key, new Root(switchboard, key, seat -> seat, timeoutNs));
        return new UniqueId(ownAddress, key, false);
    }

    /** Meets by an id that came from {@link #newId} or from a fixed address. */
    public Roster meet(UniqueId id, Join join, InitDeadline deadline) {
        if (!id.derived()) {
            String root = "the process that made the unique id";
            return join(id, root, join, deadline, EnumSet.of(DialFailure.Kind.UNREACHABLE));
        }
        if (join.seat() != 0) {
            var retried = EnumSet.complementOf(EnumSet.of(
                    DialFailure.Kind.WRONG_SECRET, DialFailure.Kind.OTHER_VERSION, DialFailure.Kind.NO_DESCRIPTORS));
            return join(id, "rank 0", join, deadline, retried);
        }
        HostPort address = requireNonNull(id.root());
        Switchboard.Listener listener;
        try {
            listener = switchboard.listen(bindAddress(address));
        } catch (IOException taken) {
            return joinRival(id, join, deadline, taken);
        }
        try (listener) {
            return host(id, seat -> seat, join, deadline);
        }
    }

    /**
     * Meets the ranks of an existing communicator. The first of those who take part is the root.
     *
     * @param key the same on all of them, and new for each meeting
     * @param ranks those who take part, by seat
     */
    public Roster meetWithin(Roster parent, Key key, int[] ranks, Join join, InitDeadline deadline) {
        var id = new UniqueId(parent.members().get(ranks[0]).contact().address(), key, false);
        if (join.seat() == 0) {
            return host(id, seat -> seat < ranks.length ? ranks[seat] : seat, join, deadline);
        }
        var retried = EnumSet.of(DialFailure.Kind.UNREACHABLE, DialFailure.Kind.UNKNOWN_SERVICE);
        return join(id, "rank " + ranks[0], join, deadline, retried);
    }

    /** Null if the name does not resolve, or not in good time. A rank that has to dial it is told why. */
    public @Nullable InetAddress resolve(HostPort address, InitDeadline deadline) {
        try {
            return lookUp(address, deadline);
        } catch (DialFailure unresolved) {
            return null;
        }
    }

    private InetAddress lookUp(HostPort address, InitDeadline deadline) throws DialFailure {
        try {
            return InetAddress.ofLiteral(address.host());
        } catch (IllegalArgumentException notLiteral) {
            // A look-up cannot be interrupted, so it gets a thread that can be left behind.
            var result = new FutureTask<>(() -> InetAddress.getByName(address.host()));
            threads.start("resolver", result);
            boolean answered = deadline.await(result, 0);
            if (result.state() == Future.State.SUCCESS) {
                return result.resultNow();
            }
            throw new DialFailure(
                    DialFailure.Kind.UNREACHABLE,
                    "the name does not resolve: "
                            + (answered ? result.exceptionNow().getMessage() : "the resolver does not answer"));
        }
    }

    private Roster host(UniqueId id, IntUnaryOperator rankOfSeat, Join join, InitDeadline deadline) {
        var root = new Root(switchboard, id.key(), rankOfSeat, timeoutNs);
        switchboard.register(id.key(), root);
        try {
            return join(new UniqueId(null, id.key(), false), "this process", join, deadline, Set.of());
        } finally {
            Waits.await(root.delivered(), DELIVERY_TIMEOUT_NS);
            switchboard.unregister(id.key(), root);
        }
    }

    /** If another rank 0 has the port, joining it gets both of them told so. */
    private Roster joinRival(UniqueId id, Join join, InitDeadline deadline, IOException taken) {
        HostPort address = requireNonNull(id.root());
        try {
            InetAddress host = resolve(address, deadline);
            var reply = new Reply();
            if (host != null) {
                return reply.ask("the other rank 0", dial(host, id, reply, deadline, ANSWER_GRACE_NS), join, deadline);
            }
        } catch (DialFailure notOurs) {
            // The port's owner is not part of this job.
        }
        throw NcclException.systemError(
                "rank 0 cannot listen on port " + address.port() + " for the rendezvous: " + taken.getMessage());
    }

    private Roster join(UniqueId id, String root, Join join, InitDeadline deadline, Set<DialFailure.Kind> retried) {
        String where = id.root() == null ? root : root + " at " + id.root();
        for (long delayNs = FIRST_RETRY_NS; ; delayNs = Math.min(2 * delayNs, LAST_RETRY_NS)) {
            try {
                InetAddress host =
                        id.root() == null || switchboard.isLocal(id.key()) ? null : lookUp(id.root(), deadline);
                var reply = new Reply();
                return reply.ask(where, dial(host, id, reply, deadline, deadline.remainingNs()), join, deadline);
            } catch (DialFailure failure) {
                if (!retried.contains(failure.kind())) {
                    throw refused(id, where, failure);
                }
                if (deadline.remainingNs() <= delayNs) {
                    String what = failure.kind() == DialFailure.Kind.UNREACHABLE
                            ? " could not be reached"
                            : " never came to the rendezvous";
                    throw NcclException.remoteError(
                            where + what + " before MOCK_NCCL_TIMEOUT_S ran out: " + failure.text() + source(id));
                }
                deadline.pause(delayNs);
            }
        }
    }

    /** Which setting picks the root's address. */
    private static String source(UniqueId id) {
        return id.derived()
                ? "; MOCK_NCCL_RDZV or NCCL_COMM_ID gives that address"
                : "; NCCL_SOCKET_IFNAME in that process picks that address";
    }

    private static NcclException refused(UniqueId id, String where, DialFailure failure) {
        return switch (failure.kind()) {
            case UNKNOWN_SERVICE ->
                NcclException.invalidUsage("the unique id has been used already: each serves one communicator");
            case WRONG_SECRET, OTHER_VERSION ->
                NcclException.invalidUsage("cannot join " + where + ": " + failure.text());
            case NO_DESCRIPTORS -> NcclException.systemError("cannot join " + where + ": " + failure.text());
            case REFUSED, UNREACHABLE, FOREIGN ->
                NcclException.remoteError(where + " has ended, or is not at that address as this host sees it: "
                        + failure.text() + source(id));
        };
    }

    private Connection dial(@Nullable InetAddress host, UniqueId id, Reply reply, InitDeadline deadline, long limitNs)
            throws DialFailure {
        InetSocketAddress remote = host == null
                ? null
                : new InetSocketAddress(host, requireNonNull(id.root()).port());
        CompletableFuture<Connection> dialled = switchboard.dial(remote, id.key(), reply);
        try {
            if (!deadline.await(dialled, Math.min(0, limitNs - deadline.remainingNs()))) {
                throw new DialFailure(DialFailure.Kind.FOREIGN, "it does not answer");
            }
        } finally {
            dialled.cancel(false);
        }
        if (dialled.isCompletedExceptionally()) {
            throw (DialFailure) dialled.exceptionNow();
        }
        return dialled.join();
    }

    /**
     * A name may stand for a Service, which no host can bind, or resolve to loopback on rank 0 alone. So only an address
     * of this host is bound as it is, and anything else means all interfaces.
     */
    private static InetSocketAddress bindAddress(HostPort address) throws IOException {
        if (address.host().equals("localhost")) {
            return new InetSocketAddress(InetAddress.getByName(address.host()), address.port());
        }
        try {
            InetAddress literal = InetAddress.ofLiteral(address.host());
            if (literal.isLoopbackAddress() || NetworkInterface.getByInetAddress(literal) != null) {
                return new InetSocketAddress(literal, address.port());
            }
        } catch (IllegalArgumentException aName) {
            // Falls through to all interfaces.
        }
        return new InetSocketAddress(address.port());
    }

    /** One attempt's conversation with the root. */
    private static final class Reply implements Receiver {
        private final CompletableFuture<@Nullable Message> answer = new CompletableFuture<>();

        Roster ask(String root, Connection connection, Join join, InitDeadline deadline) throws DialFailure {
            try {
                connection.send(join.withPatience(deadline.remainingNs()));
                if (!deadline.await(answer, ANSWER_GRACE_NS)) {
                    throw new DialFailure(DialFailure.Kind.UNREACHABLE, "it stopped answering");
                }
            } finally {
                connection.close();
            }
            Message message = answer.join();
            if (message instanceof Roster roster) {
                return roster;
            }
            if (!(message instanceof Refusal(NcclResult result, String cause))) {
                throw NcclException.remoteError(root + " is gone: it ended while the communicator was forming");
            }
            if (result == NcclResult.IN_PROGRESS) {
                throw new DialFailure(DialFailure.Kind.UNKNOWN_SERVICE, cause);
            }
            throw new NcclException(result, cause);
        }

        @Override
        public Message read(int tag, DataInput in) throws IOException {
            return switch (tag) {
                case Roster.TAG -> Roster.read(in);
                case Refusal.TAG -> Refusal.read(in);
                default -> throw new ProtocolException("message " + tag);
            };
        }

        @Override
        public void onOpen(Connection connection) {}

        @Override
        public void onMessage(Connection connection, Message message) {
            answer.complete(message);
        }

        @Override
        public void onClose(Connection connection) {
            answer.complete(null);
        }
    }
}
