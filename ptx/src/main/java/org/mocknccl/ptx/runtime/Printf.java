package org.mocknccl.ptx.runtime;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.math.BitOps;

/** Formats as C's {@code printf} does, taking the arguments from a buffer in a kernel's memory. */
final class Printf {
    private static final Pattern CONVERSION =
            Pattern.compile("%(?<flags>[-+ #0]{0,8})(?<width>\\*|\\d{1,4})?(?:\\.(?<precision>\\*|\\d{0,4}))?"
                    + "(?<size>hh|h|ll|l|z|j|t|)(?<type>[diuoxXcspfFeEgGaA%])");
    private static final int MAX_WIDTH = 9999;
    private static final int DEFAULT_PRECISION = 6;

    private final GpuThread thread;
    private long next;
    private int argumentsUsed;

    // The conversion in hand. A precision below 0 is one that was left out.
    private String flags = "";
    private int width;
    private int precision;

    Printf(GpuThread thread, long arguments) {
        this.thread = thread;
        next = arguments;
    }

    int argumentsUsed() {
        return argumentsUsed;
    }

    String format(String format) {
        Matcher match = CONVERSION.matcher(format);
        return match.replaceAll(_ -> Matcher.quoteReplacement(convert(match)));
    }

    private String convert(Matcher match) {
        width = number(match.group("width"), 0);
        flags = match.group("flags") + (width < 0 ? "-" : "");
        precision = number(match.group("precision"), -1);
        char type = match.group("type").charAt(0);
        String text = switch (Character.toLowerCase(type)) {
            case '%' -> "%";
            case 'c' -> pad("", String.valueOf((char) (argument(Integer.BYTES) & 0xff)), false);
            case 's' -> {
                String whole = SystemCall.string(thread, argument(Long.BYTES));
                int length = precision < 0 ? whole.length() : Math.min(precision, whole.length());
                yield pad("", whole.substring(0, length), false);
            }
            case 'p' -> {
                long address = argument(Long.BYTES);
                yield pad("", address == 0 ? "(nil)" : "0x" + Long.toHexString(address), false);
            }
            case 'f', 'e', 'g', 'a' -> real(Character.toLowerCase(type));
            default -> integer(Character.toLowerCase(type), match.group("size"));
        };
        return Character.isUpperCase(type) ? text.toUpperCase(Locale.ROOT) : text;
    }

    private String integer(char type, String size) {
        int bits = switch (size) {
            case "hh" -> 8;
            case "h" -> 16;
            case "" -> 32;
            default -> 64;
        };
        boolean signed = type == 'd' || type == 'i';
        long value = BitOps.bfe(argument(bits == 64 ? Long.BYTES : Integer.BYTES), 0, bits, signed);
        int radix = type == 'x' ? 16 : type == 'o' ? 8 : 10;
        String digits =
                value == 0 && precision == 0 ? "" : Long.toUnsignedString(signed && value < 0 ? -value : value, radix);
        digits = "0".repeat(Math.max(0, precision - digits.length())) + digits;
        String base = !flags.contains("#") || value == 0 || radix == 10 ? "" : radix == 16 ? "0x" : "0";
        return pad(signed ? sign(value < 0) : base, digits, precision < 0);
    }

    private String real(char type) {
        long bits = argument(Long.BYTES);
        double magnitude = Math.abs(Double.longBitsToDouble(bits));
        if (!Double.isFinite(magnitude)) {
            return pad(sign(bits < 0), Double.isNaN(magnitude) ? "nan" : "inf", false);
        }
        // Java's own formatter rounds the shortest decimal form; C rounds the exact value.
        BigDecimal exact = new BigDecimal(magnitude);
        int digits = precision < 0 ? DEFAULT_PRECISION : precision;
        String text = switch (type) {
            case 'f' -> fixed(exact, digits);
            case 'e' -> scientific(exact, digits);
            case 'g' -> general(exact, Math.max(1, digits));
            default -> Double.toHexString(magnitude).replace(".0p", "p").replaceFirst("p(?!-)", "p+");
        };
        return pad(sign(bits < 0), text, true);
    }

    private String general(BigDecimal exact, int significant) {
        int exponent = exponent(exact, significant);
        String text = exponent < -4 || exponent >= significant
                ? scientific(exact, significant - 1)
                : fixed(exact, significant - 1 - exponent);
        return flags.contains("#") || !text.contains(".") ? text : text.replaceFirst("\\.?0*(e|$)", "$1");
    }

    private static String fixed(BigDecimal exact, int decimals) {
        return exact.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString();
    }

    private static String scientific(BigDecimal exact, int decimals) {
        int exponent = exponent(exact, decimals + 1);
        return fixed(exact.movePointLeft(exponent), decimals) + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private static int exponent(BigDecimal exact, int significant) {
        BigDecimal rounded = exact.round(new MathContext(significant, RoundingMode.HALF_EVEN));
        return rounded.precision() - rounded.scale() - 1;
    }

    private String sign(boolean negative) {
        return negative ? "-" : flags.contains("+") ? "+" : flags.contains(" ") ? " " : "";
    }

    private String pad(String prefix, String body, boolean zerosAllowed) {
        int missing = Math.max(0, Math.abs(width) - prefix.length() - body.length());
        if (flags.contains("-")) {
            return prefix + body + " ".repeat(missing);
        }
        return zerosAllowed && flags.contains("0")
                ? prefix + "0".repeat(missing) + body
                : " ".repeat(missing) + prefix + body;
    }

    private int number(@Nullable String text, int absent) {
        if (text == null) {
            return absent;
        }
        return text.equals("*")
                ? Math.clamp(argument(Integer.BYTES), -MAX_WIDTH, MAX_WIDTH)
                : Integer.parseInt("0" + text);
    }

    private long argument(int bytes) {
        long address = Memory.generic((next + bytes - 1) & -bytes, thread, bytes, thread.callPosition());
        next = address + bytes;
        argumentsUsed++;
        return bytes == Long.BYTES ? Memory.load64(address) : Memory.load32(address);
    }
}
