package org.mocknccl.ptx.math;

/**
 * Arithmetic on values of a {@link FloatFormat}. A result is exact or else rounded to odd, so that encoding it gives
 * what rounding the true result would, in every mode. Products are exact. Quotients and roots never come close enough
 * to a rounding boundary to need care.
 */
public final class NarrowArithmetic {
    private NarrowArithmetic() {}

    public static double add(double a, double b, int mode) {
        double sum = a + b;
        if (sum == 0) {
            return mode == Rounding.DOWN ? -(-a - b) : sum;
        }
        // Knuth's two-sum: the error of the addition, exactly.
        double bPart = sum - a;
        double error = (a - (sum - bPart)) + (b - bPart);
        if (error == 0 || !Double.isFinite(sum) || (Double.doubleToRawLongBits(sum) & 1) == 1) {
            return sum;
        }
        return error > 0 ? Math.nextUp(sum) : Math.nextDown(sum);
    }

    public static double sub(double a, double b, int mode) {
        return add(a, -b, mode);
    }

    public static double mul(double a, double b, int mode) {
        return a * b;
    }

    public static double fma(double a, double b, double c, int mode) {
        return add(a * b, c, mode);
    }

    public static double div(double a, double b, int mode) {
        return a / b;
    }

    public static double rcp(double a, int mode) {
        return 1 / a;
    }

    public static double sqrt(double a, int mode) {
        return Math.sqrt(a);
    }

    public static double fromInteger(long value, boolean signed, int mode) {
        return add(WideArithmetic.highHalf(value, signed), (double) (value & 0xffffffffL), Rounding.NEAREST_EVEN);
    }
}
