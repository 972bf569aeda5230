package org.mocknccl.ptx.math;

/** Comparisons in a form that the JIT vectorises, which it does for no branch. Each gives 0 or 1. */
public final class BranchFree {
    private BranchFree() {}

    public static int less(int a, int b) {
        int difference = a - b;
        return (difference ^ ((a ^ b) & (difference ^ a))) >>> (Integer.SIZE - 1);
    }

    public static int less(long a, long b) {
        long difference = a - b;
        return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> (Long.SIZE - 1));
    }

    public static int differs(int a, int b) {
        return ((a - b) | (b - a)) >>> (Integer.SIZE - 1);
    }

    public static int differs(long a, long b) {
        return (int) (((a - b) | (b - a)) >>> (Long.SIZE - 1));
    }
}
