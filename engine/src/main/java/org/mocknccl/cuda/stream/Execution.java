package org.mocknccl.cuda.stream;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Finding;
import org.mocknccl.check.Findings;
import org.mocknccl.cuda.device.StreamError;
import org.mocknccl.sim.Access;
import org.mocknccl.sim.HangWatch;
import org.mocknccl.sim.Stamp;
import org.mocknccl.sim.Work;

/** One run of a piece of {@link Work}: when it is ready, and what its {@link Action} has to say about how it went. */
public final class Execution {
    private final HangWatch watch;
    private final Stamp ready;
    private final Ticket ticket;
    private final long startRealNs;
    private Work work;
    private Stamp start;
    private @Nullable Stamp end;
    long endRealNs;

    @Nullable
    StreamError inherited;

    @Nullable
    StreamError error;

    Execution(HangWatch watch, Ticket ticket, Stamp ready, long startRealNs) {
        this.watch = watch;
        this.ticket = ticket;
        work = ticket.work;
        this.ready = ready;
        this.startRealNs = startRealNs;
        start = ready;
        endRealNs = startRealNs;
    }

    /** When it had been submitted, and all that it follows had ended. */
    public Stamp ready() {
        return ready;
    }

    /** It cannot start before this modelled time, at which a peer is ready. */
    public void startsAt(long modelledNs) {
        start = start.notBefore(modelledNs);
    }

    /** Its modelled time has turned out to be this. */
    public void costs(long costNs) {
        work = work.withCostNs(costNs);
    }

    /** The work was cut short, so no modelled time passes. */
    public void abandon() {
        start = ready;
        costs(0);
    }

    /** The program may see that the stream has come this far with no call of ours, as by reading a flag in host memory. */
    public void showsProgram() {
        ticket.stream.races.noteBegun(ticket.point);
    }

    /** The work has used at least one byte of each. If that was a race and findings are errors, the next wait fails. */
    public void touched(List<Access> ranges) {
        Finding race = ticket.use == null ? null : ticket.stream.races.checkRun(ticket.use, ranges);
        if (race != null && error == null) {
            error = StreamError.of(race);
        }
    }

    public void fail(StreamError cause) {
        error = cause;
    }

    /** For a mistake that shows only as the work runs. If findings are errors, the next wait on the work fails. */
    public void report(Findings findings, Finding finding) {
        if (findings.report(finding) && error == null) {
            error = StreamError.of(finding);
        }
    }

    /** When it would have started if threads woke on time, so that late wake-ups do not add up along a stream. */
    public long startRealNs() {
        return startRealNs;
    }

    /** The action has waited out its modelled time, until this real time. The next piece of work counts from there. */
    public void dueAt(long realNs) {
        endRealNs = realNs;
    }

    /** When its action really began. */
    public long beganRealNs() {
        return ticket.stream.runningSinceRealNs;
    }

    public long submittedRealNs() {
        return ticket.submittedRealNs;
    }

    /** An action counts as progress, unless it says here that it only waits. */
    public HangWatch watch() {
        return watch;
    }

    /** The error of earlier work, if one stands: this work's input may then never have been written. */
    public @Nullable StreamError inherited() {
        return inherited;
    }

    /** For a host function, whose shown time is not its modelled time. */
    void endsAt(Stamp stamp) {
        end = stamp;
        costs(stamp.modelledNs() - start.modelledNs());
    }

    Work work() {
        return work;
    }

    Stamp start() {
        return start;
    }

    Stamp end() {
        return end != null ? end : start.plus(work.costNs());
    }
}
