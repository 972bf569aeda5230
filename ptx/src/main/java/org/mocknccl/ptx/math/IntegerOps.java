package org.mocknccl.ptx.math;

/** Integer instructions with no bytecode of their own. Division by zero gives all ones, and never traps. */
public final class IntegerOps {
    private IntegerOps() {}

    public static int divS32(int a, int b) {
        return b == 0 ? -1 : a / b;
    }

    public static int divU32(int a, int b) {
        return b == 0 ? -1 : Integer.divideUnsigned(a, b);
    }

    public static long divS64(long a, long b) {
        return b == 0 ? -1 : a / b;
    }

    public static long divU64(long a, long b) {
        return b == 0 ? -1 : Long.divideUnsigned(a, b);
    }

    public static int remS32(int a, int b) {
        return b == 0 ? -1 : a % b;
    }

    public static int remU32(int a, int b) {
        return b == 0 ? -1 : Integer.remainderUnsigned(a, b);
    }

    public static long remS64(long a, long b) {
        return b == 0 ? -1 : a % b;
    }

    public static long remU64(long a, long b) {
        return b == 0 ? -1 : Long.remainderUnsigned(a, b);
    }

    /** Clamps to the range of an integer type of {@code bits} bits. */
    public static long saturate(long value, boolean valueSigned, int bits, boolean signed) {
        long max = -1L >>> (Long.SIZE - bits + (signed ? 1 : 0));
        if (valueSigned && value < 0) {
            return signed ? Math.max(value, ~max) : 0;
        }
        return Long.compareUnsigned(value, max) > 0 ? max : value;
    }

    public static long sad(long a, long b, long c, boolean signed) {
        return c + ((signed ? a < b : Long.compareUnsigned(a, b) < 0) ? b - a : a - b);
    }

    public static int mul24(int a, int b, boolean signed, boolean high) {
        long product = field(a, 0, 24, signed) * field(b, 0, 24, signed);
        return (int) (high ? product >> 16 : product);
    }

    /** {@code dp4a} and {@code dp2a}: adds to {@code c} the products of a's lanes with b's bytes from {@code firstByte}. */
    public static int dot(int a, int b, int c, boolean aSigned, boolean bSigned, int lanes, int firstByte) {
        int laneBits = Integer.SIZE / lanes;
        long sum = c;
        for (int i = 0; i < lanes; i++) {
            sum += field(a, i * laneBits, laneBits, aSigned) * field(b, (firstByte + i) * 8, 8, bSigned);
        }
        return (int) sum;
    }

    private static long field(long value, int start, int bits, boolean signed) {
        long top = value << (Long.SIZE - start - bits);
        return signed ? top >> (Long.SIZE - bits) : top >>> (Long.SIZE - bits);
    }
}
