package org.mocknccl.ptx.runtime;

import org.mocknccl.ptx.runtime.Columns.Location;

/**
 * Runs a compiled loop over threads, which knows only the elements of columns.
 *
 * @param inputs the columns that it reads
 * @param outputs the columns that it writes
 * @param pure whether threads with the same inputs get the same outputs, and nothing else happens
 */
@SuppressWarnings("ArrayRecordComponent")
public record CompiledLoop(Step loop, Location[] inputs, Location[] outputs, boolean pure) implements Step {
    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        boolean sameInAll = pure;
        for (Location input : inputs) {
            sameInAll &= columns.isSameInAll(input);
            columns.fill(input);
        }
        int end = active.end;
        active.end = sameInAll ? active.first + 1 : end;
        loop.run(thread, columns, active);
        active.end = end;
        for (Location output : outputs) {
            columns.written(output);
            if (sameInAll) {
                columns.setLinear(output, columns.get(output, active.first), 0);
            }
        }
    }
}
