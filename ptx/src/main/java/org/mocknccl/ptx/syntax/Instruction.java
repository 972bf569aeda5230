package org.mocknccl.ptx.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a function's body.
 *
 * @param position where it starts in the text
 * @param modifiers the words after the opcode, each with its dot
 */
public record Instruction(
        int position, @Nullable Operand guard, String opcode, List<String> modifiers, List<Operand> operands) {
    /** The opcode of a label, whose one operand is the {@link Operand.Target} that it defines. */
    public static final String LABEL = "(label)";

    public static Instruction of(int position, String opcode, Operand... operands) {
        return new Instruction(position, null, opcode, List.of(), List.of(operands));
    }

    public boolean is(String other) {
        return opcode.equals(other);
    }

    public Instruction withGuard(@Nullable Operand other) {
        return new Instruction(position, other, opcode, modifiers, operands);
    }

    public Instruction withOperands(List<Operand> others) {
        return new Instruction(position, guard, opcode, modifiers, others);
    }
}
