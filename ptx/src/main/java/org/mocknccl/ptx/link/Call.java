package org.mocknccl.ptx.link;

import java.util.ArrayList;
import java.util.List;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Variable;

/** The operands of {@code call (results), callee, (arguments), prototype}, of which only the callee is required. */
public record Call(List<Variable> results, Operand callee, List<Variable> arguments) {
    public static Call of(Instruction instruction) {
        List<Operand> operands = instruction.operands();
        int callee = !operands.isEmpty() && operands.getFirst() instanceof Operand.Group ? 1 : 0;
        if (callee >= operands.size()) {
            throw new PtxException(Kind.INVALID_PTX, instruction.position(), "the call names no function");
        }
        return new Call(variables(instruction, callee - 1), operands.get(callee), variables(instruction, callee + 1));
    }

    static PtxException unsupported(Instruction instruction) {
        return new PtxException(
                Kind.UNSUPPORTED, instruction.position(), "a call's arguments and results must be .param variables");
    }

    private static List<Variable> variables(Instruction instruction, int index) {
        List<Variable> variables = new ArrayList<>();
        List<Operand> operands = instruction.operands();
        if (index >= 0 && index < operands.size() && operands.get(index) instanceof Operand.Group group) {
            for (Operand element : group.elements()) {
                if (!(element instanceof Operand.Symbol symbol)) {
                    throw unsupported(instruction);
                }
                variables.add(symbol.variable());
            }
        }
        return variables;
    }
}
