package org.mocknccl.ptx.emit;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.runtime.Cost;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Tally;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Space;
import org.mocknccl.ptx.syntax.Type;

/** What each instruction costs, and the instructions that count it. */
public final class Costs {
    private static final Set<String> ARITHMETIC = Set.of(
            "add", "sub", "mul", "div", "fma", "mad", "rcp", "sqrt", "rsqrt", "abs", "neg", "min", "max", "sin", "cos",
            "tanh", "lg2", "ex2");
    private static final Map<String, Cost.Unit> ACCESSES = Map.of(
            "ld", Cost.Unit.READ_BYTES,
            "ldu", Cost.Unit.READ_BYTES,
            "st", Cost.Unit.STORED_BYTES,
            "atom", Cost.Unit.ATOMIC_BYTES,
            "red", Cost.Unit.ATOMIC_BYTES);

    private static final Cost INSTRUCTION = Cost.NONE.plus(1, Cost.Unit.OTHER_INSTRUCTIONS);

    private Costs() {}

    /** What is known before it runs. The bytes of generic accesses and of copies are counted as they happen. */
    public static Cost of(Instruction instruction) {
        Modifiers modifiers = new Modifiers(instruction.modifiers());
        if (instruction.is("mma") || Flow.accumulates(instruction)) {
            return Cost.NONE.plus(ProductInstructions.operations(instruction), Cost.Unit.TENSOR_OPERATIONS);
        }
        if (ARITHMETIC.contains(instruction.opcode()) && modifiers.hasFloatType()) {
            Type type = modifiers.type();
            long operations = (instruction.is("fma") || instruction.is("mad") ? 2L : 1L) * type.lanes();
            return Cost.NONE.plus(
                    operations,
                    switch (type) {
                        case F32 -> Cost.Unit.FP32_OPERATIONS;
                        case F64 -> Cost.Unit.FP64_OPERATIONS;
                        default -> Cost.Unit.HALF_OPERATIONS;
                    });
        }
        Cost.Unit unit = ACCESSES.get(instruction.opcode());
        return unit != null && modifiers.space() == Space.GLOBAL
                ? INSTRUCTION.plus(accessBytes(modifiers), unit)
                : INSTRUCTION;
    }

    /** The {@link Flow#COUNT_ACCESS} to put before this instruction, or null if it is no generic access. */
    public static @Nullable Instruction genericAccess(Instruction instruction) {
        Cost.Unit unit = ACCESSES.get(instruction.opcode());
        Modifiers modifiers = new Modifiers(instruction.modifiers());
        if (unit == null || modifiers.space() != Space.GENERIC) {
            return null;
        }
        for (Operand operand : instruction.operands()) {
            if (operand instanceof Operand.Address address
                    && !(address.base() instanceof Operand.Symbol symbol
                            && symbol.variable().space() != Space.GLOBAL)) {
                Operand bytes = Operand.Immediate.of(accessBytes(modifiers));
                return new Instruction(
                        instruction.position(), null, Flow.COUNT_ACCESS, List.of(unit.name()), List.of(address, bytes));
            }
        }
        return null;
    }

    static void count(Emitter e, Operand counter, Operand passes) {
        e.thread();
        e.read(counter, Type.S32);
        e.read(passes, Type.S32);
        e.call(GpuThread.class, "count");
    }

    static void countAccess(Emitter e) {
        Addresses.unchecked(e, 0);
        e.thread();
        e.read(1, Type.U32);
        e.constant(Cost.Unit.valueOf(e.instruction.modifiers().getFirst()));
        e.modifiers.ignoreAll();
        e.call(Tally.class, "access");
    }

    /** An access with no known type is refused when it is emitted, by a message that says where it is. */
    static int accessBytes(Modifiers modifiers) {
        return modifiers.hasType() ? modifiers.type().bytes() * modifiers.vectorLanes() : 0;
    }
}
