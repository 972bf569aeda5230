package org.mocknccl.ptx.math;

/** The flags that say how a floating-point result is rounded and clamped. They are ints so that the JIT folds them. */
public final class Rounding {
    public static final int NEAREST_EVEN = 0;
    public static final int TO_ZERO = 1;
    public static final int DOWN = 2;
    public static final int UP = 3;
    public static final int NEAREST_AWAY = 4;
    public static final int MODE_MASK = 7;

    /** {@code .ftz}: subnormal numbers become zero. */
    public static final int FLUSH = 8;

    /** {@code .sat}: clamp to [0, 1], and NaN to 0. */
    public static final int SATURATE = 16;

    /** {@code .relu}: negative numbers become zero. */
    public static final int RELU = 32;

    /** {@code .satfinite}: clamp to the finite numbers. */
    public static final int FINITE = 64;

    private Rounding() {}

    /** Whether a directed mode moves an inexact number of this sign away from zero. */
    static boolean isOutward(int mode, boolean negative) {
        return mode == (negative ? DOWN : UP);
    }

    public static double clamp(double value, int flags) {
        if ((flags & SATURATE) != 0) {
            return value > 0 ? Math.min(value, 1) : 0;
        }
        return (flags & RELU) != 0 ? Math.max(value, 0) : value;
    }

    public static double toIntegral(double value, int mode) {
        return switch (mode) {
            case NEAREST_EVEN -> Math.rint(value);
            case DOWN -> Math.floor(value);
            case UP -> Math.ceil(value);
            default -> value < 0 ? Math.ceil(value) : Math.floor(value);
        };
    }
}
