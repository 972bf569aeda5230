package org.mocknccl.ptx.runtime;

/** A few instructions of a {@link SimtProgram}, run for all the active threads of a block. */
public interface Step {
    /**
     * Runs it for the active threads.
     *
     * @param thread stands for whichever thread an instruction is being run for
     */
    void run(GpuThread thread, Columns columns, ActiveThreads active);
}
