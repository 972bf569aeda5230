package org.mocknccl.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Loopback ports for ranks to meet at. */
public final class Ports {
    /** Below the ephemeral range, so that no outgoing connection can take one meanwhile. */
    private static final AtomicInteger NEXT =
            new AtomicInteger(10_000 + (int) (ProcessHandle.current().pid() % 100) * 100);

    private Ports() {}

    public static int free() {
        while (true) {
            try (var socket = new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // Try the next.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
