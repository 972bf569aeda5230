package org.mocknccl.engine;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.locks.LockSupport;

/** Plain sockets, for tests that play the other side of a handshake. */
public final class Loopback {
    /** What a listener says first, and what a caller says to that. */
    public static final int GREETING_BYTES = 28;

    public static final int ANSWER_BYTES = 68;

    private Loopback() {}

    /** Below the ephemeral range, so that no outgoing connection can take it meanwhile. */
    public static int freePort() {
        for (int port = 20_000 + (int) (ProcessHandle.current().pid() % 10_000); ; port++) {
            try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return port;
            } catch (IOException taken) {
                // Try the next.
            }
        }
    }

    /** Waits until something listens there, and relies on the test's timeout. */
    public static Socket connect(int port) throws IOException {
        while (true) {
            try {
                return new Socket(InetAddress.getLoopbackAddress(), port);
            } catch (ConnectException notYet) {
                if (Thread.interrupted()) {
                    throw notYet;
                }
                LockSupport.parkNanos(5_000_000);
            }
        }
    }
}
