package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.List;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Ends a thread's turn before each volatile access that may be to shared memory. Older code exchanges values within a
 * warp that way, with no barrier; since turns go round in order, the lanes then make each access together.
 */
final class KeepLockstep {
    private KeepLockstep() {}

    static List<Instruction> in(List<Instruction> body) {
        List<Instruction> result = new ArrayList<>(body.size());
        for (Instruction instruction : body) {
            if (instruction.modifiers().contains(".volatile")
                    && !instruction.modifiers().contains(".global")) {
                // It takes exactly one turn and waits for nobody.
                result.add(new Instruction(
                        instruction.position(), null, "activemask", List.of(".b32"), List.of(new Operand.Name("_"))));
            }
            result.add(instruction);
        }
        return result;
    }
}
