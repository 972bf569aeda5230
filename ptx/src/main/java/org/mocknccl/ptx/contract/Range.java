package org.mocknccl.ptx.contract;

/** A stretch of native memory. */
public record Range(long address, long sizeBytes) {
    public boolean holds(long start, long bytes) {
        return start >= address && start - address <= sizeBytes - bytes;
    }
}
