package org.mocknccl.reduce;

import java.lang.foreign.MemorySegment;

/**
 * ncclBfloat16, the upper half of a float. C2 vectorises neither a change of width nor floatToRawIntBits, so elements
 * are handled as pairs in an int, and bulk copies turn ints into floats. The values hold the even elements, then the odd
 * ones. An odd count leaves a stale element in the last pair, which is computed with but never stored.
 */
final class Bfloat16Tile extends FloatTile {
    private static final int UPPER_HALF = 0xffff0000;

    private final int[] pairs = new int[BYTES / Integer.BYTES];
    private final int[] evens = new int[pairs.length];
    private final MemorySegment storage = MemorySegment.ofArray(pairs);
    private final MemorySegment evensBytes = MemorySegment.ofArray(evens);
    private final MemorySegment valuesBytes = MemorySegment.ofArray(values);

    Bfloat16Tile() {
        super(Short.BYTES);
    }

    @Override
    MemorySegment storage() {
        return storage;
    }

    @Override
    int count() {
        return 2 * pairCount();
    }

    @Override
    float decode(long elementBits) {
        return Float.intBitsToFloat((int) elementBits << 16);
    }

    @Override
    void widen() {
        int pairCount = pairCount();
        for (int i = 0; i < pairCount; i++) {
            int pair = pairs[i];
            evens[i] = pair << 16;
            pairs[i] = pair & UPPER_HALF;
        }
        long halfBytes = (long) pairCount * Float.BYTES;
        MemorySegment.copy(evensBytes, 0, valuesBytes, 0, halfBytes);
        MemorySegment.copy(storage, 0, valuesBytes, halfBytes, halfBytes);
    }

    @Override
    void narrow() {
        int pairCount = pairCount();
        long halfBytes = (long) pairCount * Float.BYTES;
        MemorySegment.copy(valuesBytes, 0, evensBytes, 0, halfBytes);
        MemorySegment.copy(valuesBytes, halfBytes, storage, 0, halfBytes);
        for (int i = 0; i < pairCount; i++) {
            pairs[i] = (roundIntoUpperHalf(pairs[i]) & UPPER_HALF) | (roundIntoUpperHalf(evens[i]) >>> 16);
        }
    }

    /** Rounds to nearest, ties to even. A NaN computed from bfloat16s has an empty lower half, and so stays one. */
    static int roundIntoUpperHalf(int floatBits) {
        return floatBits + 0x7fff + ((floatBits >>> 16) & 1);
    }

    private int pairCount() {
        return Math.ceilDiv(loadedBytes(), Integer.BYTES);
    }
}
