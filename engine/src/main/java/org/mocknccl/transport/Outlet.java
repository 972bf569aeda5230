package org.mocknccl.transport;

/** The writing end of one lane to one peer, for the thread that runs the rank's launch. Nothing here blocks. */
public interface Outlet {
    /** How much {@link #claim} can give now, in whole units. */
    long writableBytes();

    /** The address at which to write this many bytes, a whole number of units. {@link #commit} must follow. */
    long claim(long bytes);

    void commit(long bytes);

    long writtenBytes();

    /** What the peer is known to have read. */
    long consumedBytes();

    /** Whether everything written would reach the peer even if this process ended now. */
    boolean isFlushed();
}
