package org.mocknccl.cuda.memory;

import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Host;

/** Copies and fills as {@link AddressSpace} does, but past the caches where a range would not stay in them anyway. */
public record BulkMemory(Host host) {
    /** About what a processor's last-level cache keeps for one job. */
    public static final long UNCACHED_BYTES = 16 << 20;

    private static final long PATTERN_BYTES = 16 << 10;

    public void copy(long from, long to, long bytes) {
        if (bytes >= UNCACHED_BYTES && Math.abs(from - to) >= bytes) {
            host.copyPastCaches(from, to, bytes);
        } else {
            AddressSpace.copy(from, to, bytes);
        }
    }

    public void fill(long address, long bytes, int value, int wordBytes) {
        long doneBytes = bytes < UNCACHED_BYTES ? bytes : PATTERN_BYTES;
        AddressSpace.fill(address, doneBytes, value, wordBytes);
        for (; doneBytes < bytes; doneBytes += PATTERN_BYTES) {
            host.copyPastCaches(address, address + doneBytes, Math.min(PATTERN_BYTES, bytes - doneBytes));
        }
    }
}
