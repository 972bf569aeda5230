package org.mocknccl.nccl.launch;

import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.mocknccl.cuda.device.Condition;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.fault.ActiveFault;
import org.mocknccl.fault.Effect;
import org.mocknccl.fault.Trigger;
import org.mocknccl.model.cost.Operation;
import org.mocknccl.nccl.algorithm.Call;
import org.mocknccl.nccl.algorithm.Verdict;
import org.mocknccl.nccl.diagnosis.Diagnostics;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Doorbell;
import org.mocknccl.sim.Access;
import org.mocknccl.sim.HangWatch;
import org.mocknccl.status.NcclResult;

/** Carries out the injected faults that strike one run of a launch. */
final class LaunchFaults {
    private static final long TICK_NS = 50_000_000;

    private final LocalRank rank;
    private final List<Call> calls;
    private final List<ActiveFault> activeFaults;
    private final Verdict verdict;
    private final long startNs;
    private long transferNs;
    private long lateNs;
    private long ownDelayNs;
    private long satOutNs;
    private long beganRealNs;

    LaunchFaults(LocalRank rank, Device device, List<Call> calls, long startNs, long modelledNs) {
        this.rank = rank;
        this.calls = calls;
        this.startNs = startNs;
        transferNs = modelledNs;
        if (rank.injector.isExposed()) {
            List<Operation> operations = calls.stream()
                    .map(call -> call.operation(rank.membership().ranks()))
                    .toList();
            activeFaults = rank.injector.atLaunch(operations, startNs);
            Condition gpu = device.condition();
            transferNs += slowdownNs(operations, gpu, _ -> true);
            verdict = new Verdict(
                    slowdownNs(operations, gpu, each -> each.collective().isTuned()), rank.injector.digest());
            beganRealNs = System.nanoTime();
        } else {
            activeFaults = List.of();
            verdict = Verdict.NONE;
        }
    }

    private long slowdownNs(List<Operation> operations, Condition gpu, Predicate<Operation> chosen) {
        long linksNs = rank.injector.slowdownNs(operations, activeFaults, chosen);
        return gpu.equals(Condition.SOUND)
                ? linksNs
                : Math.max(
                        linksNs,
                        rank.injector.gpuSlowdownNs(
                                operations.stream().filter(chosen).toList(), gpu.clockShare(), gpu.nvlinkShare()));
    }

    /** This rank's own, which it tells its peers as it meets them. */
    Verdict verdict() {
        return verdict;
    }

    /** The modelled time from when all ranks have arrived. */
    long transferNs() {
        return transferNs;
    }

    /** The modelled time by which this rank is late. Its peers hear of that as they meet it. */
    long lateNs() {
        return lateNs;
    }

    /** The real time for which this rank was held back. */
    long ownDelayNs() {
        return ownDelayNs;
    }

    /** False if the launch is not to go ahead, because the rank has failed or been stopped. */
    boolean before(HangWatch watch) {
        for (ActiveFault active : activeFaults) {
            if (active.effect() instanceof Effect.Delay(long durationNs, boolean stall)) {
                announce(active);
                if (active.onThisRank() && !stall) {
                    lateNs = Math.max(lateNs, durationNs);
                    ownDelayNs = Math.max(ownDelayNs, rank.time.realNs(durationNs));
                } else if (active.onThisRank() && !waitFor(active, durationNs, watch)) {
                    return false;
                }
            } else if (active.effect() instanceof Effect.LinkDown) {
                if (!sufferLinkDown(active, watch)) {
                    return false;
                }
            } else if (active.onThisRank() && !suffer(active, watch)) {
                return false;
            }
        }
        return ownDelayNs == 0 || idle(ownDelayNs, () -> true, watch);
    }

    /** While the buffers are still pinned. Takes the verdict of all the ranks that the launch has met. */
    void after(Verdict common) {
        transferNs += common.slowdownNs() - verdict.slowdownNs();
        if (common.digest() != 0 && !calls.stream().allMatch(Call::isPointToPoint)) {
            rank.injector.share();
        }
        for (ActiveFault active : activeFaults) {
            Call call = calls.get(active.call());
            long elements = call.signature().count()
                    * call.recvShares(
                            rank.membership().rank(), rank.membership().ranks());
            if (active.effect() instanceof Effect.BitFlip(int wanted) && active.onThisRank() && elements > 0) {
                int sizeBytes = call.signature().type().sizeBytes();
                int bit = wanted < 0 ? sizeBytes * Byte.SIZE - 2 : wanted % (sizeBytes * Byte.SIZE);
                long address =
                        call.recvAddress() + Math.floorMod(active.random(), elements) * sizeBytes + bit / Byte.SIZE;
                if (!rank.settings.dataOn()
                        || rank.dataLimit.readsUnknown(List.of(Access.read("recvbuff", address, 1)))) {
                    rank.diagnostics.notInjected(active.fault());
                    continue;
                }
                AddressSpace.fill(address, 1, (byte)
                        (AddressSpace.ALL.get(ValueLayout.JAVA_BYTE, address) ^ (1 << (bit % Byte.SIZE))));
                announce(active);
            }
        }
    }

    private boolean suffer(ActiveFault active, HangWatch watch) {
        switch (active.effect()) {
            case Effect.Hang _ -> {
                announce(active);
                return sitOut(active, Trigger.ENDLESS, watch);
            }
            case Effect.Exit(int status) -> {
                announce(active);
                rank.host.exitAbruptly(status);
                return false;
            }
            case Effect.Failure(NcclResult result, String message) -> {
                announce(active);
                rank.health().failAsNcclWould(result, message);
                return false;
            }
            case Effect.SlowLink _ -> announce(active);
            default -> {}
        }
        return true;
    }

    /** A rank with no end of the link goes ahead, and waits for those that have one. */
    private boolean sufferLinkDown(ActiveFault active, HangWatch watch) {
        if (active.peer() < 0 && !active.onThisRank()) {
            return true;
        }
        announce(active);
        Diagnostics.Detection detection = active.peer() < 0 ? null : rank.diagnostics.detection(active.peer());
        if (detection == null || (detection.outlastsOutages() && active.leftNs() != Trigger.ENDLESS)) {
            return sitOut(active, Trigger.ENDLESS, watch);
        }
        if (sitOut(active, detection.afterNs(), watch)) {
            return true;
        }
        rank.health().failAsNcclWould(NcclResult.REMOTE_ERROR, detection.warning());
        return false;
    }

    /**
     * Whether the fault ended within the limit, by its time or by an edit, and so did all like it that followed without a
     * gap. The rank is then late by that long.
     */
    private boolean sitOut(ActiveFault first, long limitNs, HangWatch watch) {
        Operation operation =
                calls.get(first.call()).operation(rank.membership().ranks());
        long waitedNs = 0;
        ActiveFault active = first;
        while (active != null && waitedNs < limitNs) {
            if (!waitFor(active, waitedNs + Math.min(active.leftNs(), limitNs - waitedNs), watch)) {
                return false;
            }
            waitedNs = satOutNs;
            active = rank.injector.successor(active, operation, startNs + waitedNs);
        }
        return waitedNs < limitNs;
    }

    /** Until this long after the launch began, or until an edit takes the fault out. */
    private boolean waitFor(ActiveFault active, long untilNs, HangWatch watch) {
        if (!idle(untilNs, () -> rank.injector.isListed(active), watch)) {
            return false;
        }
        satOutNs = Math.min(untilNs, System.nanoTime() - beganRealNs);
        lateNs = Math.max(lateNs, satOutNs);
        ownDelayNs = Math.max(ownDelayNs, satOutNs);
        return true;
    }

    /** Until this long after the launch began, while the cause lasts. False if the rank failed or was stopped meanwhile. */
    private boolean idle(long durationNs, BooleanSupplier lasts, HangWatch watch) {
        Doorbell bell = rank.endpoint.bell();
        try {
            while (true) {
                int rings = bell.rings();
                if (rank.health().isStopped() || rank.health().hasFailed()) {
                    return false;
                }
                var _ = watch.stillWaiting();
                long leftNs = durationNs - (System.nanoTime() - beganRealNs);
                if (leftNs <= 0 || !lasts.getAsBoolean()) {
                    return true;
                }
                bell.sleep(rings, Math.min(leftNs, TICK_NS));
            }
        } finally {
            watch.working();
        }
    }

    private void announce(ActiveFault active) {
        if (active.onThisRank()) {
            rank.diagnostics.injected(active.fault());
        }
    }
}
