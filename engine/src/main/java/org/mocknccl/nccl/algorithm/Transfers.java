package org.mocknccl.nccl.algorithm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.sim.Access;
import org.mocknccl.status.NcclException;
import org.mocknccl.transport.Lane;

/**
 * The sends and receives of one launch. They pair first in, first out for each peer and direction, and different peers
 * progress independently.
 */
public final class Transfers {
    private record Transfer(Signature call, long address) {
        List<Access> read() {
            return List.of(Access.read("sendbuff", address, call.bytes()));
        }

        List<Access> written() {
            return List.of(Access.write("recvbuff", address, call.bytes()));
        }

        Call alone() {
            return new Call(call, address, address, Call.Scalar.NONE);
        }
    }

    private final List<Call> calls;
    private final Membership membership;
    private final Map<Integer, List<Transfer>> sends = new LinkedHashMap<>();
    private final Map<Integer, List<Transfer>> receives = new LinkedHashMap<>();

    /** Throws if what a rank sends to itself is not what it receives from itself. */
    public Transfers(List<Call> calls, Membership membership) {
        this.calls = calls;
        this.membership = membership;
        calls.forEach(this::expand);
        checkSelfTransfers();
    }

    private void expand(Call call) {
        Signature signature = call.signature();
        int root = signature.root();
        switch (signature.collective()) {
            case SEND -> add(sends, root, signature, call.sendAddress());
            case RECV -> add(receives, root, signature, call.recvAddress());
            case ALL_TO_ALL -> {
                addShares(sends, signature, call.sendAddress());
                addShares(receives, signature, call.recvAddress());
            }
            case GATHER -> {
                add(sends, root, signature, call.sendAddress());
                if (membership.rank() == root) {
                    addShares(receives, signature, call.recvAddress());
                }
            }
            case SCATTER -> {
                add(receives, root, signature, call.recvAddress());
                if (membership.rank() == root) {
                    addShares(sends, signature, call.sendAddress());
                }
            }
            default -> throw new IllegalArgumentException(signature + " is not made of sends and receives");
        }
    }

    private void addShares(Map<Integer, List<Transfer>> queues, Signature call, long address) {
        for (int peer = 0; peer < membership.ranks(); peer++) {
            add(queues, peer, call, address + peer * call.bytes());
        }
    }

    /** A phantom is ready whenever this rank is, so there is nothing to wait for. */
    private void add(Map<Integer, List<Transfer>> queues, int peer, Signature call, long address) {
        if (!membership.real().isPhantom(peer)) {
            queues.computeIfAbsent(peer, _ -> new ArrayList<>(1)).add(new Transfer(call, address));
        }
    }

    private void checkSelfTransfers() {
        List<Transfer> sent = sends.getOrDefault(membership.rank(), List.of());
        List<Transfer> received = receives.getOrDefault(membership.rank(), List.of());
        if (sent.size() != received.size()) {
            throw NcclException.invalidUsage(
                    sent.size() > received.size()
                            ? "Trying to send to self without a matching recv"
                            : "Trying to recv to self without a matching send");
        }
        for (int index = 0; index < sent.size(); index++) {
            if (!sent.get(index).call().fits(received.get(index).call())) {
                throw NcclException.invalidUsage("rank " + membership.rank() + " disagrees with itself: "
                        + sent.get(index).call() + " meets "
                        + received.get(index).call());
            }
        }
    }

    /** Fresh tasks for one run, one for each peer and direction. */
    public List<Task> tasks(Payloads payloads, BitSet sentTo, DirectCalls direct) {
        var tasks = new ArrayList<Task>();
        sends.forEach((peer, queue) -> tasks.add(Task.inOrder(
                queue.size(),
                index -> peer == membership.rank()
                        ? toSelf(index, payloads)
                        : send(queue.get(index), peer, payloads, sentTo, direct))));
        receives.forEach((peer, queue) -> {
            if (peer != membership.rank()) {
                tasks.add(Task.inOrder(queue.size(), index -> receive(queue.get(index), peer, payloads, direct)));
            }
        });
        if (membership.real().hasPhantoms()) {
            Task amongReal = Task.together(tasks);
            tasks.clear();
            tasks.add(Task.inOrder(
                    amongReal,
                    Task.inOrder(
                            calls.size(),
                            index -> PhantomShares.afterTransfers(calls.get(index), membership, payloads))));
        }
        return tasks;
    }

    private Task toSelf(int index, Payloads payloads) {
        Transfer from = requireNonNull(sends.get(membership.rank())).get(index);
        Transfer to = requireNonNull(receives.get(membership.rank())).get(index);
        return payloads.moves(isWithheld(from, payloads), to::written)
                ? Flow.copy(from.address(), to.address(), from.call().bytes())
                : Task.NOTHING;
    }

    private boolean isWithheld(Transfer send, Payloads payloads) {
        return payloads.withholds(send.call().sizeBytes(membership.ranks()), send::read);
    }

    /**
     * As in NCCL, a small send may end before its receive is posted, except the first to a peer, which has to connect.
     * A part of a collective waits until it has been read, so that ranks which only send are checked too; so does a send
     * that the lane could not hold. Only a send that waits learns when its receiver was ready.
     */
    private Task send(Transfer transfer, int peer, Payloads payloads, BitSet sentTo, DirectCalls direct) {
        Signature call = transfer.call();
        boolean eager = sentTo.get(peer)
                && call.collective() == Collective.SEND
                && call.bytes() < Lane.P2P.capacityBytes(membership.ranks());
        sentTo.set(peer);
        boolean withheld = isWithheld(transfer, payloads);
        boolean moves = payloads.moves(withheld, List::of);
        Task drained = eager ? Task.NOTHING : wires -> wires.isDrained(peer, Lane.P2P);
        if (moves && direct.suits(call, peer) && !isOverwritten(transfer)) {
            Task loan = direct.lendToReceiver(transfer.alone(), peer);
            return Task.of(call, Task.inOrder(envelope(call, Envelopes.Heard.PAYLOAD_LENT, peer), drained, loan));
        }
        return Task.of(
                call,
                Task.inOrder(
                        envelope(
                                call,
                                withheld ? Envelopes.Heard.PAYLOAD_WITHHELD : Envelopes.Heard.PAYLOAD_FOLLOWS,
                                peer),
                        moves
                                ? new Flow(Lane.P2P, call.bytes())
                                        .source(transfer.address())
                                        .to(peer)
                                : Task.NOTHING,
                        drained));
    }

    private static Task envelope(Signature call, Envelopes.Heard payload, int peer) {
        return wires -> Envelopes.send(wires, call, payload, peer, Lane.P2P);
    }

    /**
     * Whether a receive of this launch overwrites the send's buffer. NCCL forbids that, but an exchange in place gets by
     * if its sends run ahead into a lane.
     */
    private boolean isOverwritten(Transfer send) {
        for (Call call : calls) {
            long recvBytes = call.recvBytes(membership);
            if (recvBytes > 0
                    && send.address() < call.recvAddress() + recvBytes
                    && call.recvAddress() < send.address() + send.call().bytes()) {
                return true;
            }
        }
        return false;
    }

    private static Task receive(Transfer transfer, int peer, Payloads payloads, DirectCalls direct) {
        Signature call = transfer.call();
        return Task.of(call, new Task() {
            private @Nullable Task payload;

            @Override
            public boolean advance(Wires wires) {
                if (payload == null) {
                    Envelopes.Heard heard = Envelopes.check(wires, call, peer, Lane.P2P, 0);
                    if (heard == Envelopes.Heard.NOTHING) {
                        return false;
                    }
                    wires.meet();
                    if (!payloads.moves(heard == Envelopes.Heard.PAYLOAD_WITHHELD, transfer::written)) {
                        payload = Task.NOTHING;
                    } else if (heard == Envelopes.Heard.PAYLOAD_LENT) {
                        payload = direct.lendToSender(transfer.alone(), peer);
                    } else {
                        payload = new Flow(Lane.P2P, call.bytes()).from(peer).keep(transfer.address());
                    }
                }
                return payload.advance(wires);
            }
        });
    }
}
