package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.mocknccl.ptx.runtime.CoalescedAccess;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.runtime.Division;
import org.mocknccl.ptx.runtime.LinearArithmetic;
import org.mocknccl.ptx.runtime.LinearComparison;
import org.mocknccl.ptx.runtime.LinearOperand;
import org.mocknccl.ptx.runtime.Step;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/** Puts in front of one instruction's compiled loop a step that is much faster for the usual operands. */
final class ShortCuts {
    private static final Set<String> LINEAR =
            Set.of("mov", "cvt", "cvta", "add", "sub", "neg", "not", "mul", "mad", "shl", "setp");
    private static final Set<String> PLAIN_MODIFIERS = Set.of(".lo", ".wide", ".to", ".global");
    private static final Map<String, Integer> ORDERS =
            Map.of(".lt", 0b001, ".eq", 0b010, ".le", 0b011, ".gt", 0b100, ".ne", 0b101, ".ge", 0b110);

    private final Instruction instruction;
    private final Locations locations;
    private final Step eachThread;

    private ShortCuts(Instruction instruction, Locations locations, Step eachThread) {
        this.instruction = instruction;
        this.locations = locations;
        this.eachThread = eachThread;
    }

    /** For an instruction that is linear, a division or a plain access. */
    static Step of(Instruction instruction, Locations locations, Step eachThread) {
        var cuts = new ShortCuts(instruction, locations, eachThread);
        if (isLinear(instruction)) {
            return instruction.is("setp") ? cuts.comparison() : cuts.arithmetic();
        }
        return isDivision(instruction) ? cuts.division() : cuts.access();
    }

    static boolean isLinear(Instruction instruction) {
        return LINEAR.contains(instruction.opcode())
                && isPlain(instruction)
                && (!instruction.is("setp")
                        || ORDERS.containsKey(instruction.modifiers().getFirst()))
                && (!instruction.is("shl") || instruction.operands().getLast() instanceof Operand.Immediate);
    }

    static boolean isDivision(Instruction instruction) {
        return (instruction.is("div") || instruction.is("rem"))
                && isPlain(instruction)
                && !typesOf(instruction).getFirst().isWide();
    }

    /** Whether it loads or stores one value in global memory, through a pointer. */
    static boolean isPlainAccess(Instruction instruction) {
        boolean stores = instruction.is("st");
        if (!(stores || instruction.is("ld"))
                || !instruction.modifiers().contains(".global")
                || typesOf(instruction).isEmpty()) {
            return false;
        }
        Operand value = instruction.operands().get(stores ? 1 : 0);
        return instruction.operands().get(stores ? 0 : 1) instanceof Operand.Address address
                && address.base() instanceof Operand.Register base
                && base.type().isWide()
                && (value instanceof Operand.Register register
                        ? stores
                                || register.type().isWide()
                                        == typesOf(instruction).getFirst().isWide()
                        : value instanceof Operand.Immediate);
    }

    /** Whether it takes integers of 32 or 64 bits from registers and literals, with nothing unusual. */
    private static boolean isPlain(Instruction instruction) {
        List<Type> types = typesOf(instruction);
        boolean plain = !types.isEmpty();
        for (String modifier : instruction.modifiers()) {
            Type type = Type.named(modifier);
            plain &= type != null
                    ? !type.isFloat() && type.bits() >= Integer.SIZE
                    : PLAIN_MODIFIERS.contains(modifier) || ORDERS.containsKey(modifier);
        }
        for (Operand operand : instruction.operands()) {
            plain &= operand instanceof Operand.Register || operand instanceof Operand.Immediate;
        }
        return plain
                && instruction.operands().getFirst() instanceof Operand.Register result
                && (instruction.is("setp")
                        || result.type().isWide() == resultTypeOf(instruction).isWide());
    }

    private Step arithmetic() {
        Type type = typesOf(instruction).getLast();
        LinearOperand first = operand(1, type);
        return switch (instruction.opcode()) {
            case "add" -> arithmetic(first, constant(1), operand(2, type));
            case "sub" -> arithmetic(operand(2, type), constant(-1), first);
            case "neg" -> arithmetic(first, constant(-1), constant(0));
            case "not" -> arithmetic(first, constant(-1), constant(-1));
            case "mul" -> arithmetic(first, operand(2, type), constant(0));
            case "mad" -> arithmetic(first, operand(2, type), operand(3, resultTypeOf(instruction)));
            case "shl" -> {
                long bits = ((Operand.Immediate) instruction.operands().getLast()).as(Type.U32);
                yield arithmetic(first, constant(bits < Long.SIZE ? 1L << bits : 0), constant(0));
            }
            default -> arithmetic(first, constant(1), constant(0));
        };
    }

    private Step arithmetic(LinearOperand a, LinearOperand b, LinearOperand c) {
        return new LinearArithmetic(result(), a, b, c, eachThread);
    }

    private Step comparison() {
        Type type = typesOf(instruction).getFirst();
        int orders = ORDERS.getOrDefault(instruction.modifiers().getFirst(), 0);
        return new LinearComparison(result(), operand(1, type), operand(2, type), orders, eachThread);
    }

    private Step division() {
        return new Division(
                instruction.is("rem"),
                result(),
                operand(1, Type.U32).register(),
                operand(2, Type.U32).register(),
                eachThread);
    }

    private Step access() {
        boolean stores = instruction.is("st");
        Type type = typesOf(instruction).getFirst();
        var address = (Operand.Address) instruction.operands().get(stores ? 0 : 1);
        return new CoalescedAccess(
                stores,
                type,
                locations.of((Operand.Register) address.base()),
                address.offsetBytes(),
                operand(stores ? 1 : 0, type).register(),
                instruction.position(),
                eachThread);
    }

    private Location result() {
        return locations.of((Operand.Register) instruction.operands().getFirst());
    }

    private LinearOperand operand(int index, Type type) {
        Operand operand = instruction.operands().get(index);
        return new LinearOperand(
                operand instanceof Operand.Immediate literal
                        ? locations.ofConstant(literal.as(type), type.isWide())
                        : locations.of((Operand.Register) operand),
                type);
    }

    private LinearOperand constant(long value) {
        return new LinearOperand(locations.ofConstant(value, true), Type.S64);
    }

    private static Type resultTypeOf(Instruction instruction) {
        return instruction.modifiers().contains(".wide")
                ? Type.B64
                : typesOf(instruction).getFirst();
    }

    private static List<Type> typesOf(Instruction instruction) {
        List<Type> types = new ArrayList<>(2);
        for (String modifier : instruction.modifiers()) {
            Type type = Type.named(modifier);
            if (type != null) {
                types.add(type);
            }
        }
        return types;
    }
}
