package org.mocknccl.ptx.contract;

/** Why a fatbin or module cannot be read, or a kernel cannot be compiled or run to its end. */
public final class PtxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The position of a failure that belongs to no one statement. */
    public static final int NOWHERE = -1;

    /** Each kind matches one CUDA error. */
    public enum Kind {
        DAMAGED_FATBIN,
        NO_PTX,
        /** The text is not PTX, or is beyond a limit on size or nesting. */
        INVALID_PTX,
        /** An instruction, modifier or external symbol that this compiler does not implement. */
        UNSUPPORTED,
        /** The grid, block, shared memory or parameters do not fit the kernel. */
        INVALID_LAUNCH,
        OUT_OF_MEMORY,
        ILLEGAL_ADDRESS,
        MISALIGNED_ADDRESS,
        /** An indirect call or branch has no valid target. */
        INVALID_TARGET,
        STACK_OVERFLOW,
        TRAP,
        ASSERTION,
        /** Threads wait at a barrier or warp operation that can never complete. */
        DEADLOCK,
        CANCELLED
    }

    private final Kind kind;
    private final int position;

    public PtxException(Kind kind, String message) {
        this(kind, NOWHERE, message);
    }

    public PtxException(Kind kind, int position, String message) {
        super(message);
        this.kind = kind;
        this.position = position;
    }

    public Kind kind() {
        return kind;
    }

    /** The byte offset in the PTX text of the statement at fault, or {@link #NOWHERE}. */
    public int position() {
        return position;
    }

    /** The same failure, with {@code context} in front of its message. */
    public PtxException within(String context) {
        PtxException wider = new PtxException(kind, position, context + ": " + getMessage());
        wider.setStackTrace(getStackTrace());
        return wider;
    }
}
