package org.mocknccl.rendezvous;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.mocknccl.host.Waits;
import org.mocknccl.time.HangWatch;
import org.mocknccl.time.ProgramClock;

/** The time that one rank gives a rendezvous. It is for the thread that waits. */
public final class Patience implements AutoCloseable {
    private static final long SLICE_NS = 50_000_000;

    private final long deadlineRealNs;
    private final HangWatch watch;
    private final List<Runnable> checkpoints = new ArrayList<>();

    /** @param checkpoint runs throughout the wait, and throws to end it */
    public Patience(long timeoutNs, ProgramClock clock, Runnable checkpoint) {
        deadlineRealNs = System.nanoTime() + timeoutNs;
        watch = new HangWatch(clock);
        checkpoints.add(checkpoint);
    }

    public void alsoCheck(Runnable checkpoint) {
        checkpoints.add(checkpoint);
    }

    public long remainingNs() {
        return deadlineRealNs - System.nanoTime();
    }

    /** Whether the future completed before the deadline, which is put off by the grace. */
    public boolean await(Future<?> future, long graceNs) {
        while (!Waits.await(future, SLICE_NS)) {
            tick();
            if (remainingNs() + graceNs <= 0) {
                return false;
            }
        }
        return true;
    }

    public void pause(long durationNs) {
        LockSupport.parkNanos(durationNs);
        tick();
    }

    private void tick() {
        checkpoints.forEach(Runnable::run);
        watch.stillWaiting();
    }

    @Override
    public void close() {
        watch.close();
    }
}
