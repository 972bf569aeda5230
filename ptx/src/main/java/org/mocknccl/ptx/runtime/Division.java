package org.mocknccl.ptx.runtime;

import org.mocknccl.ptx.runtime.Columns.Location;

/**
 * {@code div} or {@code rem} of 32 bits. The processor has no vector form of them, but most operands allow a shift or a
 * division of doubles, whose rounding never takes a quotient of 31 bits to the next integer.
 *
 * @param eachThread does the same for any operands
 */
public record Division(boolean remainder, Location results, Location dividends, Location divisors, Step eachThread)
        implements Step {
    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        int first = active.first;
        int end = active.end;
        int[] a = columns.intsOf(dividends, 0);
        int[] b = columns.intsOf(divisors, 1);
        int[] out = columns.ints[results.index()];
        int divisor = b[first];
        int varying = bitsThatDiffer(a, b, divisor, first, end);
        if (varying == 0 && divisor > 0 && Integer.bitCount(divisor) == 1) {
            int shift = remainder ? 0 : Integer.numberOfTrailingZeros(divisor);
            shift(out, a, shift, remainder ? divisor - 1 : -1, first, end);
        } else if (varying == 0 ? divisor <= 0 : !arePositive(a, b, first, end)) {
            eachThread.run(thread, columns, active);
            return;
        } else if (remainder) {
            remainder(out, a, b, first, end);
        } else {
            quotient(out, a, b, first, end);
        }
        columns.written(results);
    }

    /** Gives 0 only if all threads have this divisor, and no dividend has its top bit set. */
    private static int bitsThatDiffer(int[] a, int[] b, int divisor, int first, int end) {
        int bits = 0;
        for (int i = first; i < end; i++) {
            bits |= (b[i] ^ divisor) | (a[i] & Integer.MIN_VALUE);
        }
        return bits;
    }

    private static boolean arePositive(int[] a, int[] b, int first, int end) {
        int bits = 0;
        for (int i = first; i < end; i++) {
            bits |= a[i] | b[i] | (b[i] - 1);
        }
        return bits >= 0;
    }

    private static void shift(int[] out, int[] a, int shift, int mask, int first, int end) {
        for (int i = first; i < end; i++) {
            out[i] = (a[i] >>> shift) & mask;
        }
    }

    private static void quotient(int[] out, int[] a, int[] b, int first, int end) {
        for (int i = first; i < end; i++) {
            out[i] = (int) ((double) a[i] / b[i]);
        }
    }

    private static void remainder(int[] out, int[] a, int[] b, int first, int end) {
        for (int i = first; i < end; i++) {
            out[i] = a[i] - ((int) ((double) a[i] / b[i])) * b[i];
        }
    }
}
