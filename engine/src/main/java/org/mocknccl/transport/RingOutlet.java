package org.mocknccl.transport;

import org.mocknccl.os.Doorbell;

/** An outlet into memory that the peer reads directly. */
record RingOutlet(Ring ring, Doorbell peerBell) implements Outlet {
    @Override
    public long writableBytes() {
        return ring.writableBytes();
    }

    @Override
    public long claim(long bytes) {
        return ring.writeAddress();
    }

    @Override
    public void commit(long bytes) {
        ring.commit(Lane.padded(bytes));
        peerBell.ringIfDrowsy();
    }

    @Override
    public long writtenBytes() {
        return ring.writtenBytes();
    }

    @Override
    public long consumedBytes() {
        return ring.consumedBytes();
    }

    @Override
    public long reply() {
        return ring.reply();
    }

    @Override
    public boolean flush() {
        return true;
    }
}
