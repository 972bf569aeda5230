package org.mocknccl.ptx.math;

/** Floating-point instructions that take no rounding mode. The approximate ones are as exact as the JDK makes them. */
public final class FloatOps {
    /** The outcomes of {@link #relate}, as bits so that a comparison is a mask. */
    public static final int LESS = 1;

    public static final int EQUAL = 2;
    public static final int GREATER = 4;
    public static final int UNORDERED = 8;

    private static final double LN_2 = Math.log(2);

    private FloatOps() {}

    public static int relate(double a, double b) {
        return a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
    }

    public static double min(double a, double b) {
        return Double.isNaN(a) ? b : Double.isNaN(b) ? a : Math.min(a, b);
    }

    public static double max(double a, double b) {
        return Double.isNaN(a) ? b : Double.isNaN(b) ? a : Math.max(a, b);
    }

    public static double minNaN(double a, double b) {
        return Math.min(a, b);
    }

    public static double maxNaN(double a, double b) {
        return Math.max(a, b);
    }

    public static double abs(double a) {
        return Math.abs(a);
    }

    public static double neg(double a) {
        return -a;
    }

    public static double copysign(double sign, double magnitude) {
        return Math.copySign(magnitude, sign);
    }

    public static double rsqrt(double a) {
        return 1 / Math.sqrt(a);
    }

    public static double sin(double a) {
        return Math.sin(a);
    }

    public static double cos(double a) {
        return Math.cos(a);
    }

    public static double tanh(double a) {
        return Math.tanh(a);
    }

    public static double lg2(double a) {
        return Math.log(a) / LN_2;
    }

    public static double ex2(double a) {
        return Math.exp(a * LN_2);
    }

    public static double flush(double a) {
        return Math.abs(a) < Double.MIN_NORMAL ? Math.copySign(0, a) : a;
    }

    public static int flushFloatBits(int bits) {
        return (bits & 0x7f800000) == 0 ? bits & Integer.MIN_VALUE : bits;
    }

    /** Which of NaN (1), infinite (2), subnormal (4), or normal or zero (8) a number is. */
    public static int classify(double a, double minNormal) {
        return Double.isNaN(a) ? 1 : Double.isInfinite(a) ? 2 : a != 0 && Math.abs(a) < minNormal ? 4 : 8;
    }

    /** Clamps an integral value to an integer type. */
    public static long toInteger(double integral, int bits, boolean signed, long ifNaN) {
        if (Double.isNaN(integral)) {
            return ifNaN;
        }
        if (bits == Long.SIZE && !signed && integral >= 0x1p63) {
            return (long) (integral - 0x1p63) | Long.MIN_VALUE;
        }
        return IntegerOps.saturate((long) integral, true, bits, signed);
    }
}
