package org.mocknccl.transport;

/** One end of a {@link Connection}. Its {@code on} methods run on the switchboard's thread. */
public interface Receiver extends Message.Decoder {
    void onOpen(Connection connection);

    void onMessage(Connection connection, Message message);

    /** Comes exactly once after {@link #onOpen}, whichever end closed and why. */
    void onClose(Connection connection);
}
