package org.mocknccl.transport;

/** An ordered, authenticated, two-way link. Any thread may use it; once it is closed, sending does nothing. */
public interface Connection {
    void send(Message message);

    /** Closes both ends, after what was sent has left. */
    void close();
}
