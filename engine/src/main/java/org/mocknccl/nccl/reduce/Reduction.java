package org.mocknccl.nccl.reduce;

import java.nio.FloatBuffer;
import java.nio.IntBuffer;

/** The whole of a reduction whose inputs are all in reach. It gives the bits that each rank's {@link Reducer} gives in turn. */
public final class Reduction {
    /** It stays in the first-level cache while it is copied to each output. */
    public static final int BLOCK_BYTES = 16 << 10;

    /** Takes each block of results from the scratch memory. */
    public interface Sink {
        void take(long offset, long bytes);
    }

    private final Reducer[] reducers;
    private final long[] inputs;

    /** Takes over both arrays, which have an entry for each of two or more ranks, in rank order. */
    public Reduction(Reducer[] reducers, long[] inputs) {
        this.reducers = reducers;
        this.inputs = inputs;
    }

    /**
     * Reduces up to 1 MiB from this offset in each input, a block at a time. Any thread may call it.
     *
     * @param scratch {@link #BLOCK_BYTES} of the calling thread's own
     */
    public void reduce(long offset, int bytes, long scratch, Sink sink) {
        int done = reducers[0].isPlainFloatSum() && bytes >= BLOCK_BYTES ? sumFloats(offset, bytes, scratch, sink) : 0;
        for (; done < bytes; done += BLOCK_BYTES) {
            int count = Math.min(BLOCK_BYTES, bytes - done);
            reduceInTurn(offset + done, count, scratch);
            sink.take(offset + done, count);
        }
    }

    /** Tells how many bytes it has done, which are whole blocks. */
    private int sumFloats(long offset, int bytes, long scratch, Sink sink) {
        var views = new FloatBuffer[inputs.length];
        for (int rank = 0; rank < inputs.length; rank++) {
            views[rank] = DirectSum.view(inputs[rank] + offset, bytes).asFloatBuffer();
        }
        IntBuffer sums = DirectSum.view(scratch, BLOCK_BYTES).asIntBuffer();
        int done = 0;
        for (; bytes - done >= BLOCK_BYTES; done += BLOCK_BYTES) {
            if (DirectSum.addAll(sums, views, done / Float.BYTES)) {
                Nans.canonicalise(DataType.FLOAT32, scratch, BLOCK_BYTES);
            }
            sink.take(offset + done, BLOCK_BYTES);
        }
        return done;
    }

    private void reduceInTurn(long offset, long bytes, long out) {
        long partial = inputs[0] + offset;
        if (reducers[0].scalesInputs()) {
            reducers[0].first(out, partial, bytes);
            partial = out;
        }
        for (int rank = 1; rank < inputs.length; rank++) {
            reducers[rank].next(out, partial, inputs[rank] + offset, bytes);
            partial = out;
        }
        reducers[inputs.length - 1].finish(out, bytes);
    }
}
