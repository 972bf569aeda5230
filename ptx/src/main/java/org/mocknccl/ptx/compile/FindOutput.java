package org.mocknccl.ptx.compile;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.mocknccl.ptx.emit.Effect;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.link.Place;
import org.mocknccl.ptx.runtime.Program;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Proves that a kernel has a {@link Program#outputWord}. Each register must hold either that word plus an offset, or a value
 * that does not depend on it. It changes no code.
 */
final class FindOutput {
    /** Each costs a few passes over the kernel. */
    private static final int MOST_WORDS = 16;

    private static final Set<String> PLAIN_MODIFIERS =
            Set.of(".u64", ".s64", ".b64", ".to", ".global", ".lo", ".wide", ".u32", ".s32");

    private final Image image;
    private final int word;
    private final Set<Operand.Register> pointers = new HashSet<>();

    private FindOutput(Image image, int word) {
        this.image = image;
        this.word = word;
    }

    /** @param body has no instruction with {@link Effect#THREAD_STATE} */
    static int in(List<Instruction> body, Image image) {
        for (Instruction instruction : body) {
            if (!onlyComputesOrStores(instruction, image)) {
                return Program.NO_OUTPUT;
            }
        }
        for (int word = 0; word < MOST_WORDS; word++) {
            if (new FindOutput(image, word).isOutputOf(body)) {
                return word;
            }
        }
        return Program.NO_OUTPUT;
    }

    /** The addresses of variables and of shared memory differ between devices and workers. */
    private static boolean onlyComputesOrStores(Instruction instruction, Image image) {
        boolean global = instruction.modifiers().contains(".global");
        return (!Flow.accessesMemory(instruction)
                        || Effect.of(instruction, image) == Effect.NONE
                        || (instruction.is("st") && global))
                && (global || !instruction.is("cvta"))
                && !instruction.is("isspacep")
                && !namesVariable(instruction.operands());
    }

    private static boolean namesVariable(List<Operand> operands) {
        for (Operand operand : operands) {
            if (operand instanceof Operand.Symbol
                    || (operand instanceof Operand.Group group && namesVariable(group.elements()))) {
                return true;
            }
        }
        return false;
    }

    private boolean isOutputOf(List<Instruction> body) {
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Instruction instruction : body) {
                if (loadsWord(instruction) || pointersReadBy(instruction) > 0) {
                    changed |= pointers.addAll(Flow.writes(instruction));
                }
            }
        }
        for (Instruction instruction : body) {
            if (!keepsPointersApart(instruction)) {
                return false;
            }
        }
        return !pointers.isEmpty();
    }

    private boolean keepsPointersApart(Instruction instruction) {
        List<Operand> operands = instruction.operands();
        int read = pointersReadBy(instruction);
        if (instruction.is("st")) {
            return read == 1 && operands.getFirst() instanceof Operand.Address address && isPointer(address.base());
        }
        if (read == 0 && Collections.disjoint(Flow.writes(instruction), pointers)) {
            return !loadsWord(instruction);
        }
        if (!(operands.getFirst() instanceof Operand.Register result)
                || !result.type().isWide()) {
            return false;
        }
        if (instruction.is("ld")) {
            return loadsWord(instruction) && instruction.modifiers().getLast().endsWith("64");
        }
        boolean wide = instruction.modifiers().contains(".wide")
                || instruction.modifiers().getLast().endsWith("64");
        return read == 1
                && wide
                && PLAIN_MODIFIERS.containsAll(instruction.modifiers())
                && switch (instruction.opcode()) {
                    case "add" -> true;
                    case "mov", "cvta", "sub" -> isPointer(operands.get(1));
                    case "mad" -> isPointer(operands.get(3));
                    default -> false;
                };
    }

    private boolean isPointer(Operand operand) {
        return operand instanceof Operand.Register register && pointers.contains(register);
    }

    private int pointersReadBy(Instruction instruction) {
        int count = 0;
        for (Operand.Register register : Flow.reads(instruction)) {
            count += pointers.contains(register) ? 1 : 0;
        }
        return count;
    }

    /** Whether it loads any byte of the word. Every load here is of a parameter, and is aligned. */
    private boolean loadsWord(Instruction instruction) {
        if (instruction.is("ld")
                && instruction.operands().get(1) instanceof Operand.Address address
                && address.base() instanceof Operand.Symbol symbol) {
            Place place = image.placeOf(symbol.variable());
            long first = place.offset() + symbol.offsetBytes() + address.offsetBytes();
            return word >= first / Long.BYTES && word <= (first + Flow.accessBytes(instruction) - 1) / Long.BYTES;
        }
        return false;
    }
}
