package org.mocknccl.ptx.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The threads that share the numbered tasks of one launch. They take them in order, and the first failure stops all. */
final class Workers {
    static final long NO_TASK = -1;

    private final long tasks;
    private final AtomicLong nextTask = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private int running;

    Workers(long tasks) {
        this.tasks = tasks;
    }

    long take() {
        long task = nextTask.getAndIncrement();
        return task < tasks && failure() == null ? task : NO_TASK;
    }

    @Nullable
    Throwable failure() {
        return failure.get();
    }

    void throwFailure() {
        Throwable first = failure();
        if (first instanceof Error error) {
            throw error;
        }
        if (first != null) {
            throw (RuntimeException) first;
        }
    }

    /** Returns once no worker runs any more. It never waits for one that the executor has not started. */
    void runOnAllCores(Executor executor, Runnable worker) {
        long helpers = Math.min(tasks, Runtime.getRuntime().availableProcessors()) - 1;
        try {
            for (int i = 0; i < helpers && failure() == null; i++) {
                executor.execute(() -> runHere(worker));
            }
        } catch (RejectedExecutionException e) {
            // The calling thread runs whatever the others leave.
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
        runHere(worker);
        await();
    }

    void runHere(Runnable worker) {
        if (!join()) {
            return;
        }
        try {
            worker.run();
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        } finally {
            leave();
        }
    }

    private synchronized boolean join() {
        boolean needed = failure() == null && nextTask.get() < tasks;
        running += needed ? 1 : 0;
        return needed;
    }

    private synchronized void leave() {
        running--;
        notifyAll();
    }

    private synchronized void await() {
        boolean interrupted = false;
        while (running > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
