package org.mocknccl.nccl.check;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.mocknccl.check.Finding;
import org.mocknccl.check.Findings;
import org.mocknccl.check.Kind;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.stream.CallWatcher;
import org.mocknccl.cuda.stream.Sequence;
import org.mocknccl.cuda.stream.Stream;
import org.mocknccl.nccl.algorithm.Agreement;
import org.mocknccl.nccl.algorithm.Membership;
import org.mocknccl.sim.CallSite;

/** The checks of how a process uses NCCL. This holds what spans its communicators, and {@link RankChecks} the rest. */
public final class Checker implements CallWatcher {
    private static final long EXIT_WAIT_NS = 400_000_000;
    private static final long EXIT_POLL_NS = 1_000_000;

    final Findings findings;
    final BufferPlaces places;
    final Overlaps overlaps;
    final MissingPolls polls = new MissingPolls();
    private final Cuda cuda;
    private final Set<RankChecks> ranks = ConcurrentHashMap.newKeySet();

    /** By the own device and the other GPU. The hashCode of a record would take milliseconds to link. */
    private final Map<Map.Entry<Integer, Object>, PeerOrder> orders = new HashMap<>();

    public Checker(Cuda cuda) {
        this.cuda = cuda;
        findings = cuda.findings();
        places = new BufferPlaces(cuda);
        overlaps = new Overlaps(findings);
    }

    /**
     * The checks of one rank, until they are closed.
     *
     * @param gpus gives equal values for ranks of any communicators that are one GPU of one process
     */
    public synchronized RankChecks add(
            Membership membership, Device device, Sequence launches, IntFunction<Object> gpus) {
        Map<Integer, PeerOrder> heard = new HashMap<>();
        if (findings.wants(Kind.COMMUNICATOR_ORDER)) {
            for (int peer : Agreement.heardBy(membership)) {
                PeerOrder order =
                        orders.computeIfAbsent(Map.entry(device.ordinal(), gpus.apply(peer)), _ -> new PeerOrder());
                var _ = order.addCommunicators(1);
                heard.put(peer, order);
            }
        }
        var rank = new RankChecks(this, membership, device, launches, heard);
        ranks.add(rank);
        return rank;
    }

    synchronized void remove(RankChecks rank) {
        if (ranks.remove(rank)) {
            for (PeerOrder order : rank.orders()) {
                if (order.addCommunicators(-1) == 0) {
                    orders.values().remove(order);
                }
            }
        }
    }

    /** Tells whether a group with these calls on nonblocking communicators is to give {@code ncclInProgress}. */
    public boolean awaitsPoll(List<IssuedCall> calls) {
        boolean wanted = findings.wants(Kind.MISSING_POLL);
        if (wanted) {
            polls.add(calls);
        }
        return wanted;
    }

    /** A program may exit without waiting for the collective that would show its order to be wrong, so that gets a moment. */
    public void exit() {
        long deadlineRealNs = System.nanoTime() + EXIT_WAIT_NS;
        for (RankChecks rank : ranks) {
            while (rank.hasOrderToCompare() && System.nanoTime() - deadlineRealNs < 0) {
                LockSupport.parkNanos(EXIT_POLL_NS);
            }
            rank.orders().forEach(PeerOrder::awaitReport);
        }
    }

    @Override
    public void usesStream(String call, Stream stream) {
        IssuedCall inProgress =
                polls.areAny() ? polls.take(each -> each.stream().equals(stream)) : null;
        if (inProgress != null) {
            findings.reportInCudaCall(
                    MissingPolls.finding(inProgress, call, hostCall(call, stream.device(), stream.id())));
        }
    }

    @Override
    public void synchronizes(Device device) {
        IssuedCall inProgress =
                polls.areAny() ? polls.take(each -> each.stream().device().equals(device)) : null;
        if (inProgress != null) {
            String call = "cudaDeviceSynchronize";
            findings.reportInCudaCall(
                    MissingPolls.finding(inProgress, call, hostCall(call, device, Finding.Call.NONE)));
        }
    }

    /** It is a mistake only if this thread turns out to be the one that makes the awaited call. */
    @Override
    public void frees(String call, Device device) {
        if (ranks.size() < 2 || !findings.wants(Kind.DEVICE_WAIT)) {
            return;
        }
        // If any rank of a communicator waits for another, the one that is furthest ahead does.
        Map<Long, RankChecks> furthestByCommId = new HashMap<>();
        for (RankChecks rank : ranks) {
            if (rank.mayBeWaiting()) {
                furthestByCommId.merge(rank.commId(), rank, (one, other) -> other.isAheadOf(one) ? other : one);
            }
        }
        for (RankChecks rank : ranks) {
            RankChecks furthest = furthestByCommId.get(rank.commId());
            if (furthest != null) {
                rank.noteIfAwaitedBy(furthest, call, device);
            }
        }
    }

    CallSite here() {
        return cuda.callSite();
    }

    /** The call that the present thread is making. */
    Finding.Call hostCall(String name, Device device, long stream) {
        return new Finding.Call(name, Finding.Call.NONE, device.ordinal(), stream, here().place());
    }
}
