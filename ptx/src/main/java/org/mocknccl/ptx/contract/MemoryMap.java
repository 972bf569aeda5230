package org.mocknccl.ptx.contract;

import org.jspecify.annotations.Nullable;

/** The memory that kernels may touch. It is asked from many threads at once. */
@FunctionalInterface
public interface MemoryMap {
    /**
     * The range that holds {@code address}, or null. Answers are cached until the launch ends, so a range must stay
     * readable and writable for that long.
     */
    @Nullable
    Range rangeAt(long address);

    /**
     * The same for memory that the launch was not given, and only reads. It is null for memory of the host, which the
     * program may unmap while the launch runs.
     */
    default @Nullable Range deviceRangeAt(long address) {
        return rangeAt(address);
    }
}
