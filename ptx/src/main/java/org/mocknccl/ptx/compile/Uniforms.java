package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.mocknccl.ptx.emit.Effect;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Takes out of a kernel the instructions that give the same result whenever any thread of a block runs them: those with no
 * effect that are the only ones to write their registers, and read no others.
 *
 * @param instructions in an order in which they can be run
 * @param rest the kernel without them
 */
record Uniforms(Set<Operand.Register> registers, List<Instruction> instructions, List<Instruction> rest) {
    static Uniforms of(List<Instruction> body, Image image) {
        Map<Integer, Integer> writesById = new HashMap<>();
        for (Instruction instruction : body) {
            for (Operand.Register register : Flow.writes(instruction)) {
                writesById.put(register.id(), writesById.getOrDefault(register.id(), 0) + 1);
            }
        }
        var uniforms = new Uniforms(new LinkedHashSet<>(), new ArrayList<>(), new ArrayList<>());
        for (Instruction instruction : body) {
            boolean uniform = Effect.of(instruction, image) == Effect.NONE
                    && uniforms.registers.containsAll(Flow.reads(instruction));
            for (Operand.Register register : Flow.writes(instruction)) {
                uniform &= writesById.getOrDefault(register.id(), 0) == 1;
            }
            if (uniform) {
                uniforms.registers.addAll(Flow.writes(instruction));
            }
            (uniform ? uniforms.instructions : uniforms.rest).add(instruction);
        }
        return uniforms;
    }
}
