package org.mocknccl.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Takes the page faults of memory ahead of its use. It is only advice, so it changes no byte and never fails. */
public final class Pages {
    public static final long HUGE_BYTES = 2 << 20;

    private static final int MADV_POPULATE_WRITE = 23;

    /** Unlike other advice on huge pages, this is heeded for shared memory whatever the system's setting. */
    private static final int MADV_COLLAPSE = 25;

    private Pages() {}

    /** Commits {@link #HUGE_BYTES} from an aligned address, in one page if it can. Memory in use is left as it is. */
    public static void commitHuge(long address) {
        // The kernel collapses no range that is all empty.
        if (!isResident(address)
                && Libc.advise(address, 1, MADV_POPULATE_WRITE)
                && !Libc.advise(address, HUGE_BYTES, MADV_COLLAPSE)) {
            Libc.advise(address, HUGE_BYTES, MADV_POPULATE_WRITE);
        }
    }

    public static boolean isResident(long page) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment flags = arena.allocate(1);
            Libc.mincore(page, 1, flags.address());
            return (flags.get(ValueLayout.JAVA_BYTE, 0) & 1) != 0;
        }
    }
}
