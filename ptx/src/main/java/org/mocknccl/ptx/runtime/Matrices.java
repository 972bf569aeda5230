package org.mocknccl.ptx.runtime;

/**
 * The warp-wide matrix instructions. A matrix is spread over the lanes in tiles of 8 rows of four 32-bit words: lane
 * {@code 4 * row + word} holds one word of each tile.
 */
public final class Matrices {
    // Where each operand's words start in a thread's fragments. A's tiles go down its 16 rows, then along them.
    public static final int A = 0;
    public static final int B = 4;
    public static final int RESULT = 6;
    static final int FRAGMENT_WORDS = 10;

    private static final int TILE_ROWS = 8;
    private static final int ROW_WORDS = 4;
    private static final int ROW_BYTES = 16;
    private static final int TF32_BITS = 0xffffe000;

    private Matrices() {}

    /** Each of the first lanes has brought the address of one row, and {@code b} is the number of tiles. */
    static void load(GpuThread thread, GpuThread[] lanes, boolean transposed) {
        int row = thread.lane() / ROW_WORDS;
        int word = thread.lane() % ROW_WORDS;
        for (int tile = 0; tile < thread.b; tile++) {
            int first = tile * TILE_ROWS;
            thread.fragments()[RESULT + tile] = transposed
                    ? element(lanes[first + 2 * word], row) | element(lanes[first + 2 * word + 1], row) << Short.SIZE
                    : Memory.load32(rowOf(lanes[first + row]) + (long) word * Integer.BYTES);
        }
    }

    private static int element(GpuThread owner, int column) {
        return Memory.load16(rowOf(owner) + (long) column * Short.BYTES) & 0xffff;
    }

    /** {@code c} says whether the address is an offset into shared memory. */
    private static long rowOf(GpuThread owner) {
        return owner.c != 0
                ? Memory.shared(owner.a, owner, ROW_BYTES, owner.site)
                : Memory.generic(owner.a, owner, ROW_BYTES, owner.site);
    }

    /** Adds A times B to the thread's four results. B is held by columns, and {@code b} is its number of tiles. */
    static void multiply(GpuThread thread, GpuThread[] lanes) {
        int[] own = thread.fragments();
        int firstOfRow = thread.lane() & -ROW_WORDS;
        for (int result = 0; result < 4; result++) {
            int firstOfColumn = (2 * (thread.lane() % ROW_WORDS) + result % 2) * ROW_WORDS;
            double sum = Float.intBitsToFloat(own[RESULT + result]);
            for (int word = 0; word < ROW_WORDS; word++) {
                int[] row = lanes[firstOfRow + word].fragments();
                int[] column = lanes[firstOfColumn + word].fragments();
                for (int tile = 0; tile < thread.b; tile++) {
                    sum += dot(thread.operation, row[A + 2 * tile + result / 2], column[B + tile]);
                }
            }
            own[RESULT + result] = Float.floatToRawIntBits((float) sum);
        }
    }

    private static double dot(WarpOperation format, int x, int y) {
        return switch (format) {
            case MULTIPLY_F16 -> half(x) * half(y) + half(x >> Short.SIZE) * half(y >> Short.SIZE);
            case MULTIPLY_BF16 ->
                single(x << Short.SIZE) * single(y << Short.SIZE) + single(x & 0xffff0000) * single(y & 0xffff0000);
            default -> single(x & TF32_BITS) * single(y & TF32_BITS);
        };
    }

    private static double half(int bits) {
        return Float.float16ToFloat((short) bits);
    }

    private static double single(int bits) {
        return Float.intBitsToFloat(bits);
    }
}
