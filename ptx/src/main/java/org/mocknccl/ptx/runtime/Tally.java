package org.mocknccl.ptx.runtime;

import java.util.List;

/** What one worker's threads have executed. */
public final class Tally {
    /** How often each of the program's counters was passed. */
    final long[] counts;

    /** Where its coalesced stores have gone. */
    final StoredRange stored = new StoredRange();

    long longestThreadCycles;

    private final List<Cost> costs;
    private final Cost threadCost;
    private long endedThreads;
    private long readBytes;
    private long storedBytes;
    private long atomicBytes;
    private long mostStoredBytes;

    Tally(Program program) {
        costs = program.counterCosts();
        threadCost = program.threadCost();
        counts = new long[costs.size()];
    }

    /** Counts an access through a generic address, if that turns out to be global. */
    public static void access(long address, GpuThread thread, int bytes, Cost.Unit unit) {
        if (!Memory.isGlobal(address, thread) || Memory.isParam(address, thread)) {
            return;
        }
        Tally tally = thread.block.tally;
        if (unit == Cost.Unit.READ_BYTES) {
            tally.read(bytes);
        } else if (unit == Cost.Unit.STORED_BYTES) {
            tally.stored(bytes);
        } else {
            tally.atomicBytes += bytes;
        }
    }

    void read(int bytes) {
        readBytes += bytes;
    }

    void stored(int bytes) {
        storedBytes += bytes;
    }

    /** Takes in the {@link Program#threadCost} of a block's threads. */
    void blockEnded(int threads) {
        endedThreads += threads;
    }

    /**
     * Whether more has been stored than at any earlier call. While threads run, the sum is off by an amount that
     * depends on where each stands. That amount is bounded, so threads that store nothing soon set no new record.
     */
    boolean hasStoredMore() {
        long bytes = storedBytes + endedThreads * threadCost.in(Cost.Unit.STORED_BYTES);
        for (int i = 0; i < counts.length; i++) {
            bytes += counts[i] == 0 ? 0 : counts[i] * costs.get(i).in(Cost.Unit.STORED_BYTES);
        }
        boolean more = bytes > mostStoredBytes;
        mostStoredBytes = Math.max(mostStoredBytes, bytes);
        return more;
    }

    Cost total() {
        Cost total = Cost.NONE
                .plus(endedThreads, threadCost)
                .plus(readBytes, Cost.Unit.READ_BYTES)
                .plus(storedBytes, Cost.Unit.STORED_BYTES)
                .plus(atomicBytes, Cost.Unit.ATOMIC_BYTES);
        for (int i = 0; i < counts.length; i++) {
            total = counts[i] == 0 ? total : total.plus(counts[i], costs.get(i));
        }
        return total;
    }
}
