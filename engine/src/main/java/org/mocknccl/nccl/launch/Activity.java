package org.mocknccl.nccl.launch;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.nccl.algorithm.Wait;
import org.mocknccl.nccl.check.IssuedCall;
import org.mocknccl.nccl.check.IssuedCalls;
import org.mocknccl.nccl.diagnosis.Health;
import org.mocknccl.nccl.diagnosis.Stalls;
import org.mocknccl.nccl.inspect.Doing;
import org.mocknccl.nccl.inspect.Doing.State;
import org.mocknccl.sim.CallSite;
import org.mocknccl.transport.Lane;

/** Where a rank is among its launches. The running launch says so, and any thread may look without holding it up. */
final class Activity {
    private static final int MOST_FAILURE_CHARS = 4_000;

    /** A launch that fails stays the current one. */
    private record Place(
            @Nullable IssuedCalls last, @Nullable IssuedCalls current, long beganRealNs) {}

    private volatile Place place = new Place(null, null, 0);
    private volatile boolean arrived;

    void begin(IssuedCalls calls, long realNs) {
        place = new Place(place.last(), calls, realNs);
        arrived = false;
    }

    /** No injected fault holds the launch back any more. */
    void arrive() {
        arrived = true;
    }

    void finish() {
        place = new Place(place.current(), null, 0);
    }

    Doing of(LocalRank rank) {
        Health health = rank.health();
        Stalls.Waiting waiting = rank.stalls.waiting();
        boolean held = !arrived;
        Place now = place;
        IssuedCalls current = now.current();
        State state = State.RUNNING;
        long stateNs = 0;
        if (health.hasFailed()) {
            state = State.FAILED;
        } else if (health.isStopped()) {
            state = State.STOPPED;
        } else if (current == null) {
            current = rank.launches().nextAction() instanceof Launch next ? next.issued() : null;
            state = rank.launches().isIdle() ? State.IDLE : State.QUEUED;
        } else if (waiting != null) {
            state = State.WAITING;
            stateNs = waiting.waitedNs();
        } else if (held && System.nanoTime() - now.beganRealNs() >= Stalls.STALLED_NS) {
            state = State.HELD;
            stateNs = System.nanoTime() - now.beganRealNs();
        }
        String failure = health.cause();
        return new Doing(
                state,
                describe(now.last()),
                describe(current),
                // Not under its lock, but written before the volatile fields that say the rank has come to rest.
                rank.collectives,
                stateNs,
                waiting == null ? List.of() : pointToPointPeers(waiting.waits()),
                failure.substring(0, Math.min(failure.length(), MOST_FAILURE_CHARS)));
    }

    private static List<Integer> pointToPointPeers(List<Wait> waits) {
        return waits.stream()
                .filter(wait -> wait.lane() == Lane.P2P)
                .map(Wait::peer)
                .distinct()
                .sorted()
                .toList();
    }

    /** A line of native code is left out, since finding it would make the job read its own debug information. */
    private static String describe(@Nullable IssuedCalls calls) {
        if (calls == null) {
            return "";
        }
        IssuedCall named = calls.named();
        int others = calls.all().size() - 1;
        return named.call().signature()
                + (others == 0 ? "" : " and " + others + " more in its group")
                + (named.site() instanceof CallSite.Python(String line) ? " at " + line : "");
    }
}
