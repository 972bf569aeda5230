package org.mocknccl.cuda.memory;

import java.util.BitSet;
import java.util.function.BooleanSupplier;
import org.mocknccl.os.Pages;

/**
 * Commits an allocation's memory in huge pages where work is about to touch all of one. That costs no more memory than
 * the work would, and saves 511 of 512 page faults. Freeing is quicker too. Any thread may use it.
 */
final class HugePages {
    private final long firstPage;
    private final BitSet visited = new BitSet();

    HugePages(long address) {
        firstPage = address / Pages.HUGE_BYTES;
    }

    void commit(long address, long bytes, BooleanSupplier wanted) {
        int end = (int) ((address + bytes) / Pages.HUGE_BYTES - firstPage);
        int page = (int) (Math.ceilDiv(address, Pages.HUGE_BYTES) - firstPage);
        while ((page = visitNext(page, end)) < end && wanted.getAsBoolean()) {
            Pages.commitHuge((firstPage + page) * Pages.HUGE_BYTES);
        }
    }

    private synchronized int visitNext(int start, int end) {
        int page = visited.nextClearBit(start);
        if (page < end) {
            visited.set(page);
        }
        return page;
    }
}
