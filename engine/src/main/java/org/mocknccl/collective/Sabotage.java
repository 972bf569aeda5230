package org.mocknccl.collective;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.ValueLayout;
import java.util.List;
import org.mocknccl.cost.Operation;
import org.mocknccl.fault.Effect;
import org.mocknccl.fault.Strike;
import org.mocknccl.memory.AddressSpace;
import org.mocknccl.memory.Doorbell;
import org.mocknccl.status.NcclResult;
import org.mocknccl.time.HangWatch;

/** Carries out the injected faults that strike one run of a launch. */
final class Sabotage {
    private static final long TICK_NS = 50_000_000;

    private final LocalRank rank;
    private final List<Call> calls;
    private final List<Strike> strikes;
    private final long transferNs;
    private long lateNs;
    private long ownDelayNs;

    Sabotage(LocalRank rank, List<Call> calls, long startNs, long modelledNs) {
        this.rank = rank;
        this.calls = calls;
        if (rank.injector.isExposed()) {
            List<Operation> operations = calls.stream()
                    .map(call -> call.operation(rank.team().ranks()))
                    .toList();
            strikes = rank.injector.atLaunch(operations, startNs);
            transferNs = rank.injector.slowedNs(operations, strikes, modelledNs);
        } else {
            strikes = List.of();
            transferNs = modelledNs;
        }
    }

    /** The modelled time from when all ranks have arrived. */
    long transferNs() {
        return transferNs;
    }

    /** The modelled time before that. */
    long lateNs() {
        return lateNs;
    }

    /** The real time for which this rank was held back. */
    long ownDelayNs() {
        return ownDelayNs;
    }

    /** False if the launch is not to go ahead, because the rank has failed or been stopped. */
    boolean before(HangWatch watch) {

        for (Strike strike : strikes) {
            if (strike.effect() instanceof Effect.Delay(long durationNs, boolean stall)) {
                lateNs = Math.max(lateNs, durationNs);
                if (strike.onThisRank()) {
                    announce(strike);
                    ownDelayNs =
                            Math.max(ownDelayNs, stall ? durationNs : Math.min(durationNs, rank.settings.maxSleepNs()));
                }
            } else if (strike.effect() instanceof Effect.LinkDown) {
                return sufferLinkDown(strike, watch);
            } else if (strike.onThisRank() && !suffer(strike, watch)) {
                return false;
            }
        }
        return ownDelayNs == 0 || idle(ownDelayNs, watch);
    }

    /** While the buffers are still pinned. */
    void after() {
        for (Strike strike : strikes) {
            Call call = calls.get(strike.call());
            long elements = call.signature().count()
                    * call.recvShares(rank.team().rank(), rank.team().ranks());
            if (strike.effect() instanceof Effect.BitFlip(int wanted)
                    && strike.onThisRank()
                    && elements > 0
                    && rank.settings.dataOn()) {
                int sizeBytes = call.signature().type().sizeBytes();
                int bit = wanted < 0 ? sizeBytes * Byte.SIZE - 2 : wanted % (sizeBytes * Byte.SIZE);
                long address =
                        call.recvAddress() + Math.floorMod(strike.random(), elements) * sizeBytes + bit / Byte.SIZE;
                AddressSpace.fill(address, 1, (byte)
                        (AddressSpace.ALL.get(ValueLayout.JAVA_BYTE, address) ^ (1 << (bit % Byte.SIZE))));
                announce(strike);
            }
        }
    }

    private boolean suffer(Strike strike, HangWatch watch) {
        switch (strike.effect()) {
            case Effect.Hang _ -> {
                announce(strike);
                return idle(Long.MAX_VALUE, watch);
            }
            case Effect.Exit(int status) -> {
                announce(strike);
                rank.reporter.exit(status);
                return false;
            }
            case Effect.Failure(NcclResult result, String message) -> {
                announce(strike);
                rank.health().failAsNcclWould(result, message);
                return false;
            }
            case Effect.SlowLink _ -> announce(strike);
            default -> {}
        }
        return true;
    }

    /** A rank with no end of the link, or with one that NCCL cannot watch, waits until it is told or aborted. */
    private boolean sufferLinkDown(Strike strike, HangWatch watch) {
        announce(strike);
        Reporter.Detection detection = strike.peer() < 0 ? null : rank.reporter.detection(strike.peer());
        if (idle(detection == null ? Long.MAX_VALUE : detection.afterNs(), watch)) {
            rank.health()
                    .failAsNcclWould(
                            NcclResult.REMOTE_ERROR, requireNonNull(detection).warning());
        }
        return false;
    }

    /** False if the rank failed or was stopped meanwhile. */
    private boolean idle(long durationNs, HangWatch watch) {
        Doorbell bell = rank.endpoint.bell();
        try (watch) {
            while (true) {
                int rings = bell.rings();
                if (rank.health().isStopped() || rank.health().hasFailed()) {
                    return false;
                }
                long leftNs = durationNs - watch.stillWaiting();
                if (leftNs <= 0) {
                    return true;
                }
                bell.sleep(rings, Math.min(leftNs, TICK_NS));
            }
        }
    }

    private void announce(Strike strike) {
        if (strike.onThisRank()) {
            rank.reporter.injected(strike.fault());
        }
    }
}
