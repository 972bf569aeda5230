package org.mocknccl.collective;

/**
 * How long a rank's launches look for work before they sleep. They spin for a peer that is running, then yield to one
 * that may need this core. Where that has not paid lately, because ranks far outnumber cores, they soon go to sleep.
 * Effort is counted in lanes that were tried in vain.
 */
final class Polling {
    private static final int SPIN_TRIES = 32;
    private static final int MOST_TRIES = 256;

    /** After a shorter sleep, polling would have been cheaper. */
    private static final long LONG_SLEEP_NS = 500_000;

    private int allowedTries = MOST_TRIES;
    private int tries;

    boolean isOver() {
        return tries >= allowedTries;
    }

    void restart() {
        tries = 0;
    }

    @SuppressWarnings("ThreadPriorityCheck")
    void pause(int lanesTried) {
        tries += Math.max(1, lanesTried);
        if (tries < SPIN_TRIES) {
            Thread.onSpinWait();
        } else {
            Thread.yield();
        }
    }

    void slept(long durationNs) {
        allowedTries = durationNs < LONG_SLEEP_NS ? MOST_TRIES : Math.max(SPIN_TRIES + 2, allowedTries / 2);
    }
}
