package org.mocknccl.nccl.bootstrap;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.mocknccl.status.NcclResult;
import org.mocknccl.transport.Connection;
import org.mocknccl.transport.Key;
import org.mocknccl.transport.Message;
import org.mocknccl.transport.Receiver;
import org.mocknccl.transport.Service;
import org.mocknccl.transport.Switchboard;

/** The meeting point of one rendezvous: it collects a {@link Join} for every seat and answers them all alike. */
final class Root implements Service, Receiver {
    private static final int MAX_RANKS_NAMED = 16;

    private record Guest(Connection connection, Join join) {}

    private final Switchboard switchboard;
    private final Key key;
    private final IntUnaryOperator rankOfSeat;
    private final long timeoutNs;
    private final Map<Integer, Guest> guests = new LinkedHashMap<>();
    private final Set<Connection> open = new HashSet<>();
    private final CompletableFuture<@Nullable Void> delivered = new CompletableFuture<>();
    private @Nullable Future<?> timer;
    private long deadlineRealNs;
    private @Nullable Refusal refusal;
    private boolean over;

    /** @param rankOfSeat gives the number by which the program knows a seat, for messages */
    Root(Switchboard switchboard, Key key, IntUnaryOperator rankOfSeat, long timeoutNs) {
        this.switchboard = switchboard;
        this.key = key;
        this.rankOfSeat = rankOfSeat;
        this.timeoutNs = timeoutNs;
    }

    /** Completes when every rank has hung up on its answer, after which this process may end. */
    Future<?> delivered() {
        return delivered;
    }

    @Override
    public Receiver newReceiver() {
        return this;
    }

    @Override
    public Message read(int tag, DataInput in) throws IOException {
        if (tag != Join.TAG) {
            throw new ProtocolException("message " + tag);
        }
        return Join.read(in);
    }

    @Override
    public void onOpen(Connection connection) {
        open.add(connection);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        Join join = (Join) message;
        if (refusal != null) {
            connection.send(refusal);
        } else if (over) {
            connection.send(Refusal.TOO_EARLY);
        } else {
            String conflict = conflict(join);
            if (conflict != null) {
                refuse(NcclResult.INVALID_USAGE, conflict);
                connection.send(requireNonNull(refusal));
                return;
            }
            guests.put(join.seat(), new Guest(connection, join));
            if (guests.size() == join.seats()) {
                answer();
            } else {
                expireWithin(join);
            }
        }
    }

    @Override
    public void onClose(Connection connection) {
        open.remove(connection);
        for (Guest guest : over ? List.<Guest>of() : List.copyOf(guests.values())) {
            if (guest.connection().equals(connection)) {
                refuse(NcclResult.REMOTE_ERROR, name(guest.join()) + " left while the communicator was forming");
            }
        }
        if (over && open.isEmpty()) {
            delivered.complete(null);
        }
    }

    private @Nullable String conflict(Join join) {
        if (guests.isEmpty()) {
            return null;
        }
        Join first = guests.values().iterator().next().join();
        Guest same = guests.get(join.seat());
        if (!join.terms().call().equals(first.terms().call())) {
            return "ranks disagree: "
                    + versus(first, join, each -> "called " + each.terms().call());
        }
        if (join.seats() != first.seats()) {
            return "ranks disagree on the world size: " + versus(first, join, each -> "has nranks " + each.seats());
        }
        if (same != null) {
            return "rank " + rank(join, join.seat()) + " of " + join.seats()
                    + " ranks has already checked in: it is claimed by both "
                    + same.join().member().process() + " and "
                    + join.member().process();
        }
        if (join.terms().ncclVersion() != first.terms().ncclVersion()) {
            return "Mismatched NCCL version detected : "
                    + versus(first, join, each -> "version " + each.terms().ncclVersion());
        }
        if (join.terms().dataOn() != first.terms().dataOn()) {
            return "ranks disagree on MOCK_NCCL_DATA: "
                    + versus(first, join, each -> each.terms().dataOn() ? "has on" : "has off");
        }
        return null;
    }

    private String versus(Join one, Join other, Function<Join, String> aspect) {
        return name(one) + " " + aspect.apply(one) + ", but " + name(other) + " " + aspect.apply(other);
    }

    private String name(Join join) {
        return "rank " + rank(join, join.seat()) + " (" + join.member().process() + ")";
    }

    private int rank(Join any, int seat) {
        return rankOfSeat.applyAsInt(any.rankAt(seat));
    }

    /** The least patient rank sets the deadline, so that it too is told who was missing. */
    private void expireWithin(Join join) {
        long patienceNs = join.patienceNs();
        long wantedRealNs = System.nanoTime() + patienceNs;
        if (timer == null || wantedRealNs - deadlineRealNs < 0) {
            cancelTimer();
            deadlineRealNs = wantedRealNs;
            timer = switchboard.schedule(() -> refuse(NcclResult.REMOTE_ERROR, missing(join)), patienceNs);
        }
    }

    private String missing(Join any) {
        int seats = any.seats();
        int count = seats - guests.size();
        String ranks = IntStream.range(0, seats)
                .filter(seat -> !guests.containsKey(seat))
                .limit(MAX_RANKS_NAMED)
                .mapToObj(seat -> Integer.toString(rank(any, seat)))
                .collect(Collectors.joining(", "));
        return (count == 1 ? "rank " : "ranks ") + ranks
                + (count > MAX_RANKS_NAMED ? " and " + (count - MAX_RANKS_NAMED) + " more" : "")
                + " never came to the rendezvous: " + guests.size() + " of " + seats
                + " ranks were there when MOCK_NCCL_TIMEOUT_S ran out";
    }

    private void answer() {
        over = true;
        cancelTimer();
        switchboard.unregister(key, this);
        Map<Integer, List<Guest>> byColor = guests.values().stream()
                .sorted((a, b) -> a.join().compareOrder(b.join()))
                .collect(Collectors.groupingBy(guest -> guest.join().color()));
        byColor.forEach((color, party) -> {
            List<Member> members = color == Join.NO_COLOR
                    ? List.of()
                    : party.stream().map(guest -> guest.join().member()).toList();
            var roster = new Roster(Key.random(), members);
            party.forEach(guest -> guest.connection().send(roster));
        });
        guests.clear();
    }

    /** Latecomers hear the same, for as long as they could have been in time. */
    private void refuse(NcclResult result, String cause) {
        over = true;
        cancelTimer();
        var answer = new Refusal(result, cause);
        refusal = answer;
        guests.values().forEach(guest -> guest.connection().send(answer));
        guests.clear();
        timer = switchboard.schedule(() -> switchboard.unregister(key, this), timeoutNs);
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
