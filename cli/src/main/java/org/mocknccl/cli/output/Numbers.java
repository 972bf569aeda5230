package org.mocknccl.cli.output;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers as text, the same in every locale. */
public final class Numbers {
    private Numbers() {}

    /** What rounds to zero has no sign. */
    public static String fixed(double number, int decimals) {
        return String.format(Locale.ROOT, "%." + decimals + "f", number).replaceFirst("^-(?=[0.]+$)", "");
    }

    /** As nccl-tests reads it: 128M where that is exact. */
    public static String size(long bytes) {
        int power = Math.min(4, Long.numberOfTrailingZeros(bytes) / 10);
        return bytes == 0 || power == 0
                ? Long.toString(bytes)
                : (bytes >> (10 * power)) + "KMGT".substring(power - 1, power);
    }

    /** Without an exponent or trailing zeros. */
    public static String significant(double number, int digits) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(digits))
                .stripTrailingZeros()
                .toPlainString();
    }
}
