package org.mocknccl.ptx.compile;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.mocknccl.ptx.emit.Effect;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Guesses how each instruction's result varies over the threads of a block, as long as they take the same branches. Steps
 * check that as they run, so a wrong guess only costs time.
 */
final class Variation {
    enum Degree {
        NONE,
        LINEAR,
        ANY
    }

    private final Map<Operand.Register, Degree> degrees = new HashMap<>();
    private final Image image;

    /** @param tids the registers that hold {@code %tid}, by axis */
    Variation(List<Instruction> body, List<Operand.Register> tids, Image image) {
        this.image = image;
        for (Operand.Register tid : tids) {
            degrees.put(tid, Degree.LINEAR);
        }
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Instruction instruction : body) {
                for (Operand.Register register : Flow.writes(instruction)) {
                    Degree degree = of(instruction);
                    if (degree.compareTo(of(register)) > 0) {
                        degrees.put(register, degree);
                        changed = true;
                    }
                }
            }
        }
    }

    Degree of(Instruction instruction) {
        Degree most = Effect.of(instruction, image) == Effect.NONE ? Degree.NONE : Degree.ANY;
        for (Operand.Register register : Flow.reads(instruction)) {
            most = of(register).compareTo(most) > 0 ? of(register) : most;
        }
        return most == Degree.LINEAR && !ShortCuts.isLinear(instruction) ? Degree.ANY : most;
    }

    Degree ofAddress(Instruction access) {
        for (Operand operand : access.operands()) {
            if (operand instanceof Operand.Address address && address.base() instanceof Operand.Register base) {
                return of(base);
            }
        }
        return Degree.NONE;
    }

    private Degree of(Operand.Register register) {
        return degrees.getOrDefault(register, Degree.NONE);
    }
}
