package org.mocknccl.transport;

/** One end of a connection within the process. Its state belongs to the switchboard's thread. */
final class LocalConnection implements Connection {
    private final Switchboard switchboard;
    private final Receiver receiver;
    private LocalConnection other = this;
    private boolean closed;

    private LocalConnection(Switchboard switchboard, Receiver receiver) {
        this.switchboard = switchboard;
        this.receiver = receiver;
    }

    /** The caller's end. */
    static Connection pair(Switchboard switchboard, Receiver caller, Receiver callee) {
        var near = new LocalConnection(switchboard, caller);
        var far = new LocalConnection(switchboard, callee);
        near.other = far;
        far.other = near;
        switchboard.execute(() -> {
            callee.onOpen(far);
            caller.onOpen(near);
        });
        return near;
    }

    @Override
    public void send(Message message) {
        switchboard.execute(() -> {
            if (!closed) {
                other.receiver.onMessage(other, message);
            }
        });
    }

    @Override
    public void close() {
        switchboard.execute(() -> {
            if (!closed) {
                closed = true;
                other.closed = true;
                receiver.onClose(this);
                other.receiver.onClose(other);
            }
        });
    }
}
