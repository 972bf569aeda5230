package org.mocknccl.status;

import static java.util.Objects.requireNonNull;

/** A failed CUDA call. The message names the cause. */
public final class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final CudaError error;

    public CudaException(CudaError error, String message) {
        super(message);
        this.error = error;
    }

    public static CudaException invalidValue(String message) {
        return new CudaException(CudaError.INVALID_VALUE, message);
    }

    public CudaError error() {
        return error;
    }

    public String text() {
        return requireNonNull(getMessage());
    }
}
