package org.mocknccl.ptx.math;

/**
 * A floating-point format narrower than a double. A double holds each of its values exactly, so arithmetic decodes
 * to double, works there, and rounds once when it encodes.
 *
 * @param maxFinite the bits of the largest finite number
 */
public record FloatFormat(int exponentBits, int fractionBits, int maxFinite) {
    public static final FloatFormat F32 = new FloatFormat(8, 23, 0x7f7fffff);
    public static final FloatFormat TF32 = new FloatFormat(8, 10, 0x3fbff);
    public static final FloatFormat F16 = new FloatFormat(5, 10, 0x7bff);
    public static final FloatFormat BF16 = new FloatFormat(8, 7, 0x7f7f);
    public static final FloatFormat E5M2 = new FloatFormat(5, 2, 0x7b);

    /** It has no infinity: the code after the largest number is NaN. */
    public static final FloatFormat E4M3 = new FloatFormat(4, 3, 0x7e);

    private static final int DOUBLE_FRACTION_BITS = 52;

    /** The value of the low bits of {@code bits}. */
    public static double decode(int bits, FloatFormat format, int flags) {
        int magnitude = bits & (format.signBit() - 1);
        int exponent = magnitude >>> format.fractionBits;
        double value;
        if (magnitude > format.maxFinite) {
            boolean infinite = magnitude == exponent << format.fractionBits;
            value = infinite ? Double.POSITIVE_INFINITY : Double.NaN;
        } else if (exponent != 0) {
            long rebias = (long) (Double.MAX_EXPONENT - format.bias()) << DOUBLE_FRACTION_BITS;
            value = Double.longBitsToDouble(
                    ((long) magnitude << (DOUBLE_FRACTION_BITS - format.fractionBits)) + rebias);
        } else {
            value = (flags & Rounding.FLUSH) != 0
                    ? 0
                    : Math.scalb((double) magnitude, 1 - format.bias() - format.fractionBits);
        }
        long sign = (long) (bits >>> (format.exponentBits + format.fractionBits)) << 63;
        return Double.longBitsToDouble(Double.doubleToRawLongBits(value) | sign);
    }

    /** Rounds and clamps as {@code flags} say. Any NaN becomes the canonical one, with all bits but the sign set. */
    public static int encode(double exact, FloatFormat format, int flags) {
        double value = Rounding.clamp(exact, flags);
        if (Double.isNaN(value)) {
            return format.signBit() - 1;
        }
        int sign = (int) (Double.doubleToRawLongBits(value) >> 63) & format.signBit();
        int mode = flags & Rounding.MODE_MASK;
        long magnitude = value == 0 ? 0 : format.round(Math.abs(value), mode, sign != 0);
        if (magnitude > format.maxFinite) {
            boolean nearest = mode == Rounding.NEAREST_EVEN || mode == Rounding.NEAREST_AWAY;
            boolean infinite = nearest || Rounding.isOutward(mode, sign != 0) || Double.isInfinite(value);
            magnitude = format.maxFinite + (infinite && (flags & Rounding.FINITE) == 0 ? 1L : 0L);
        } else if ((flags & Rounding.FLUSH) != 0 && magnitude >>> format.fractionBits == 0) {
            magnitude = 0;
        }
        return sign | (int) magnitude;
    }

    /** The bits of a positive number, as if the exponent had no upper bound. */
    private long round(double positive, int mode, boolean negative) {
        int exponent = Math.getExponent(positive);
        int kept = Math.max(exponent, 1 - bias());
        long hiddenBit = 1L << DOUBLE_FRACTION_BITS;
        long significand = (Double.doubleToRawLongBits(positive) & (hiddenBit - 1)) | hiddenBit;
        int dropped = Math.min(DOUBLE_FRACTION_BITS - fractionBits + kept - exponent, 62);
        long half = 1L << (dropped - 1);
        long increment = switch (mode) {
            case Rounding.NEAREST_EVEN -> half - 1 + ((significand >>> dropped) & 1);
            case Rounding.NEAREST_AWAY -> half;
            default -> Rounding.isOutward(mode, negative) ? 2 * half - 1 : 0;
        };
        // The hidden bit adds the last 1 to the exponent, and a carry out of the fraction adds another.
        return ((long) (kept + bias() - 1) << fractionBits) + ((significand + increment) >>> dropped);
    }

    private int bias() {
        return (1 << (exponentBits - 1)) - 1;
    }

    private int signBit() {
        return 1 << (exponentBits + fractionBits);
    }
}
