package org.mocknccl.nccl.reduce;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.mocknccl.os.AddressSpace;

/**
 * The sums that training spends its time in, of f32 and of bf16. They read and write the buffers where they lie, and so
 * save the three copies of a {@link Tile}.
 *
 * <p>Each loop is shaped so that C2 vectorises it. None both reads and writes native memory, which might overlap. None
 * calls intBitsToFloat or its inverse, as a segment's float accessors do: native floats come through a FloatBuffer, and
 * the scratch floats are also seen as ints. Each has a constant length, and indexes that are {@link #bounded}.
 */
final class DirectSum {
    private static final int FEW_BYTES = 64;
    private static final int BLOCK_BYTES = 4096;
    private static final int BLOCK_WORDS = BLOCK_BYTES / Integer.BYTES;

    /** The most that one set of NIO buffers covers. */
    private static final int SPAN_BYTES = 256 * BLOCK_BYTES;

    private static final int UPPER_HALF = 0xffff0000;
    private static final ThreadLocal<DirectSum> OF_THREAD = ThreadLocal.withInitial(DirectSum::new);

    /** One block of f32 sums; or, of a block of bf16 pairs, the even and the odd elements of each input. */
    private final float[] scratch = new float[4 * BLOCK_WORDS];

    private final MemorySegment scratchBits = MemorySegment.ofArray(scratch);

    private DirectSum() {}

    /** Adds as many leading bytes as it is quicker at than a tile, and returns that number. */
    static long add(DataType type, long out, long left, long right, long bytes) {
        if (type == DataType.FLOAT32 && bytes <= FEW_BYTES) {
            addFewFloats(out, left, right, bytes);
            return bytes;
        }
        long wholeBytes = type == DataType.FLOAT32 || type == DataType.BFLOAT16 ? bytes & -BLOCK_BYTES : 0;
        for (long done = 0; done < wholeBytes; done += SPAN_BYTES) {
            int spanBytes = (int) Math.min(SPAN_BYTES, wholeBytes - done);
            IntBuffer sums = view(out + done, spanBytes).asIntBuffer();
            ByteBuffer a = view(left + done, spanBytes);
            ByteBuffer b = view(right + done, spanBytes);
            boolean anyNan = type == DataType.FLOAT32
                    ? OF_THREAD.get().addFloats(sums, a.asFloatBuffer(), b.asFloatBuffer())
                    : OF_THREAD.get().addPairs(sums, a.asIntBuffer(), b.asIntBuffer());
            if (anyNan) {
                Nans.canonicalise(type, out + done, spanBytes);
            }
        }
        return wholeBytes;
    }

    /**
     * Fills the output, which is whole blocks, with the sums of two or more inputs from this word on, in their order. Tells
     * whether it stored a NaN.
     */
    static boolean addAll(IntBuffer out, FloatBuffer[] inputs, int firstWord) {
        DirectSum own = OF_THREAD.get();
        boolean anyNan = false;
        for (int done = 0; done < out.limit(); done += BLOCK_WORDS) {
            int word = firstWord + done;
            own.sumFloats(inputs[0], inputs[1], word);
            for (int next = 2; next + 1 < inputs.length; next += 2) {
                own.addToSums(inputs[next], inputs[next + 1], word);
            }
            if (inputs.length % 2 == 1) {
                own.addToSums(inputs[inputs.length - 1], word);
            }
            anyNan |= own.storeFloats(out, done);
        }
        return anyNan;
    }

    private static void addFewFloats(long out, long left, long right, long bytes) {
        for (long at = 0; at < bytes; at += Float.BYTES) {
            float sum = Float.intBitsToFloat(AddressSpace.getInt(left + at))
                    + Float.intBitsToFloat(AddressSpace.getInt(right + at));
            AddressSpace.putInt(out + at, Float.isNaN(sum) ? Integer.MAX_VALUE : Float.floatToRawIntBits(sum));
        }
    }

    private boolean addFloats(IntBuffer out, FloatBuffer a, FloatBuffer b) {
        boolean anyNan = false;
        for (int word = 0; word < out.limit(); word += BLOCK_WORDS) {
            sumFloats(a, b, word);
            anyNan |= storeFloats(out, word);
        }
        return anyNan;
    }

    private boolean addPairs(IntBuffer out, IntBuffer a, IntBuffer b) {
        boolean anyNan = false;
        for (int word = 0; word < out.limit(); word += BLOCK_WORDS) {
            widenPairs(a, b, word);
            sumWidened();
            anyNan |= storePairs(out, word);
        }
        return anyNan;
    }

    private void sumFloats(FloatBuffer a, FloatBuffer b, int word) {
        int first = bounded(word);
        for (int i = 0; i < BLOCK_WORDS; i++) {
            scratch[i] = a.get(first + i) + b.get(first + i);
        }
    }

    /** Two inputs at a time: with four, C2 would keep one buffer's liveness check in the loop, and not vectorise it. */
    private void addToSums(FloatBuffer a, FloatBuffer b, int word) {
        int first = bounded(word);
        for (int i = 0; i < BLOCK_WORDS; i++) {
            scratch[i] = scratch[i] + a.get(first + i) + b.get(first + i);
        }
    }

    private void addToSums(FloatBuffer a, int word) {
        int first = bounded(word);
        for (int i = 0; i < BLOCK_WORDS; i++) {
            scratch[i] += a.get(first + i);
        }
    }

    /** Tells whether it stored a NaN. */
    private boolean storeFloats(IntBuffer out, int word) {
        int first = bounded(word);
        MemorySegment bits = scratchBits;
        int largest = 0;
        for (int i = 0; i < BLOCK_WORDS; i++) {
            int sum = bits.get(JAVA_INT_UNALIGNED, 4L * i);
            out.put(first + i, sum);
            largest = Math.max(largest, sum & Integer.MAX_VALUE);
        }
        return Float.isNaN(Float.intBitsToFloat(largest));
    }

    private void widenPairs(IntBuffer a, IntBuffer b, int word) {
        int first = bounded(word);
        MemorySegment bits = scratchBits;
        for (int i = 0; i < BLOCK_WORDS; i++) {
            int left = a.get(first + i);
            int right = b.get(first + i);
            bits.set(JAVA_INT_UNALIGNED, 4L * i, left << 16);
            bits.set(JAVA_INT_UNALIGNED, 4L * i + BLOCK_BYTES, left & UPPER_HALF);
            bits.set(JAVA_INT_UNALIGNED, 4L * i + 2 * BLOCK_BYTES, right << 16);
            bits.set(JAVA_INT_UNALIGNED, 4L * i + 3 * BLOCK_BYTES, right & UPPER_HALF);
        }
    }

    private void sumWidened() {
        for (int i = 0; i < 2 * BLOCK_WORDS; i++) {
            scratch[i] += scratch[i + 2 * BLOCK_WORDS];
        }
    }

    /** Tells whether it stored a NaN. */
    private boolean storePairs(IntBuffer out, int word) {
        int first = bounded(word);
        MemorySegment bits = scratchBits;
        int carries = 0;
        for (int i = 0; i < BLOCK_WORDS; i++) {
            int pair = Bfloat16Tile.roundIntoPair(
                    bits.get(JAVA_INT_UNALIGNED, 4L * i), bits.get(JAVA_INT_UNALIGNED, 4L * i + BLOCK_BYTES));
            out.put(first + i, pair);
            // A magnitude above infinity's, 0x7f80, carries into the place of its sign.
            carries |= (pair & 0x7fff7fff) + 0x007f007f;
        }
        return (carries & 0x80008000) != 0;
    }

    /** Changes nothing, but shows C2 that adding to the index cannot overflow. */
    private static int bounded(int word) {
        return word & (SPAN_BYTES / Integer.BYTES - 1);
    }

    static ByteBuffer view(long address, int bytes) {
        return AddressSpace.ALL.asSlice(address, bytes).asByteBuffer().order(ByteOrder.nativeOrder());
    }
}
