package org.mocknccl.bridge.core;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The text that {@code ncclGetLastError} returns. C keeps it, since it must also say why no JVM started. */
public final class NcclLastError {
    private static final MemorySegment SET = Core.function("mocknccl_set_nccl_error");

    private NcclLastError() {}

    /** Keeps the first 4,095 bytes. Any thread may call it. */
    public static void set(String text) {
        try (Arena arena = Arena.ofConfined()) {
            Core.call(SET, arena.allocateFrom(text).address(), 0, 0);
        }
    }
}
