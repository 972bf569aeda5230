package org.mocknccl.nccl.launch;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Communication;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.device.StreamError;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.cuda.stream.Action;
import org.mocknccl.cuda.stream.Execution;
import org.mocknccl.cuda.stream.Sequence;
import org.mocknccl.nccl.algorithm.Agreement;
import org.mocknccl.nccl.algorithm.Call;
import org.mocknccl.nccl.algorithm.Chain;
import org.mocknccl.nccl.algorithm.DirectCalls;
import org.mocknccl.nccl.algorithm.Membership;
import org.mocknccl.nccl.algorithm.Payloads;
import org.mocknccl.nccl.algorithm.PhantomShares;
import org.mocknccl.nccl.algorithm.Task;
import org.mocknccl.nccl.algorithm.Transfers;
import org.mocknccl.nccl.algorithm.Wait;
import org.mocknccl.nccl.algorithm.Wires;
import org.mocknccl.nccl.check.IssuedCall;
import org.mocknccl.nccl.check.IssuedCalls;
import org.mocknccl.nccl.diagnosis.Health;
import org.mocknccl.nccl.diagnosis.Stalls;
import org.mocknccl.os.Doorbell;
import org.mocknccl.sim.Access;
import org.mocknccl.sim.HangWatch;
import org.mocknccl.sim.Work;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;
import org.mocknccl.trace.Outcome;

/**
 * The calls of one group on one rank of one communicator, as work on a stream. Its collectives run in order, beside its
 * sends and receives. It lasts its modelled time, up to the sleep cap, or as long as moving the data takes.
 */
public final class Launch implements Action, Stalls.Watched {
    private static final long TICK_NS = 100_000_000;

    /** After a failure elsewhere, a launch whose peers have already done their part may still finish. */
    private static final long LINGER_NS = 200_000_000;

    /** Between machines, whose clocks differ, a meeting may take this long before the peers count as late. */
    private static final long OWN_DELAY_NS = 500_000;

    /** What a sleep overshoots by. The wall clock spins through it; otherwise the next launch makes up for it. */
    private static final long SLEEP_SLACK_NS = 100_000;

    private final LocalRank rank;
    private final List<Call> calls;
    private final IssuedCalls issued;
    private final IssuedCall namedCall;
    private final List<Call> collectives;
    private final @Nullable Transfers transfers;
    private final Work work;
    private final boolean captured;

    Launch(LocalRank rank, List<Call> calls, IssuedCalls issued, long modelledNs, boolean captured) {
        this.issued = issued;
        namedCall = issued.named();
        this.captured = captured;
        this.rank = rank;
        this.calls = calls;
        var accesses = new ArrayList<Access>(2 * calls.size());
        for (Call call : calls) {
            call.addAccesses(accesses, rank.membership());
        }
        work = new Work(
                Work.Kind.COMMUNICATION,
                calls.getFirst().signature().collective().ncclName(),
                modelledNs,
                accesses);
        if (calls.size() == 1 && !calls.getFirst().isPointToPoint()) {
            collectives = calls;
            transfers = null;
        } else {
            collectives = calls.stream().filter(call -> !call.isPointToPoint()).toList();
            List<Call> pointToPoint =
                    calls.stream().filter(Call::isPointToPoint).toList();
            transfers = pointToPoint.isEmpty() ? null : new Transfers(pointToPoint, rank.membership());
        }
    }

    @Override
    public Stalls stalls() {
        return rank.stalls;
    }

    /** The call that stands for it in a finding: its first collective, if it has one. */
    public IssuedCall namedCall() {
        return namedCall;
    }

    IssuedCalls issued() {
        return issued;
    }

    public Work work() {
        return work;
    }

    @Override
    public Communication communication() {
        return issued;
    }

    @Override
    public Sequence sequence() {
        return rank.launches();
    }

    @Override
    public void run(Execution execution) {
        Health health = rank.health();
        if (captured && health.wasStoppedBefore(execution.submittedRealNs())) {
            throw new CudaException(
                    CudaError.LAUNCH_FAILURE,
                    "a graph holds " + calls.getFirst().signature()
                            + " on a communicator that has been destroyed or aborted");
        }
        synchronized (rank.running) {
            if (!health.isStopped() && attempt(execution)) {
                rank.activity.finish();
                return;
            }
        }
        execution.abandon();
        StreamError error = health.errorOfUnfinishedWork();
        if (error != null) {
            execution.fail(requireNonNullElse(device().hardwareError(), error));
        }
    }

    private Device device() {
        return namedCall.stream().device();
    }

    /** False if the rank failed or was stopped. */
    private boolean attempt(Execution execution) {
        Health health = rank.health();
        var wires = new Wires(rank.endpoint, rank.membership());
        StreamError inherited = execution.inherited();
        if (inherited != null) {
            // A real stream would never get here. Running would hand the peers input that was never written.
            health.fail(
                    NcclResult.REMOTE_ERROR,
                    "rank " + rank.membership().rank() + " cannot run "
                            + calls.getFirst().signature() + ", because earlier work on its stream failed: "
                            + inherited.cause(),
                    -1);
        }
        if (health.hasFailed()) {
            hangIfAsked(execution.watch());
            return false;
        }
        rank.activity.begin(issued, execution.beganRealNs());
        var faults = new LaunchFaults(rank, device(), calls, execution.ready().shownNs(), work.costNs());
        boolean arrives = faults.before(execution.watch());
        if (arrives) {
            rank.activity.arrive();
            wires.judge(faults.verdict());
            wires.arrive(
                    execution.ready().modelledNs() + faults.lateNs(), execution.startRealNs() + faults.ownDelayNs());
            rank.trace.begin(calls, wires.latest().readyNs());
        }
        boolean done = arrives && perform(execution, wires, faults);
        if (!done) {
            hangIfAsked(execution.watch());
        }
        if (arrives) {
            rank.trace.end(
                    wires.latest(),
                    faults.transferNs(),
                    done ? Outcome.DONE : health.hasFailed() ? Outcome.FAILED : Outcome.ABORTED);
        }
        return done;
    }

    private void hangIfAsked(HangWatch watch) {
        while (rank.settings.hangOnError() && !rank.health().isStopped() && device().hardwareError() == null) {
            int rings = rank.endpoint.bell().rings();
            rank.health().stuckFor(watch.stillWaiting());
            rank.endpoint.bell().sleep(rings, TICK_NS);
        }
    }

    private boolean perform(Execution execution, Wires wires, LaunchFaults faults) {
        Membership membership = rank.membership();
        try (Allocations.Pins pins = rank.allocations.pins()) {
            if (rank.settings.dataOn()) {
                pin(pins);
            }
            try {
                if (!drive(plan(execution), wires, execution.watch())) {
                    return false;
                }
            } finally {
                rank.directCalls.withdraw();
            }
            faults.after(wires.verdict());
            execution.startsAt(wires.latest().readyNs());
            execution.costs(faults.transferNs());
            pace(execution, wires, faults.transferNs());
            return true;
        } catch (Wires.PeerLost lost) {
            rank.health().fail(NcclResult.REMOTE_ERROR, String.valueOf(lost.getMessage()), lost.peer);
        } catch (NcclException e) {
            rank.health().fail(e.result(), e.text(), -1);
            if (e.result() == NcclResult.UNHANDLED_CUDA_ERROR && membership.ranks() > 1) {
                // NCCL's kernel would have faulted, which no abort heals. For one rank NCCL only asks for a copy.
                var _ = device().breakWith(CudaError.ILLEGAL_ADDRESS, e.text());
            }
        } catch (RuntimeException | Error e) {
            rank.health().fail(NcclResult.INTERNAL_ERROR, "internal error on rank " + membership.rank() + ": " + e, -1);
        } finally {
            rank.stalls.clear();
        }
        return false;
    }

    private void pin(Allocations.Pins pins) {
        try {
            pins.addAll(work.accesses());
        } catch (CudaException e) {
            // Once more, call by call, so that the message names the one at fault.
            calls.forEach(call -> call.pin(pins, rank.membership()));
        }
        // A data limit or a phantom may leave a buffer untouched, and so does a lone rank's call in place.
        Membership membership = rank.membership();
        if (!rank.dataLimit.applies() && !membership.real().hasPhantoms() && membership.ranks() > 1) {
            rank.allocations.commit(work.accesses(), () -> !rank.health().isStopped());
        }
    }

    private Task plan(Execution execution) {
        var payloads = new Payloads(rank.settings.dataOn(), rank.dataLimit, namedCall.site());
        Task inOrder = collectives.size() == 1
                ? collective(collectives.getFirst(), payloads, execution)
                : Task.inOrder(collectives.size(), index -> collective(collectives.get(index), payloads, execution));
        if (rank.membership().real().hasPhantoms()) {
            inOrder = Task.then(inOrder, () -> PhantomShares.afterBroadcasts(collectives, rank.membership(), payloads));
        }
        if (transfers == null) {
            return inOrder;
        }
        List<Task> tasks = transfers.tasks(payloads, rank.sentTo, rank.directCalls);
        tasks.add(inOrder);
        return Task.together(tasks);
    }

    private Task collective(Call call, Payloads payloads, Execution execution) {
        Membership membership = rank.membership();
        boolean dataOn = rank.settings.dataOn();
        boolean carried = dataOn && Agreement.canCarry(call.signature(), membership.real());
        Supplier<List<Access>> accesses = () -> call.accesses(membership);
        long number = ++rank.collectives;
        var agreement = new Agreement(
                call,
                number,
                membership,
                rank.scratch.address(),
                carried,
                payloads.withholds(call.signature().sizeBytes(membership.ranks()), accesses),
                rank.checks.issueTimes(execution, namedCall));
        DirectCalls.Loan loan = dataOn && !carried ? rank.directCalls.lend(call, number) : null;
        return Task.of(call.signature(), Task.then(agreement, () -> {
            boolean moves = !call.receivesFromPhantom(membership)
                    && payloads.moves(agreement.isWithheld(), accesses)
                    && !carried;
            if (loan != null) {
                if (moves && !loan.isDeclined()) {
                    return loan;
                }
                loan.end();
            }
            return moves ? Chain.of(call, membership) : Task.NOTHING;
        }));
    }

    private boolean drive(Task task, Wires wires, HangWatch watch) {
        Doorbell bell = rank.endpoint.bell();
        boolean finished = false;
        Polling polling = rank.polling;
        polling.restart();
        long waitedNs = 0;
        while (true) {
            boolean drowsy = polling.isOver();
            if (drowsy != rank.bellIsDrowsy) {
                rank.bellIsDrowsy = drowsy;
                bell.setDrowsy(drowsy);
            }
            int rings = drowsy ? bell.rings() : 0;
            if (rank.health().isStopped()) {
                return false;
            }
            List<Wait> waits = waitedNs >= Stalls.STALLED_NS ? new ArrayList<>() : null;
            wires.beginPass(drowsy, waits);
            finished = finished || task.advance(wires);
            if (wires.flush() && finished) {
                watch.working();
                return true;
            }
            if (wires.moved()) {
                polling.restart();
                waitedNs = 0;
                watch.working();
                rank.stalls.clear();
            } else if (!drowsy) {
                polling.pause();
            } else {
                waitedNs = watch.stillWaiting();
                if (rank.health().hasFailed() && waitedNs >= LINGER_NS) {
                    return false;
                }
                if (waits != null) {
                    rank.stalls.stalled(waits, waitedNs);
                }
                bell.sleep(rings, TICK_NS);
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private void pace(Execution execution, Wires wires, long durationNs) {
        rank.stalls.clear();
        // Counting from when the ranks were due, not from when they met, lets later launches make up for a late thread.
        long nowRealNs = System.nanoTime();
        long startRealNs = rank.membership().oneClock()
                ? Math.min(wires.arrivedRealNs(), nowRealNs)
                : Math.max(execution.startRealNs(), wires.metRealNs(execution.startRealNs()) - OWN_DELAY_NS);
        long dueRealNs = startRealNs + rank.time.realNs(durationNs);
        Doorbell bell = rank.endpoint.bell();
        for (long leftNs = dueRealNs - nowRealNs; leftNs > 0; leftNs = dueRealNs - System.nanoTime()) {
            int rings = bell.rings();
            if (rank.health().isStopped()) {
                break;
            }
            if (leftNs > SLEEP_SLACK_NS) {
                bell.sleep(rings, rank.time.isWall() ? leftNs - SLEEP_SLACK_NS : leftNs);
            } else if (rank.time.isWall()) {
                Thread.yield();
            } else {
                break;
            }
        }
        if (rank.health().isStopped()) {
            execution.abandon();
        } else {
            execution.dueAt(dueRealNs);
        }
    }
}
