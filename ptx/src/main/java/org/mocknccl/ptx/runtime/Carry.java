package org.mocknccl.ptx.runtime;

/** Extended-precision arithmetic on zero-extended values, through a thread's carry flag. */
public final class Carry {
    private Carry() {}

    public static long add(long a, long b, GpuThread thread, boolean wide, boolean carryIn, boolean carryOut) {
        long sum = a + b + (carryIn ? thread.carry : 0);
        if (carryOut) {
            thread.carry = (int) (wide ? ((a & b) | ((a | b) & ~sum)) >>> 63 : sum >>> 32);
        }
        return sum;
    }

    public static long sub(long a, long b, GpuThread thread, boolean wide, boolean borrowIn, boolean borrowOut) {
        long difference = a - b - (borrowIn ? thread.carry : 0);
        if (borrowOut) {
            thread.carry = (int) ((wide ? (~a & b) | ((~a | b) & difference) : difference) >>> 63);
        }
        return difference;
    }
}
