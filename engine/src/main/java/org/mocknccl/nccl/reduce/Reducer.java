package org.mocknccl.nccl.reduce;

import org.mocknccl.os.AddressSpace;

/**
 * One rank's arithmetic in one reduction, with NCCL's rounding and wrapping. A result is {@link #first} of one rank's
 * input, {@link #next} of each other's, then {@link #finish}. Every NaN that is computed has all bits but the sign set,
 * so results do not depend on how the JIT ordered the operands.
 *
 * <p>Addresses may have any alignment, and sizes are whole elements. An output may be the same range as an input, but
 * must not overlap one otherwise.
 */
public final class Reducer {
    private final DataType type;
    private final RedOp op;
    private final int ranks;
    private final boolean scales;
    private final long scalarBits;
    private final int weight;

    /** {@code scalarBits} is this rank's PreMulSum factor, as the bits of one element; other ops ignore it. */
    public Reducer(DataType type, RedOp op, int ranks, long scalarBits) {
        this(type, op, ranks, scalarBits, 1);
    }

    /** {@code weight} is how many ranks have this rank's input: itself, and the phantoms that it stands for. */
    public Reducer(DataType type, RedOp op, int ranks, long scalarBits, int weight) {
        if (ranks < 1) {
            throw new IllegalArgumentException("a reduction needs at least one rank, not " + ranks);
        }
        boolean floatAverage = op == RedOp.AVG && !type.isInteger();
        this.type = type;
        this.op = op;
        this.ranks = ranks;
        this.weight = weight;
        this.scales = floatAverage || op == RedOp.PRE_MUL_SUM;
        this.scalarBits = floatAverage ? reciprocalBits(type, ranks) : scalarBits;
    }

    /** If not, {@link #first} is a plain copy. */
    public boolean scalesInputs() {
        return scales || weight > 1;
    }

    boolean isPlainFloatSum() {
        return type == DataType.FLOAT32 && op == RedOp.SUM && weight == 1;
    }

    /** Makes a rank's input the first partial result. */
    public void first(long out, long own, long bytes) {
        requireWholeElements(bytes);
        if (scalesInputs()) {
            prepare(Workspace.of(type), out, own, bytes);
        } else {
            AddressSpace.copy(own, out, bytes);
        }
    }

    /** Folds a rank's input into a partial result. */
    public void next(long out, long partial, long own, long bytes) {
        requireWholeElements(bytes);
        long done = op == RedOp.SUM && weight == 1 ? DirectSum.add(type, out, partial, own, bytes) : 0;
        if (done < bytes) {
            combine(Workspace.of(type), out + done, partial + done, own + done, bytes - done);
        }
    }

    /** Turns the partial result of all ranks into the result. Only an integer average has anything left to do. */
    public void finish(long inOut, long bytes) {
        requireWholeElements(bytes);
        if (op == RedOp.AVG && ranks > 1 && Workspace.of(type).result() instanceof IntegerTile<?> tile) {
            for (long done = 0; done < bytes; done += Tile.BYTES) {
                tile.load(inOut + done, tileBytes(bytes - done));
                tile.divide(ranks);
                tile.store(inOut + done);
            }
        }
    }

    private <T extends Tile<T>> void prepare(Workspace<T> workspace, long out, long own, long bytes) {
        for (long done = 0; done < bytes; done += Tile.BYTES) {
            loadInput(workspace, own + done, tileBytes(bytes - done));
            workspace.result().store(out + done);
        }
        canonicaliseNans(workspace.result(), out, bytes);
    }

    private <T extends Tile<T>> void combine(Workspace<T> workspace, long out, long partial, long own, long bytes) {
        T result = workspace.result();
        T operand = workspace.operand();
        for (long done = 0; done < bytes; done += Tile.BYTES) {
            int tileBytes = tileBytes(bytes - done);
            loadInput(workspace, own + done, tileBytes);
            operand.load(partial + done, tileBytes);
            fold(result, operand);
            result.store(out + done);
        }
        canonicaliseNans(result, out, bytes);
    }

    /** Leaves what this rank contributes in the result. Its weight is reached by doubling, a bit at a time. */
    private <T extends Tile<T>> void loadInput(Workspace<T> workspace, long own, int bytes) {
        T result = workspace.result();
        loadScaled(result, own, bytes);
        if (weight > 1) {
            loadScaled(workspace.operand(), own, bytes);
            for (int bit = Integer.highestOneBit(weight) >> 1; bit > 0; bit >>= 1) {
                fold(result, result);
                if ((weight & bit) != 0) {
                    fold(result, workspace.operand());
                }
            }
        }
    }

    private void loadScaled(Tile<?> tile, long address, int bytes) {
        tile.load(address, bytes);
        if (scales) {
            tile.scale(scalarBits);
        }
    }

    private <T extends Tile<T>> void fold(T result, T operand) {
        switch (op) {
            case SUM, AVG, PRE_MUL_SUM -> result.add(operand);
            case PROD -> result.multiply(operand);
            case MAX -> result.max(operand);
            case MIN -> result.min(operand);
        }
    }

    private void canonicaliseNans(Tile<?> tile, long out, long bytes) {
        if (tile.takeNanSuspicion()) {
            Nans.canonicalise(type, out, bytes);
        }
    }

    private void requireWholeElements(long bytes) {
        if (bytes < 0 || bytes % type.sizeBytes() != 0) {
            throw new IllegalArgumentException(bytes + " bytes are not a whole number of " + type.ncclName());
        }
    }

    private static int tileBytes(long remainingBytes) {
        return (int) Math.min(Tile.BYTES, remainingBytes);
    }

    /** NCCL averages floats by scaling each input by 1/n, which it rounds to float and then to the element type. */
    private static long reciprocalBits(DataType type, int ranks) {
        float reciprocal = (float) (1.0 / ranks);
        return switch (type) {
            case FLOAT64 -> Double.doubleToRawLongBits(1.0 / ranks);
            case FLOAT32 -> Float.floatToRawIntBits(reciprocal);
            case FLOAT16 -> Float.floatToFloat16(reciprocal);
            case BFLOAT16 -> Bfloat16Tile.roundIntoUpperHalf(Float.floatToRawIntBits(reciprocal)) >>> 16;
            case FLOAT8_E4M3 -> Fp8Format.E4M3.encode(reciprocal);
            case FLOAT8_E5M2 -> Fp8Format.E5M2.encode(reciprocal);
            default -> throw new IllegalArgumentException(type.ncclName() + " has no reciprocals");
        };
    }
}
