package org.mocknccl.ptx.contract;

/** The extent of a grid or block, or an index into one. */
public record Dim3(int x, int y, int z) {
    public static Dim3 of(int x) {
        return new Dim3(x, 1, 1);
    }

    public long count() {
        return (long) x * y * z;
    }

    /** The index of the {@code linear}th element, with x running fastest. */
    public Dim3 indexOf(long linear) {
        return new Dim3((int) (linear % x), (int) (linear / x % y), (int) (linear / x / y));
    }

    @Override
    public String toString() {
        return "(" + x + "," + y + "," + z + ")";
    }
}
