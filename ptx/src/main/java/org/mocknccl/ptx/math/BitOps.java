package org.mocknccl.ptx.math;

/** Bit instructions. Values come as longs, extended as their type says, and {@code bits} is that type's width. */
public final class BitOps {
    private BitOps() {}

    public static long shl(long a, int amount) {
        return (amount & ~63) == 0 ? a << amount : 0;
    }

    public static long shrUnsigned(long a, int amount) {
        return (amount & ~63) == 0 ? a >>> amount : 0;
    }

    public static long shrSigned(long a, int amount) {
        return a >> ((amount & ~63) == 0 ? amount : 63);
    }

    public static int shf(int low, int high, int amount, boolean left, boolean clamp) {
        int count = clamp && (amount & ~31) != 0 ? 32 : amount & 31;
        long both = ((long) high << 32) | Integer.toUnsignedLong(low);
        return (int) (left ? both << count >>> 32 : both >>> count);
    }

    public static long bfe(long a, int start, int length, boolean signed) {
        int count = length & 0xff;
        long shifted = signed ? shrSigned(a, start & 0xff) : shrUnsigned(a, start & 0xff);
        long mask = lowBits(count);
        boolean negative = signed && count > 0 && (shrSigned(shifted, count - 1) & 1) != 0;
        return negative ? shifted | ~mask : shifted & mask;
    }

    public static long bfi(long field, long base, int start, int length) {
        long mask = shl(lowBits(length & 0xff), start & 0xff);
        return (base & ~mask) | (shl(field, start & 0xff) & mask);
    }

    public static int bfind(long a, int bits, boolean signed, boolean shiftAmount) {
        int position = 63 - Long.numberOfLeadingZeros(signed && a < 0 ? ~a : a);
        return shiftAmount && position >= 0 ? bits - 1 - position : position;
    }

    public static int bmsk(int start, int length, boolean clamp) {
        return (int) (clamp ? shl(lowBits(length), start) : lowBits(length & 31) << (start & 31));
    }

    public static int szext(int a, int length, boolean signed, boolean clamp) {
        return clamp && (length & ~31) != 0 ? a : (int) bfe(a, 0, length & 31, signed);
    }

    /** The position of the {@code offset}th set bit of {@code mask}, counting from {@code base}; -1 if there is none. */
    public static int fns(int mask, int base, int offset) {
        if (offset == 0) {
            return (shrUnsigned(Integer.toUnsignedLong(mask), base) & 1) != 0 ? base : -1;
        }
        int step = Integer.signum(offset);
        int left = offset;
        for (int position = base; position >= 0 && position < Integer.SIZE; position += step) {
            left -= ((mask >>> position) & 1) * step;
            if (left == 0) {
                return position;
            }
        }
        return -1;
    }

    public static int lop3(int a, int b, int c, int table) {
        int result = 0;
        for (int row = 0; row < 8; row++) {
            int term = (a ^ (((row >> 2) & 1) - 1)) & (b ^ (((row >> 1) & 1) - 1)) & (c ^ ((row & 1) - 1));
            result |= term & -((table >> row) & 1);
        }
        return result;
    }

    public static int prmt(int a, int b, int selectors) {
        long bytes = ((long) b << 32) | Integer.toUnsignedLong(a);
        int result = 0;
        for (int i = 0; i < 4; i++) {
            int selector = selectors >>> (4 * i);
            int picked = (byte) (bytes >>> (8 * (selector & 7)));
            result |= (((selector & 8) != 0 ? picked >> 7 : picked) & 0xff) << (8 * i);
        }
        return result;
    }

    /** {@code prmt} in a named mode, whose four rows of selectors are packed in {@code table}. */
    public static int prmtByMode(int a, int b, int row, long table) {
        return prmt(a, b, (int) (table >>> (16 * (row & 3))));
    }

    private static long lowBits(int count) {
        return shl(1, count) - 1;
    }
}
