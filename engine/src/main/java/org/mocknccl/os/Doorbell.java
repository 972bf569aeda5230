package org.mocknccl.os;

import java.lang.invoke.VarHandle;

/**
 * Wakes the one thread that works for a rank, from this process or another that maps the same region.
 *
 * <p>The waiter reads {@link #rings}, looks for work, and if there is none waits for the count to change. Whoever makes
 * work rings afterwards, so no wake-up is lost.
 *
 * <pre>
 *  0 cookie | 8 rings (the futex word) | 12 asleep | 16 the waiter's timespec | 32 drowsy
 * </pre>
 */
public final class Doorbell implements AutoCloseable {
    public static final long BYTES = 40;

    private final Region region;
    private final long rings;
    private final long asleep;
    private final long timespec;
    private final long drowsy;
    private boolean closed;

    /** Takes over one use of the region. */
    public Doorbell(Region region) {
        this.region = region;
        rings = region.address() + SharedMemory.COOKIE_BYTES;
        asleep = rings + 4;
        timespec = asleep + 4;
        drowsy = timespec + 16;
    }

    /** Safe from any thread, and after closing. */
    public synchronized void ring() {
        if (!closed) {
            AddressSpace.incrementInt(rings);
            if (AddressSpace.getIntVolatile(asleep) != 0) {
                Libc.futexWake(rings);
            }
        }
    }

    /**
     * For news that the waiter polls for until it is {@linkplain #setDrowsy drowsy}. Till then this only reads the bell's
     * cache line. The caller must know that the bell is not being closed.
     */
    public void ringIfDrowsy() {
        VarHandle.fullFence();
        if (AddressSpace.getIntVolatile(drowsy) != 0) {
            ring();
        }
    }

    /** The waiter sets this before its last look for work. */
    public void setDrowsy(boolean is) {
        AddressSpace.putIntVolatile(drowsy, is ? 1 : 0);
    }

    public int rings() {
        return AddressSpace.getIntVolatile(rings);
    }

    public void sleep(int seenRings, long timeoutNs) {
        AddressSpace.putLong(timespec, timeoutNs / 1_000_000_000);
        AddressSpace.putLong(timespec + 8, timeoutNs % 1_000_000_000);
        AddressSpace.putIntVolatile(asleep, 1);
        Libc.futexWait(rings, seenRings, timespec);
        AddressSpace.putIntVolatile(asleep, 0);
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            region.release();
        }
    }
}
