package org.mocknccl.ptx.runtime;

/**
 * Rough times by which threads are run together or alone. They are for one thread, in quarters of what an instruction
 * takes when the thread runs alone. They decide no result and no modelled time.
 */
public final class SimtCosts {
    public static final int INSTRUCTION_ALONE = 4;

    public static final int VECTOR_LOOP = 2;
    public static final int VECTOR_INSTRUCTION = 1;
    public static final int SCALAR_LOOP = 8;
    public static final int ONCE_FOR_ALL = 1;
    public static final int DIVISION = 5;
    public static final int COALESCED_ACCESS = 5;
    public static final int OTHER_ACCESS = 40;

    /** A step takes as long to start as to run for this many threads. */
    static final int START_THREADS = 48;

    private SimtCosts() {}
}
