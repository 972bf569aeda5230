package org.mocknccl.ptx.runtime;

import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.syntax.Type;

/** A register, read as an integer of 32 or 64 bits. What its methods say holds only while it is linear. */
public record LinearOperand(Location register, Type type) {
    /** Its value in a thread, extended as its type says. */
    long in(Columns columns, int thread) {
        long value = columns.get(register, thread);
        return type.isWide() ? value : type.isSigned() ? (int) value : Integer.toUnsignedLong((int) value);
    }

    long stride(Columns columns) {
        return type.isWide() ? columns.stride(register) : (int) columns.stride(register);
    }

    /** Whether it goes from the first thread's value to the last's without wrapping around. */
    boolean isMonotonic(Columns columns) {
        long stride = stride(columns);
        long first = in(columns, 0);
        long last = in(columns, columns.threads - 1);
        return stride == (int) stride
                && last - first == stride * (columns.threads - 1)
                && compare(last, first) == Long.signum(stride);
    }

    /** Gives -1, 0 or 1. */
    int compare(long a, long b) {
        return Integer.signum(type.isSigned() ? Long.compare(a, b) : Long.compareUnsigned(a, b));
    }
}
