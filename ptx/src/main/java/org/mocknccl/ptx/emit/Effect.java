package org.mocknccl.ptx.emit;

import java.util.Set;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.link.Place;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** What an instruction needs besides its registers, which decides whether many threads can run it together. */
public enum Effect {
    /** It computes from its operands and from what is the same in a whole block, and cannot fail. */
    NONE,

    /** It may access memory, fail, or ask which thread it is run for. */
    ONE_THREAD,

    /** It is a label, a plain branch, a thread's end, or what counts or yields on the way. */
    CONTROL,

    /** It waits, calls, or uses state that a thread keeps outside its registers. */
    THREAD_STATE;

    private static final Set<String> COMPUTING = Set.of(
            "add",
            "sub",
            "mul",
            "mad",
            "mul24",
            "mad24",
            "div",
            "rem",
            "neg",
            "abs",
            "min",
            "max",
            "sad",
            "dp4a",
            "dp2a",
            "mov",
            "and",
            "or",
            "xor",
            "not",
            "cnot",
            "lop3",
            "shl",
            "shr",
            "shf",
            "popc",
            "clz",
            "brev",
            "bfind",
            "fns",
            "bfe",
            "bfi",
            "bmsk",
            "szext",
            "prmt",
            "cvt",
            "setp",
            "set",
            "selp",
            "slct",
            "cvta",
            "fma",
            "rcp",
            "sqrt",
            "rsqrt",
            "sin",
            "cos",
            "tanh",
            "lg2",
            "ex2",
            "copysign",
            "testp");

    public static Effect of(Instruction instruction, Image image) {
        if (COMPUTING.contains(instruction.opcode())) {
            return instruction.modifiers().contains(".cc")
                    ? THREAD_STATE
                    : namesThread(instruction) ? ONE_THREAD : NONE;
        }
        return switch (instruction.opcode()) {
            case "ld" -> loadsParameter(instruction, image) ? NONE : ONE_THREAD;
            case "ldu", "st", "red", "isspacep", "prefetch", "trap", Flow.COUNT_ACCESS -> ONE_THREAD;
            case "bra" ->
                instruction.guard() == null || !Flow.reads(instruction).isEmpty() ? CONTROL : THREAD_STATE;
            case Instruction.LABEL, "ret", "exit", Flow.COUNT, Flow.YIELD -> CONTROL;
            default -> THREAD_STATE;
        };
    }

    private static boolean namesThread(Instruction instruction) {
        for (Operand operand : instruction.operands()) {
            if (namesThread(operand)) {
                return true;
            }
        }
        return false;
    }

    private static boolean namesThread(Operand operand) {
        if (operand instanceof Operand.Group group) {
            for (Operand element : group.elements()) {
                if (namesThread(element)) {
                    return true;
                }
            }
        }
        return operand instanceof Operand.Name name && NamedValues.differsByThread(name.name());
    }

    private static boolean loadsParameter(Instruction load, Image image) {
        return load.operands().get(1) instanceof Operand.Address address
                && Addresses.offsetIn(image, Place.Region.KERNEL_PARAMETERS, address, Flow.accessBytes(load)) >= 0;
    }
}
