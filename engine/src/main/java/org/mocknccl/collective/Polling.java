package org.mocknccl.collective;

/**
 * How long a rank's launches look for work before they sleep. They spin for a peer that is running, then yield to one
 * that may need this core. Ranks that sleep at every step wake each other onto one core, and leave the others idle.
 */
final class Polling {
    private static final int SPINS = 8;
    private static final long LEAST_NS = 10_000;
    private static final long MOST_NS = 1_000_000;

    private long allowedNs = MOST_NS;
    private int pauses;
    private long sinceRealNs;
    private boolean over;

    boolean isOver() {
        return over;
    }

    void restart() {
        pauses = 0;
        over = false;
    }

    @SuppressWarnings("ThreadPriorityCheck")
    void pause() {
        if (++pauses < SPINS) {
            Thread.onSpinWait();
        } else if (pauses == SPINS) {
            sinceRealNs = System.nanoTime();
        } else {
            Thread.yield();
            over = System.nanoTime() - sinceRealNs >= allowedNs;
        }
    }

    /** Where peers are usually far off, as when ranks far outnumber cores, polling only takes time from them. */
    void slept(long durationNs) {
        allowedNs = durationNs < MOST_NS ? Math.min(MOST_NS, 2 * allowedNs) : Math.max(LEAST_NS, allowedNs / 2);
    }
}
