package org.mocknccl.ptx.runtime;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The registers of all threads of a block. A column holds one register, with an element for each thread. A register that
 * is always the same in all threads is a uniform instead. Compiled code reads the public fields.
 *
 * <p>A column is <em>linear</em> while thread i holds base + stride × i, as indexes and addresses mostly do. Its elements
 * are then written only if something asks for them to be {@linkplain #fill filled}.
 */
public final class Columns {
    /** Where a register is held: an index into the uniforms, or else into the columns of its width. */
    public record Location(int index, boolean uniform, boolean wide) {}

    /** Of the threads of the largest block. The JIT vectorises no loop that widens its own counter. */
    private static final long[] INDEXES = LongStream.range(0, 1024).toArray();

    public final int[][] ints;
    public final long[][] longs;
    public final long[] uniforms;

    final int threads;

    /** Room for a narrow value of each thread, on its way from or to memory. */
    final byte[] bytes;

    final short[] shorts;

    private final List<Location> all;
    private final boolean[] linear;
    private final boolean[] unfilled;
    private final long[] bases;
    private final long[] strides;
    private final int[][] spareInts;
    private final long[] spareLongs;
    private final int[][] keptInts;
    private final long[][] keptLongs;

    Columns(SimtProgram program, int threads) {
        this.threads = threads;
        all = program.columns();
        uniforms = new long[program.uniforms().size()];
        for (int i = 0; i < uniforms.length; i++) {
            uniforms[i] = program.uniforms().get(i);
        }
        ints = new int[all.size()][];
        longs = new long[all.size()][];
        linear = new boolean[all.size()];
        unfilled = new boolean[all.size()];
        bases = new long[all.size()];
        strides = new long[all.size()];
        keptInts = new int[all.size()][];
        keptLongs = new long[all.size()][];
        spareInts = new int[2][threads];
        spareLongs = new long[threads];
        bytes = new byte[threads];
        shorts = new short[threads];
        for (Location column : all) {
            if (column.wide) {
                longs[column.index] = new long[threads];
            } else {
                ints[column.index] = new int[threads];
            }
        }
    }

    boolean isLinear(Location register) {
        return register.uniform || linear[register.index];
    }

    boolean isSameInAll(Location register) {
        return isLinear(register) && stride(register) == 0;
    }

    /** Of a linear register. The bits above its width mean nothing, here and in its stride. */
    long base(Location register) {
        return register.uniform ? uniforms[register.index] : bases[register.index];
    }

    long stride(Location register) {
        return register.uniform ? 0 : strides[register.index];
    }

    long get(Location register, int thread) {
        if (isLinear(register)) {
            return base(register) + stride(register) * thread;
        }
        return register.wide ? longs[register.index][thread] : ints[register.index][thread];
    }

    void setLinear(Location column, long base, long stride) {
        linear[column.index] = true;
        unfilled[column.index] = true;
        bases[column.index] = base;
        strides[column.index] = stride;
    }

    /** Says that the elements of a column have been written, and are now all that is known of it. */
    void written(Location column) {
        linear[column.index] = false;
        unfilled[column.index] = false;
    }

    /** Makes sure that the elements of a column hold its values. */
    void fill(Location column) {
        if (unfilled[column.index]) {
            unfilled[column.index] = false;
            if (column.wide) {
                fill(longs[column.index], base(column), stride(column));
            } else {
                fill(ints[column.index], (int) base(column), (int) stride(column));
            }
        }
    }

    /** The lower 32 bits of a register in each thread. They may be in one of two spare columns, for a while. */
    int[] intsOf(Location register, int spare) {
        if (!register.uniform && !register.wide) {
            fill(register);
            return ints[register.index];
        }
        if (isLinear(register)) {
            fill(spareInts[spare], (int) base(register), (int) stride(register));
        } else {
            narrow(longs[register.index], spareInts[spare]);
        }
        return spareInts[spare];
    }

    /** The same for a register of 64 bits, with one spare column. */
    long[] longsOf(Location register) {
        if (register.uniform) {
            Arrays.fill(spareLongs, base(register));
            return spareLongs;
        }
        fill(register);
        return longs[register.index];
    }

    /** Copies the columns with these indexes, for {@link #restoreInactive}. */
    void keep(BitSet kept) {
        for (int i = kept.nextSetBit(0); i >= 0; i = kept.nextSetBit(i + 1)) {
            fill(all.get(i));
            if (all.get(i).wide) {
                keptLongs[i] = keptLongs[i] == null ? new long[threads] : keptLongs[i];
                System.arraycopy(longs[i], 0, keptLongs[i], 0, threads);
            } else {
                keptInts[i] = keptInts[i] == null ? new int[threads] : keptInts[i];
                System.arraycopy(ints[i], 0, keptInts[i], 0, threads);
            }
        }
    }

    /** Steps compute for inactive threads too, since that is faster than to ask. This takes that back. */
    void restoreInactive(BitSet kept, ActiveThreads active) {
        for (int i = kept.nextSetBit(0); i >= 0; i = kept.nextSetBit(i + 1)) {
            fill(all.get(i));
            written(all.get(i));
            if (all.get(i).wide) {
                restore(longs[i], keptLongs[i], active.mask);
            } else {
                restore(ints[i], keptInts[i], active.mask);
            }
        }
    }

    private static void fill(int[] column, int base, int stride) {
        if (stride == 0) {
            Arrays.fill(column, base);
            return;
        }
        for (int i = 0; i < column.length; i++) {
            column[i] = base + stride * i;
        }
    }

    private static void fill(long[] column, long base, long stride) {
        if (stride == 1) {
            for (int i = 0; i < column.length; i++) {
                column[i] = base + INDEXES[i];
            }
            return;
        }
        for (int i = 0; i < column.length; i++) {
            column[i] = base + stride * INDEXES[i];
        }
    }

    private static void narrow(long[] from, int[] to) {
        for (int i = 0; i < from.length; i++) {
            to[i] = (int) from[i];
        }
    }

    private static void restore(int[] column, int[] kept, int[] mask) {
        for (int i = 0; i < mask.length; i++) {
            column[i] = ((column[i] ^ kept[i]) & mask[i]) ^ kept[i];
        }
    }

    private static void restore(long[] column, long[] kept, int[] mask) {
        for (int i = 0; i < mask.length; i++) {
            column[i] = ((column[i] ^ kept[i]) & mask[i]) ^ kept[i];
        }
    }
}
