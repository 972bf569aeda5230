package org.mocknccl.ptx.runtime;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.Execution;
import org.mocknccl.ptx.contract.MemoryMap;
import org.mocknccl.ptx.contract.Outcome;
import org.mocknccl.ptx.contract.Range;
import org.mocknccl.ptx.contract.Touch;

/**
 * Runs the launches of one kernel. If the kernel has a {@link Program#outputWord}, a launch that differs from the one before
 * only in that pointer must write the same bytes, and copies them if they are still there. Safe for any thread.
 */
public final class Repeats {
    /** Anything cheaper is computed about as fast as it is copied and checked. */
    private static final int FEWEST_INSTRUCTIONS_PER_BYTE = 4;

    /** No access needs more. */
    private static final int ALIGNMENT_BYTES = 32;

    /** @param offsetBytes from the kernel's pointer to the output */
    @SuppressWarnings("ArrayRecordComponent")
    private record Result(long[] inputs, long offsetBytes, Output output, Execution executed) {}

    private volatile long @Nullable [] lastInputs;
    private volatile @Nullable Result last;

    /** Until the kernel has been repeated once, no checksums are taken. */
    private volatile boolean isRepeated;

    public Outcome run(Grid grid, Executor helpers) {
        int word = grid.program.outputWord();
        if (word == Program.NO_OUTPUT || grid.cutoff != null) {
            return grid.run(helpers);
        }
        long pointer = grid.parameters[word];
        long[] inputs = inputsOf(grid, word);
        if (Arrays.equals(inputs, lastInputs)) {
            isRepeated = true;
        }
        lastInputs = inputs;
        Result earlier = last;
        if (earlier != null && Arrays.equals(inputs, earlier.inputs)) {
            var target = new Range(pointer + earlier.offsetBytes, earlier.output.range.sizeBytes());
            MemoryMap memory = grid.environment.memory();
            if (holds(memory.rangeAt(target.address()), target)
                    && holds(memory.deviceRangeAt(earlier.output.range.address()), earlier.output.range)
                    && earlier.output.copyTo(target.address(), helpers, grid.progress)) {
                List<Touch> touches = List.of(new Touch(true, new Range(target.address(), 1)), new Touch(true, target));
                return new Outcome(earlier.executed, touches, Outcome.Extent.WHOLE);
            }
        }
        Outcome outcome = grid.run(helpers);
        Execution executed = outcome.executed();
        Range written = grid.stored.filled(executed.globalWrittenBytes());
        if (isRepeated
                && written != null
                && executed.otherInstructions() / written.sizeBytes() >= FEWEST_INSTRUCTIONS_PER_BYTE) {
            last = new Result(
                    inputs, written.address() - pointer, new Output(written, helpers, grid.progress), executed);
        }
        return outcome;
    }

    private static long[] inputsOf(Grid grid, int word) {
        Dim3 blocks = grid.launch.grid();
        Dim3 threads = grid.launch.block();
        long[] shape = {
            blocks.x(), blocks.y(), blocks.z(), threads.x(), threads.y(), threads.z(), grid.launch.dynamicSharedBytes()
        };
        long[] inputs = Arrays.copyOf(grid.parameters, grid.parameters.length + shape.length);
        System.arraycopy(shape, 0, inputs, grid.parameters.length, shape.length);
        inputs[word] &= ALIGNMENT_BYTES - 1;
        return inputs;
    }

    private static boolean holds(@Nullable Range allocation, Range range) {
        return allocation != null && allocation.holds(range.address(), range.sizeBytes());
    }
}
