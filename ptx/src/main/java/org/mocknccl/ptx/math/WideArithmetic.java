package org.mocknccl.ptx.math;

import java.math.BigDecimal;

/**
 * Double arithmetic in any rounding mode. The directed modes are rare, so they are simple rather than fast: round to
 * nearest, compare with the exact result, and step to the neighbour if it lies on the wrong side.
 */
public final class WideArithmetic {
    private WideArithmetic() {}

    public static double add(double a, double b, int mode) {
        return fma(a, 1, b, mode);
    }

    public static double sub(double a, double b, int mode) {
        return fma(a, 1, -b, mode);
    }

    public static double mul(double a, double b, int mode) {
        return a == 0 || b == 0 ? a * b : fma(a, b, 0, mode);
    }

    public static double fma(double a, double b, double c, int mode) {
        double nearest = Math.fma(a, b, c);
        if (mode == Rounding.NEAREST_EVEN || !Double.isFinite(a) || !Double.isFinite(b) || !Double.isFinite(c)) {
            return nearest;
        }
        BigDecimal result = exact(a).multiply(exact(b)).add(exact(c));
        if (result.signum() == 0) {
            return mode == Rounding.DOWN ? -Math.fma(-a, b, -c) : nearest;
        }
        return direct(nearest, Double.isInfinite(nearest) ? -result.signum() : result.compareTo(exact(nearest)), mode);
    }

    public static double div(double a, double b, int mode) {
        double nearest = a / b;
        if (mode == Rounding.NEAREST_EVEN || !Double.isFinite(a) || !Double.isFinite(b) || b == 0) {
            return nearest;
        }
        if (Double.isInfinite(nearest)) {
            return direct(nearest, nearest > 0 ? -1 : 1, mode);
        }
        return direct(nearest, exact(a).compareTo(exact(nearest).multiply(exact(b))) * (b > 0 ? 1 : -1), mode);
    }

    public static double rcp(double a, int mode) {
        return div(1, a, mode);
    }

    public static double sqrt(double a, int mode) {
        double nearest = Math.sqrt(a);
        if (mode == Rounding.NEAREST_EVEN || !Double.isFinite(nearest)) {
            return nearest;
        }
        return direct(nearest, exact(a).compareTo(exact(nearest).pow(2)), mode);
    }

    public static double fromInteger(long value, boolean signed, int mode) {
        return value == 0 ? 0 : add(highHalf(value, signed), (double) (value & 0xffffffffL), mode);
    }

    static double highHalf(long value, boolean signed) {
        return (double) (signed ? value >> 32 : value >>> 32) * 0x1p32;
    }

    /** {@code side} is the sign of the exact result minus {@code nearest}. */
    private static double direct(double nearest, int side, int mode) {
        if (side > 0 && (mode == Rounding.UP || (mode == Rounding.TO_ZERO && nearest < 0))) {
            return Math.nextUp(nearest);
        }
        if (side < 0 && (mode == Rounding.DOWN || (mode == Rounding.TO_ZERO && nearest > 0))) {
            return Math.nextDown(nearest);
        }
        return nearest;
    }

    private static BigDecimal exact(double value) {
        return new BigDecimal(value);
    }
}
