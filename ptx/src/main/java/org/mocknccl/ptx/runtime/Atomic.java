package org.mocknccl.ptx.runtime;

import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.mocknccl.ptx.math.FloatFormat;
import org.mocknccl.ptx.math.FloatOps;
import org.mocknccl.ptx.syntax.Type;

/** The operations of {@code atom} and {@code red}. Values come as longs, extended as their type says. */
public enum Atomic {
    ADD,
    AND,
    OR,
    XOR,
    MIN,
    MAX,
    INC,
    DEC,
    EXCH,
    CAS;

    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

    /** Updates the checked {@code address} and returns what it held. Only {@link #CAS} uses {@code c}. */
    public static long apply(long address, long b, long c, Atomic operation, Type type) {
        if (type.isWide()) {
            long old;
            do {
                old = (long) LONG.getVolatile(Memory.ALL, address);
            } while (!LONG.compareAndSet(Memory.ALL, address, old, operation.combine(old, b, c, type)));
            return old;
        }
        // The JVM has no narrower compare-and-set, so 16 bits are updated through the aligned word around them.
        long word = address & -Integer.BYTES;
        int shift = (int) (address - word) * Byte.SIZE;
        int mask = -1 >>> -type.bits() << shift;
        while (true) {
            int before = (int) INT.getVolatile(Memory.ALL, word);
            long old = type.isSigned() ? before : Integer.toUnsignedLong((before & mask) >>> shift);
            int after = (before & ~mask) | (((int) operation.combine(old, b, c, type) << shift) & mask);
            if (INT.compareAndSet(Memory.ALL, word, before, after)) {
                return old;
            }
        }
    }

    private long combine(long old, long b, long c, Type type) {
        if (type.isFloat()) {
            return combineFloats(old, b, type);
        }
        int order = type.isSigned() ? Long.compare(old, b) : Long.compareUnsigned(old, b);
        return switch (this) {
            case ADD -> old + b;
            case AND -> old & b;
            case OR -> old | b;
            case XOR -> old ^ b;
            case MIN -> order < 0 ? old : b;
            case MAX -> order > 0 ? old : b;
            case INC -> order >= 0 ? 0 : old + 1;
            case DEC -> old == 0 || order > 0 ? b : old - 1;
            case EXCH -> b;
            case CAS -> order == 0 ? c : old;
        };
    }

    private long combineFloats(long old, long b, Type type) {
        if (type.isWide()) {
            return Double.doubleToRawLongBits(Double.longBitsToDouble(old) + Double.longBitsToDouble(b));
        }
        FloatFormat format = switch (type) {
            case F16, F16X2 -> FloatFormat.F16;
            case BF16, BF16X2 -> FloatFormat.BF16;
            default -> FloatFormat.F32;
        };
        long result = 0;
        for (int shift = 0; shift < type.bits(); shift += type.bits() / type.lanes()) {
            double x = FloatFormat.decode((int) (old >>> shift), format, 0);
            double y = FloatFormat.decode((int) (b >>> shift), format, 0);
            double value = this == MIN ? FloatOps.min(x, y) : this == MAX ? FloatOps.max(x, y) : x + y;
            result |= Integer.toUnsignedLong(FloatFormat.encode(value, format, 0)) << shift;
        }
        return result;
    }
}
