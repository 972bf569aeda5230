package org.mocknccl.cuda.stream;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Line;
import org.mocknccl.check.Races;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.device.StreamError;
import org.mocknccl.os.Threads;
import org.mocknccl.os.Waits;
import org.mocknccl.sim.HangWatch;
import org.mocknccl.sim.Polls;
import org.mocknccl.sim.Stamp;
import org.mocknccl.sim.Time;
import org.mocknccl.sim.Work;
import org.mocknccl.sim.WorkListener;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;

/**
 * An asynchronous queue of work. It has a thread while it is in use.
 *
 * <p>A ticket's end is computed, not observed: it starts at the latest of its submission, the ends of what it follows and
 * the times at which its peers are ready, and lasts its modelled time.
 */
public final class Stream {
    /** Beyond this the submitting thread waits, as it does when a real launch queue is full. */
    private static final int MAX_QUEUED = 16_384;

    /** Beyond this it lets a stream that is moving catch up, since a long queue outlives the cache and the young heap. */
    private static final int LONG_QUEUE = 1024;

    /**
     * If a stream got through its last batch within {@link #QUICK_BATCH_MS}, a submitter already pauses at this length, for
     * no longer than that time.
     */
    private static final int SHORT_QUEUE = 256;

    /**
     * A paused submitter is woken after this many tickets. Counting them keeps ranks in step, so that one does not submit
     * while the other's stream waits for it.
     */
    private static final int BATCH_TICKETS = 128;

    private static final long QUICK_BATCH_MS = 1;

    /** The longest pause at {@link #LONG_QUEUE}. A stream that takes nothing meanwhile may be waiting for the submitting thread. */
    private static final long STALL_MS = 20;

    /** A shorter sleep would overshoot by more than it lasts. */
    private static final long LEAST_SLEEP_NS = 100_000;

    private static final long IDLE_EXIT_MS = 5_000;
    private static final ThreadLocal<Boolean> IS_STREAM_THREAD = ThreadLocal.withInitial(() -> false);

    private static final AtomicLong LAST_ID = new AtomicLong();

    private final long id = LAST_ID.incrementAndGet();
    private final Device device;
    private final boolean blocking;
    private final int priority;
    private final Time time;
    private final Threads threads;
    private final HangWatch watch;
    final Polls polls;
    final Races races;
    final Line line = new Line();
    private final Deque<Ticket> queue = new ArrayDeque<>();
    private boolean hasThread;
    private boolean retired;
    private boolean moving;
    private boolean quick;
    private long takenTickets;
    private long batchBeganRealNs;

    /** Only for the stream's thread: work is queued right behind the ticket that it took last. */
    private boolean workFollows;

    private volatile @Nullable Ticket awaited;
    private volatile @Nullable Ticket running;
    volatile long runningSinceRealNs;

    // Guarded by the scheduler.
    @Nullable
    Ticket tail;

    List<Ticket> impliedForTail = List.of();

    @Nullable
    Capture capture;

    Stream(Device device, boolean blocking, int priority, Time time, Threads threads, Races races) {
        this.races = races;
        this.device = device;
        this.blocking = blocking;
        this.priority = priority;
        this.time = time;
        this.threads = threads;
        watch = time.newWatch();
        polls = new Polls(time, id);
    }

    public long id() {
        return id;
    }

    public Device device() {
        return device;
    }

    /** Whether it is ordered with its device's legacy stream. */
    public boolean isBlocking() {
        return blocking;
    }

    public int priority() {
        return priority;
    }

    static boolean isStreamThread() {
        return IS_STREAM_THREAD.get();
    }

    synchronized void awaitRoom() {
        if (quick && queue.size() >= SHORT_QUEUE && !isStreamThread()) {
            quick = false;
            Waits.on(this, QUICK_BATCH_MS);
        }
        while (queue.size() >= (moving ? LONG_QUEUE : MAX_QUEUED) && !isStreamThread()) {
            moving = false;
            Waits.on(this, STALL_MS);
            if (queue.size() < MAX_QUEUED) {
                return;
            }
        }
    }

    synchronized void enqueue(Ticket ticket) {
        if ((ticket.isMarker() || needsNoThread(ticket)) && allDone(ticket.after)) {
            execute(ticket, false);
            return;
        }
        if (!hasThread) {
            threads.start("stream", this::serve);
            hasThread = true;
        }
        queue.add(ticket);
        if (queue.size() == 1) {
            notifyAll();
        }
    }

    /** It only takes time, and too little to sleep for. Waking the thread would cost more than a small operator does. */
    private boolean needsNoThread(Ticket ticket) {
        return ticket.action.equals(Action.NONE)
                && time.realNs(ticket.work.costNs()) <= LEAST_SLEEP_NS
                && !time.hasListeners();
    }

    /** Lets the thread end as soon as the queue is empty. */
    synchronized void retire() {
        retired = true;
        notifyAll();
    }

    /** The stream whose running work holds this one up, which may be this one. */
    Stream blocker() {
        Stream stream = this;
        for (Ticket next = awaited; next != null && !next.isDone(); next = stream.awaited) {
            stream = next.stream;
        }
        return stream;
    }

    @Nullable
    Ticket running() {
        return running;
    }

    /** For how long its present work has really been running; 0 if there is none. */
    long runningRealNs() {
        return running == null ? 0 : System.nanoTime() - runningSinceRealNs;
    }

    private void serve() {
        IS_STREAM_THREAD.set(true);
        for (Ticket ticket = next(); ticket != null; ticket = next()) {
            for (Ticket earlier : ticket.after) {
                if (!earlier.isDone()) {
                    watch.close();
                    awaited = earlier;
                    earlier.await();
                    awaited = null;
                }
            }
            execute(ticket, workFollows);
        }
    }

    private synchronized @Nullable Ticket next() {
        if (queue.isEmpty() && !retired) {
            Waits.on(this, IDLE_EXIT_MS);
        }
        hasThread = !queue.isEmpty();
        moving = true;
        if (++takenTickets % BATCH_TICKETS == 0) {
            long nowRealNs = System.nanoTime();
            quick = nowRealNs - batchBeganRealNs < QUICK_BATCH_MS * 1_000_000;
            batchBeganRealNs = nowRealNs;
            if (queue.size() < (quick ? SHORT_QUEUE : LONG_QUEUE)) {
                notifyAll();
            }
        }
        if (queue.size() == MAX_QUEUED) {
            notifyAll();
        }
        Ticket next = queue.poll();
        workFollows = !queue.isEmpty() && !queue.element().isMarker();
        return next;
    }

    /** @param staysWorking spares the watch a stop and a start between two pieces of work */
    private void execute(Ticket ticket, boolean staysWorking) {
        Stamp ready = ticket.submitted;
        long startRealNs = ticket.submittedRealNs;
        for (Ticket earlier : ticket.after) {
            ready = ready.max(earlier.end());
            startRealNs = Math.max(startRealNs, earlier.endRealNs);
            for (StreamError error : earlier.errors) {
                inherit(ticket, error);
            }
        }
        if (ticket.isMarker()) {
            // Work behind an event may not make up for lateness before it, or events would show less than the model.
            ticket.endRealNs = System.nanoTime();
            ticket.complete(time.ended(ready));
            return;
        }
        var run = new Execution(watch, ticket, ready, startRealNs);
        run.inherited = ticket.standingFailure();
        boolean mayWait = Order.mayWait(ticket.work, ticket.action);
        if (mayWait) {
            run.showsProgram();
        }
        boolean isKernel = ticket.work.kind().runsOnMultiprocessors();
        if (isKernel) {
            device.usage().workBegins();
        }
        perform(ticket, run);
        if (ticket.action.signalsThroughMemory()) {
            // Any work may have set the flag that it waited for.
            races.noteAllOver();
        } else if (mayWait) {
            races.noteOver(ticket.point);
        }
        if (!staysWorking) {
            watch.close();
        }
        ticket.endRealNs = run.endRealNs;
        if (run.error != null) {
            inherit(ticket, run.error);
        }
        Stamp end = time.ended(run.end());
        if (isKernel) {
            device.usage().workEnded(ready.shownNs(), end.shownNs(), ticket.endRealNs);
        }
        if (time.hasListeners()) {
            time.tell(new WorkListener.Run(
                    run.work(),
                    device.ordinal(),
                    id,
                    ready.modelledNs(),
                    run.start().modelledNs(),
                    end.modelledNs()));
        }
        ticket.complete(end);
    }

    private void perform(Ticket ticket, Execution run) {
        runningSinceRealNs = System.nanoTime();
        running = ticket;
        watch.working();
        try {
            ticket.action.run(run);
            throttle(run);
            if (run.endRealNs == run.startRealNs()) {
                run.dueAt(sleepUntil(run.startRealNs() + time.realNs(run.work().costNs())));
            }
        } catch (CudaException e) {
            run.fail(device.breakWith(e.error(), e.text()));
        } catch (RuntimeException | Error e) {
            run.fail(device.breakWith(CudaError.UNKNOWN, "internal error on a stream: " + e));
        } finally {
            running = null;
        }
    }

    /** Communication is slowed where its peers can be told. */
    private void throttle(Execution run) {
        double clockShare = device.condition().clockShare();
        if (clockShare < 1
                && (run.work().kind() == Work.Kind.KERNEL || run.work().kind() == Work.Kind.GEMM)) {
            run.costs(Math.round(run.work().costNs() / clockShare));
        }
    }

    /** Gives the real time afterwards. */
    private static long sleepUntil(long dueRealNs) {
        long nowRealNs = System.nanoTime();
        for (; dueRealNs - nowRealNs > LEAST_SLEEP_NS; nowRealNs = System.nanoTime()) {
            LockSupport.parkNanos(dueRealNs - nowRealNs);
        }
        return nowRealNs;
    }

    private static void inherit(Ticket ticket, StreamError error) {
        if (!ticket.errors.contains(error) && error.standing().getAsBoolean()) {
            var errors = new ArrayList<>(ticket.errors);
            errors.add(error);
            ticket.errors = errors;
        }
    }

    private static boolean allDone(List<Ticket> tickets) {
        for (Ticket ticket : tickets) {
            if (!ticket.isDone()) {
                return false;
            }
        }
        return true;
    }
}
