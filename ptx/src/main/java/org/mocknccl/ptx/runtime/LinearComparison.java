package org.mocknccl.ptx.runtime;

import org.mocknccl.ptx.runtime.Columns.Location;

/**
 * A {@code setp} of integers. Linear operands that are in the same order in the first thread and the last are so in all.
 *
 * @param orders has bit 0, 1 or 2 set if the predicate holds when a is less than, equal to or greater than b
 * @param eachThread does the same for any operands
 */
public record LinearComparison(Location result, LinearOperand a, LinearOperand b, int orders, Step eachThread)
        implements Step {
    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        if (columns.isLinear(a.register())
                && columns.isLinear(b.register())
                && a.isMonotonic(columns)
                && b.isMonotonic(columns)
                && orderIn(columns, active.first) == orderIn(columns, active.end - 1)) {
            columns.setLinear(result, (orders >> (orderIn(columns, active.first) + 1)) & 1, 0);
        } else {
            eachThread.run(thread, columns, active);
        }
    }

    private int orderIn(Columns columns, int thread) {
        return a.compare(a.in(columns, thread), b.in(columns, thread));
    }
}
