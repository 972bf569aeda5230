package org.mocknccl.transport;

import java.net.ProtocolException;

/** The independent byte streams between two ranks. */
public enum Lane {
    /** What each rank says it called. */
    AGREEMENT,
    /** Payloads of collectives, between neighbours only. */
    COLLECTIVE,
    /** Sends and receives, between any two ranks. */
    P2P;

    /** A ring pads each run of bytes to this, so that no element or envelope is ever split. */
    public static final int UNIT_BYTES = 32;

    /** The most that moves in one step. On a socket each step is a system call. */
    public static final long PIECE_BYTES = 512 << 10;

    private static final Lane[] ALL = values();
    static final int COUNT = ALL.length;

    /** A power of two. A rank's P2P lanes share 8 MiB, down to 32 KiB for each. */
    public long capacityBytes(int ranks) {
        return switch (this) {
            case AGREEMENT -> 2 << 10;
            case COLLECTIVE -> 512 << 10;
            case P2P -> Math.clamp(Long.highestOneBit((4L << 20) / ranks), 32 << 10, 1 << 20);
        };
    }

    /**
     * Whether it does without a ring between hosts. Sends need one, since they may end before their receives begin: the lane
     * must hold the same on every path, and say what has been read.
     */
    boolean hasOwnSocket() {
        return this != P2P;
    }

    static long padded(long bytes) {
        return (bytes + UNIT_BYTES - 1) & -UNIT_BYTES;
    }

    @SuppressWarnings("EnumOrdinal")
    public int code() {
        return ordinal();
    }

    public static Lane of(int code) throws ProtocolException {
        if (code < 0 || code >= COUNT) {
            throw new ProtocolException("lane " + code);
        }
        return ALL[code];
    }
}
