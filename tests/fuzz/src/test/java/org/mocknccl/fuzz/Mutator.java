package org.mocknccl.fuzz;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Damages seeds in a few places each, the same way in every run. */
final class Mutator {
    private static final int MAX_EDITS = 3;
    private static final int MAX_SPLICE_BYTES = 32;
    private static final byte[] EXTREMES = {0, 1, Byte.MAX_VALUE, Byte.MIN_VALUE, -1, '0', '9', '-', '\n'};
    private static final List<String> NUMBERS =
            List.of("0", "-1", "65536", "2147483647", "9007199254740993", "9223372036854775807", "1e-300", "1e400");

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
        return switch (random.nextInt(12)) {
            case 0 -> replace(bytes, at, 1, (byte) random.nextInt());
            case 1, 2 -> replace(bytes, at, 1, EXTREMES[random.nextInt(EXTREMES.length)]);
            case 3 -> replace(bytes, at, 1 + random.nextInt(MAX_SPLICE_BYTES));
            case 4 -> replace(bytes, at, 0, anyPiece());
            case 5 -> random.nextBoolean() ? Arrays.copyOf(bytes, at) : replace(bytes, at, 4, anyPiece());
            default -> {
                int start = startOfWord(bytes, at);
                yield replace(bytes, start, endOfWord(bytes, at) - start, anyWord());
            }
        };
    }

    /** Swapping whole words gets past a lexer, to the code that gives them meaning. */
    private byte[] anyWord() {
        if (random.nextInt(4) == 0) {
            return NUMBERS.get(random.nextInt(NUMBERS.size())).getBytes(StandardCharsets.US_ASCII);
        }
        byte[] seed = anySeed();
        int at = random.nextInt(seed.length);
        return Arrays.copyOfRange(seed, startOfWord(seed, at), endOfWord(seed, at));
    }

    private static int startOfWord(byte[] bytes, int at) {
        int start = at;
        while (start > 0 && isWordPart(bytes[start - 1])) {
            start--;
        }
        return start;
    }

    private static int endOfWord(byte[] bytes, int at) {
        int end = at;
        while (end < bytes.length && isWordPart(bytes[end])) {
            end++;
        }
        return end;
    }

    private static boolean isWordPart(byte c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '%';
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
