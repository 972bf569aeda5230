package org.mocknccl.ptx.runtime;

import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Range;

/**
 * Finds out, in constant memory, whether stores in any order have filled one range with no gap and no overlap. If so, each
 * store starts where another ends, and the hashes of all starts and ends cancel but for those of the range itself.
 */
final class StoredRange {
    private long start = Long.MAX_VALUE;
    private long end;
    private long bytes;
    private long hashes;

    void add(long address, long storedBytes) {
        start = Math.min(start, address);
        end = Math.max(end, address + storedBytes);
        bytes += storedBytes;
        hashes += hash(address + storedBytes) - hash(address);
    }

    void add(StoredRange other) {
        start = Math.min(start, other.start);
        end = Math.max(end, other.end);
        bytes += other.bytes;
        hashes += other.hashes;
    }

    /** Null unless the stores fill a range, and are all of the {@code writtenBytes} that the launch wrote. */
    @Nullable
    Range filled(long writtenBytes) {
        boolean filled = bytes == writtenBytes && bytes == end - start && hashes == hash(end) - hash(start);
        return filled ? new Range(start, bytes) : null;
    }

    private static long hash(long address) {
        long bits = address;
        for (int round = 0; round < 3; round++) {
            bits = (bits ^ (bits >>> Integer.SIZE)) * 0x9E3779B97F4A7C15L;
        }
        return bits;
    }
}
