package org.mocknccl.ptx.emit;

import java.lang.classfile.Label;
import org.mocknccl.ptx.syntax.Operand;

/** What an instruction's emitter needs of the method that it is written into. */
public interface MethodContext {
    int THREAD_SLOT = 1;

    /** A long that is free within one instruction. */
    int SCRATCH_SLOT = 2;

    int FIRST_FREE_SLOT = 4;

    void load(Operand.Register register);

    void store(Operand.Register register);

    /** Whether the instruction is in a loop over threads, which the JIT can vectorise only if it has no branch. */
    boolean avoidsBranches();

    /** Returns from the method. */
    void leave();

    Label labelOf(Operand.Target target);
}
