package org.mocknccl.transport;

import static java.util.Objects.requireNonNull;

/** Why a connection was not made. */
public final class DialFailure extends Exception {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** The host answered that nothing listens on the port. */
        REFUSED,
        /** No answer, no route, or the connection broke during the handshake. */
        UNREACHABLE,
        /** What listens there is not mocknccl. */
        FOREIGN,
        NO_DESCRIPTORS,
        UNKNOWN_SERVICE,
        WRONG_SECRET,
        OTHER_VERSION
    }

    private final Kind kind;

    public DialFailure(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    public String text() {
        return requireNonNull(getMessage());
    }
}
