package org.mocknccl.transport;

/** Takes the connections that are made with one {@link Key}. */
public interface Service {
    /** Any thread may call this; the work belongs in the receiver. */
    Receiver newReceiver();
}
