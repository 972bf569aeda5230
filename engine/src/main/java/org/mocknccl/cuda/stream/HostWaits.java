package org.mocknccl.cuda.stream;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cuda.device.StreamError;
import org.mocknccl.sim.Polls;
import org.mocknccl.sim.Time;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;

/** How the program's threads wait for work. */
public final class HostWaits {
    /** How long each query of a polling loop leaves its core to the simulator. */
    private static final long POLL_PAUSE_NS = 100_000;

    /** Each query takes a core from running work. So it pauses for a quarter of the work's time so far, up to this. */
    private static final long LONGEST_POLL_PAUSE_NS = 2_000_000;

    private static final long LONG_WAIT_NS = 50_000_000;

    private final Time time;
    private volatile Executor longWaits = Runnable::run;

    public HostWaits(Time time) {
        this.time = time;
    }

    /** The executor runs each long wait on the waiting thread, and may give up a lock meanwhile that the work needs. */
    public void runLongWaitsWith(Executor executor) {
        longWaits = executor;
    }

    /** Waits for the work, and throws if it or anything before it failed. */
    public void synchronize(@Nullable Ticket ticket) {
        if (ticket != null) {
            drain(ticket);
            throwIf(ticket.standingError());
        }
    }

    /** Waits for the work to be over, however it ends. */
    public void drain(@Nullable Ticket ticket) {
        if (ticket != null) {
            await(ticket);
            time.endWait(ticket.end());
        }
    }

    /** As {@link #synchronize}, for a wait that only the simulator needs, which takes the program no time. */
    public void catchUp(Ticket ticket) {
        await(ticket);
        throwIf(ticket.standingError());
    }

    private void await(Ticket ticket) {
        if (!ticket.isDone() && Stream.isStreamThread()) {
            throw new CudaException(CudaError.NOT_PERMITTED, "a host function may not wait for a stream");
        }
        if (!ticket.await(LONG_WAIT_NS)) {
            longWaits.execute(ticket::await);
        }
        ticket.noteOver();
    }

    /** Whether the work is complete; throws if it failed. It never waits for the work. */
    @SuppressWarnings("ThreadPriorityCheck")
    public boolean query(@Nullable Ticket ticket) {
        if (ticket == null) {
            return true;
        }
        boolean done = ticket.isDone();
        StreamError error = done ? ticket.standingError() : null;
        if (error != null && System.nanoTime() - error.pollableAtRealNs() >= 0) {
            throwIf(error);
        }
        Polls.Answer answer = ticket.stream.polls.poll(
                ticket, done && error == null ? ticket.end() : null, ticket.earliestEndShownNs);
        if (answer == Polls.Answer.READY) {
            ticket.noteOver();
        }
        if (!done && answer == Polls.Answer.AWAITED) {
            var _ = ticket.await(pollPauseNs(ticket));
        } else if (!done || error != null) {
            Thread.yield();
        }
        return answer == Polls.Answer.READY;
    }

    private long pollPauseNs(Ticket ticket) {
        long workedNs =
                time.progress().idleNs() > 0 ? 0 : ticket.stream.blocker().runningRealNs();
        return Math.clamp(workedNs / 4, POLL_PAUSE_NS, LONGEST_POLL_PAUSE_NS);
    }

    private static void throwIf(@Nullable StreamError error) {
        if (error != null) {
            throw error.raise();
        }
    }
}
