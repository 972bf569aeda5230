package org.mocknccl.ptx.emit;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** What the passes need to know of an instruction: where control goes, and which registers it reads and writes. */
public final class Flow {
    /** Takes the results of the barrier or warp operation before it. */
    public static final String RESUME = "(resume)";

    /** The same after a matrix instruction. */
    public static final String RESUME_MATRIX = "(resume matrix)";

    /**
     * May end the thread's turn. Its operand is how often it can be passed in one turn. A second operand is a counter of
     * its passes.
     */
    public static final String YIELD = "(yield)";

    /** At a thread's end: becomes the next thread of its row and branches to the operand, if there is one to start. */
    public static final String NEXT_THREAD = "(next thread)";

    /** The modifier of an access whose range is looked up when the launch starts. */
    public static final String PREDICTED = "(predicted)";

    /** Adds its second operand to the counter that its first numbers. A {@code bra} may also name one to add 1 to. */
    public static final String COUNT = "(count)";

    /** Counts the access at its operand, a generic address. {@link Costs#genericAccess} makes it. */
    public static final String COUNT_ACCESS = "(count access)";

    /** Sets the thread's clock to the start of the launch. */
    public static final String START_CLOCK = "(start clock)";

    /** Advances the thread's clock by its operand, in cycles. */
    public static final String TICK = "(tick)";

    /** Skips time in a loop that only waits for the clock. Its operand is the cycles of one trip. */
    public static final String SKIP_TIME = "(skip time)";

    private Flow() {}

    public static boolean readsClock(Instruction instruction) {
        for (Operand operand : instruction.operands()) {
            if (operand instanceof Operand.Name name
                    && (name.name().startsWith("%clock") || name.name().startsWith("%globaltimer"))) {
                return true;
            }
        }
        return false;
    }

    /** Whether the thread leaves the method here, to come back at the next instruction. */
    public static boolean suspends(Instruction instruction) {
        return switch (instruction.opcode()) {
            case "call", "bar", "barrier", "shfl", "vote", "match", "redux", "elect", "activemask" -> true;
            default -> isMatrix(instruction);
        };
    }

    /** The opcode that takes the results of this instruction, which suspends. */
    public static String resumptionOf(Instruction instruction) {
        return isMatrix(instruction) ? RESUME_MATRIX : RESUME;
    }

    private static boolean isMatrix(Instruction instruction) {
        return instruction.is("ldmatrix")
                || instruction.is("stmatrix")
                || instruction.is("mma")
                || accumulates(instruction);
    }

    /** Whether its destination is a source too. */
    public static boolean accumulates(Instruction instruction) {
        return instruction.is("wgmma") && instruction.modifiers().contains(".mma_async");
    }

    public static boolean fallsThrough(Instruction instruction) {
        return switch (instruction.opcode()) {
            case "bra" -> instruction.guard() != null;
            case "brx", "ret", "exit", "trap", "brkpt" -> false;
            default -> !suspends(instruction);
        };
    }

    public static boolean accessesMemory(Instruction instruction) {
        for (Operand operand : instruction.operands()) {
            if (operand instanceof Operand.Address) {
                return true;
            }
        }
        return false;
    }

    /** Of a load or a store. */
    public static int accessBytes(Instruction access) {
        return Costs.accessBytes(new Modifiers(access.modifiers()));
    }

    /** Whether its first operand is a destination. */
    public static boolean hasResult(Instruction instruction) {
        return switch (instruction.opcode()) {
            case "bra", "brx", "call", "nanosleep", NEXT_THREAD -> false;
            case "bar", "barrier" ->
                instruction.modifiers().contains(".red")
                        && !instruction.operands().isEmpty();
            default ->
                !instruction.operands().isEmpty() && !(instruction.operands().getFirst() instanceof Operand.Address);
        };
    }

    public static List<Operand.Target> targets(Instruction instruction) {
        if (!instruction.is("bra") && !instruction.is("brx") && !instruction.is(NEXT_THREAD)) {
            return List.of();
        }
        List<Operand.Target> targets = new ArrayList<>();
        for (Operand operand : instruction.operands()) {
            if (operand instanceof Operand.Target target) {
                targets.add(target);
            }
        }
        return targets;
    }

    public static List<Operand.Register> reads(Instruction instruction) {
        List<Operand.Register> registers = new ArrayList<>(4);
        collect(instruction.guard(), registers);
        for (int i = hasResult(instruction) ? 1 : 0; i < instruction.operands().size(); i++) {
            collect(instruction.operands().get(i), registers);
        }
        return registers;
    }

    public static List<Operand.Register> writes(Instruction instruction) {
        List<Operand.Register> registers = new ArrayList<>(2);
        collect(hasResult(instruction) ? instruction.operands().getFirst() : null, registers);
        return registers;
    }

    private static void collect(@Nullable Operand operand, List<Operand.Register> registers) {
        if (operand instanceof Operand.Register register) {
            registers.add(register);
        } else if (operand instanceof Operand.Address address) {
            collect(address.base(), registers);
        } else if (operand instanceof Operand.Not not) {
            collect(not.predicate(), registers);
        } else if (operand instanceof Operand.Group group) {
            for (Operand element : group.elements()) {
                collect(element, registers);
            }
        }
    }
}
