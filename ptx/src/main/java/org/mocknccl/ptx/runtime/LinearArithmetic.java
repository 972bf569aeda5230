package org.mocknccl.ptx.runtime;

import org.mocknccl.ptx.runtime.Columns.Location;

/**
 * An integer instruction that can be written as a × b + c. Of linear operands it computes only a base and a stride.
 *
 * @param eachThread does the same for any operands
 */
public record LinearArithmetic(Location result, LinearOperand a, LinearOperand b, LinearOperand c, Step eachThread)
        implements Step {
    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        if (isLinear(a, columns)
                && isLinear(b, columns)
                && isLinear(c, columns)
                && (a.stride(columns) == 0 || b.stride(columns) == 0)) {
            long baseA = a.in(columns, 0);
            long baseB = b.in(columns, 0);
            columns.setLinear(
                    result,
                    baseA * baseB + c.in(columns, 0),
                    a.stride(columns) * baseB + b.stride(columns) * baseA + c.stride(columns));
        } else {
            eachThread.run(thread, columns, active);
        }
    }

    /** An operand that wraps around is no longer linear once it is widened. */
    private boolean isLinear(LinearOperand operand, Columns columns) {
        return columns.isLinear(operand.register())
                && (operand.type().isWide() || !result.wide() || operand.isMonotonic(columns));
    }
}
