package org.mocknccl.comm;

import org.mocknccl.host.Host;
import org.mocknccl.transport.Switchboard;

/**
 * Finds a host that vanished while data for it was unacknowledged. TCP's keepalive runs on idle connections only, and
 * the kernel would retransmit for a quarter of an hour.
 */
record SilenceWatch(Host host, Switchboard switchboard) implements Runnable {
    /** As long as keepalive takes. */
    private static final long LIMIT_MS = 10_000;

    private static final long INTERVAL_NS = 1_000_000_000;

    void schedule() {
        var _ = switchboard.schedule(this, INTERVAL_NS);
    }

    @Override
    public void run() {
        host.endSilentSockets(LIMIT_MS);
        schedule();
    }
}
