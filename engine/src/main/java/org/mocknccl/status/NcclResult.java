package org.mocknccl.status;

/** {@code ncclResult_t}; the ordinal is the code. */
public enum NcclResult {
    SUCCESS,
    UNHANDLED_CUDA_ERROR,
    SYSTEM_ERROR,
    INTERNAL_ERROR,
    INVALID_ARGUMENT,
    INVALID_USAGE,
    REMOTE_ERROR,
    IN_PROGRESS;

    @SuppressWarnings("EnumOrdinal")
    public static NcclResult of(int code) {
        return values()[code];
    }

    @SuppressWarnings("EnumOrdinal")
    public int code() {
        return ordinal();
    }
}
