package org.mocknccl.ptx.runtime;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Which threads of a block run the current basic block, and where the others wait. Compiled code reads the public
 * fields. The loops have no branches, so that the JIT vectorises them.
 */
public final class ActiveThreads {
    /** All ones for an active thread, and 0 for any other. */
    public final int[] mask;

    /** All active threads lie from here up to {@link #end}. */
    public int first;

    public int end;

    int count;

    /** Accesses that were expected to be coalesced and were not, summed over the threads. */
    int uncoalescedAccesses;

    /** The basic blocks at which threads wait. */
    final BitSet awaited = new BitSet();

    /** For each inactive thread, its basic block. */
    private final int[] places;

    ActiveThreads(int threads) {
        mask = new int[threads];
        places = new int[threads];
    }

    void activateAll() {
        if (count != mask.length) {
            Arrays.fill(mask, -1);
        }
        first = 0;
        end = mask.length;
        count = mask.length;
        awaited.clear();
    }

    /** Whether no inactive thread lies between two active ones. */
    boolean isDense() {
        return count == end - first;
    }

    /** The number of active threads for which a predicate holds. One that was never set may have any upper bits. */
    int countOf(int[] predicate) {
        int[] active = mask;
        int sum = 0;
        for (int i = 0; i < active.length; i++) {
            sum += predicate[i] & active[i] & 1;
        }
        return sum;
    }

    /** Has the active threads wait at one basic block or the other, as a predicate says. */
    void split(int[] predicate, int ifTrue, int ifFalse) {
        for (int i = 0; i < mask.length; i++) {
            int place = ((ifTrue ^ ifFalse) & -(predicate[i] & 1)) ^ ifFalse;
            places[i] = ((place ^ places[i]) & mask[i]) ^ places[i];
        }
        awaited.set(ifTrue);
        awaited.set(ifFalse);
    }

    void waitAt(int basicBlock) {
        for (int i = 0; i < mask.length; i++) {
            places[i] = ((basicBlock ^ places[i]) & mask[i]) ^ places[i];
        }
        awaited.set(basicBlock);
    }

    /** Activates the threads that wait at a basic block. There must be some, and all threads must be waiting. */
    void resumeAt(int basicBlock) {
        awaited.clear(basicBlock);
        for (int i = 0; i < mask.length; i++) {
            mask[i] = ((places[i] ^ basicBlock) - 1) >> (Integer.SIZE - 1);
        }
        count = countOf(mask);
        first = 0;
        while (mask[first] == 0) {
            first++;
        }
        end = mask.length;
        while (mask[end - 1] == 0) {
            end--;
        }
    }
}
