package org.mocknccl.status;

import static java.util.Objects.requireNonNull;

/** A failed NCCL call. The message is what {@code ncclGetLastError} gives. */
public final class NcclException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final NcclResult result;

    public NcclException(NcclResult result, String message) {
        super(message);
        this.result = result;
    }

    public static NcclException invalidArgument(String message) {
        return new NcclException(NcclResult.INVALID_ARGUMENT, message);
    }

    public static NcclException invalidUsage(String message) {
        return new NcclException(NcclResult.INVALID_USAGE, message);
    }

    public static NcclException systemError(String message) {
        return new NcclException(NcclResult.SYSTEM_ERROR, message);
    }

    public static NcclException remoteError(String message) {
        return new NcclException(NcclResult.REMOTE_ERROR, message);
    }

    public NcclResult result() {
        return result;
    }

    public String text() {
        return requireNonNull(getMessage());
    }
}
