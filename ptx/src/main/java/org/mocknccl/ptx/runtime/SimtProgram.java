package org.mocknccl.ptx.runtime;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.runtime.Columns.Location;

/**
 * A kernel in the form that {@link Simt} runs: each instruction for all threads of a block before the next.
 *
 * @param uniformSteps compute the registers that are the same in all threads, once for each block
 * @param basicBlocks in the order of the text. The index after the last stands for the threads' end
 * @param uniforms their first values, of which only those of constants matter
 * @param columns every column that is used
 * @param tids the columns that hold {@code %tid} when a block starts
 */
public record SimtProgram(
        List<Step> uniformSteps,
        List<BasicBlock> basicBlocks,
        List<Long> uniforms,
        List<Location> columns,
        List<Tid> tids) {
    public static final int NO_COUNTER = -1;

    /**
     * Instructions that all threads which start them run to the end.
     *
     * @param costAlone and {@code costTogether} are as in {@link SimtCosts}
     * @param counts what each thread that runs it adds to the program's counters
     * @param read the indexes of the columns that a thread still needs when it starts here
     * @param written the indexes of the columns that its steps write
     * @param resumption is there if it is the head of a loop
     */
    public record BasicBlock(
            List<Step> steps,
            int costAlone,
            int costTogether,
            List<Count> counts,
            Branch branch,
            BitSet read,
            BitSet written,
            @Nullable Resumption resumption) {}

    public record Tid(int axis, Location column) {}

    public record Count(int counter, int passes) {}

    /**
     * Threads that do not take it go on with the next basic block.
     *
     * @param predicate null if all take it
     * @param counter is passed by each thread that takes it, or is {@link #NO_COUNTER}
     */
    public record Branch(@Nullable Location predicate, boolean negated, int target, int counter) {}

    /**
     * How a thread goes on by itself, in the kernel's {@link Routine}.
     *
     * @param counter counts the pass again that brought the thread here, or is {@link #NO_COUNTER}
     * @param registers by their index in {@link GpuThread#registers}
     */
    public record Resumption(int entry, int counter, Map<Integer, Location> registers) {}
}
