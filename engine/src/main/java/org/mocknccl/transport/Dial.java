package org.mocknccl.transport;

import java.util.function.Consumer;

/**
 * Dials a peer until the endpoint's timeout, on the switchboard's thread. The last attempt begins after the deadline, since
 * this process may have been stopped in the middle of an earlier one.
 */
final class Dial implements Runnable {
    private static final long RETRY_DELAY_NS = 100_000_000;

    private final Endpoint endpoint;
    private final Contact contact;
    private final Receiver receiver;
    private final Consumer<DialFailure> onFailure;
    private final long deadlineRealNs;

    Dial(Endpoint endpoint, Contact contact, Receiver receiver, Consumer<DialFailure> onFailure) {
        this.endpoint = endpoint;
        this.contact = contact;
        this.receiver = receiver;
        this.onFailure = onFailure;
        deadlineRealNs = System.nanoTime() + endpoint.dialTimeoutNs;
    }

    @Override
    public void run() {
        if (endpoint.hasLeft()) {
            onFailure.accept(new DialFailure(DialFailure.Kind.UNREACHABLE, "this rank has left"));
            return;
        }
        boolean last = System.nanoTime() - deadlineRealNs >= 0;
        Switchboard switchboard = endpoint.switchboard;
        var _ = switchboard
                .dial(contact.socketAddress(), contact.key(), receiver)
                .whenComplete((_, error) -> {
                    if (error instanceof DialFailure failure) {
                        if (last || failure.kind() != DialFailure.Kind.UNREACHABLE) {
                            switchboard.execute(() -> onFailure.accept(failure));
                        } else {
                            var _ = switchboard.schedule(this, RETRY_DELAY_NS);
                        }
                    }
                });
    }
}
