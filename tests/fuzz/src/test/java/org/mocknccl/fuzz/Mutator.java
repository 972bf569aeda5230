package org.mocknccl.fuzz;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Damages seeds in a few places each, the same way in every run. */
final class Mutator {
    private static final int MAX_EDITS = 3;
    private static final int MAX_SPLICE_BYTES = 32;
    private static final byte[] EXTREMES = {0, 1, Byte.MAX_VALUE, Byte.MIN_VALUE, -1, '0', '9', '-', '\n'};

    private final List<byte[]> seeds;
    private final Random random = new Random(1);

    Mutator(List<byte[]> seeds) {
        this.seeds = seeds;
    }

    byte[] next() {
        byte[] bytes = anySeed();
        for (int edits = 1 + random.nextInt(MAX_EDITS); edits > 0; edits--) {
            bytes = edit(bytes, random.nextInt(bytes.length + 1));
        }
        return bytes;
    }

    private byte[] edit(byte[] bytes, int at) {
        return switch (random.nextInt(6)) {
            case 0 -> replace(bytes, at, 1, (byte) random.nextInt());
            case 1, 2 -> replace(bytes, at, 1, EXTREMES[random.nextInt(EXTREMES.length)]);
            case 3 -> replace(bytes, at, 1 + random.nextInt(MAX_SPLICE_BYTES));
            case 4 -> replace(bytes, at, 0, anyPiece());
            default -> random.nextBoolean() ? Arrays.copyOf(bytes, at) : replace(bytes, at, 4, anyPiece());
        };
    }

    private byte[] anySeed() {
        return seeds.get(random.nextInt(seeds.size()));
    }

    private byte[] anyPiece() {
        byte[] seed = anySeed();
        int start = random.nextInt(seed.length);
        return Arrays.copyOfRange(seed, start, Math.min(seed.length, start + 1 + random.nextInt(MAX_SPLICE_BYTES)));
    }

    private static byte[] replace(byte[] bytes, int at, int count, byte... with) {
        int end = Math.min(bytes.length, at + count);
        return ByteBuffer.allocate(at + with.length + bytes.length - end)
                .put(bytes, 0, at)
                .put(with)
                .put(bytes, end, bytes.length - end)
                .array();
    }
}
