package org.mocknccl.ptx.emit;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.constant.ClassDesc;
import java.util.List;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/**
 * Moves one instruction's operands between PTX and the JVM's stack. A value of 64 bits is a long there and any other
 * an int; floating-point values travel as their bits. A register narrower than 32 bits may hold anything in its upper
 * bits, since each read extends it.
 */
final class Emitter {
    final CodeBuilder code;
    final Instruction instruction;
    final Modifiers modifiers;
    final MethodContext method;
    final Image image;
    private int operandsUsed;

    Emitter(CodeBuilder code, Instruction instruction, MethodContext method, Image image) {
        this.code = code;
        this.instruction = instruction;
        this.method = method;
        this.image = image;
        modifiers = new Modifiers(instruction.modifiers());
    }

    static PtxException unsupported(String cause) {
        return new PtxException(Kind.UNSUPPORTED, cause);
    }

    static PtxException invalid(String cause) {
        return new PtxException(Kind.INVALID_PTX, cause);
    }

    int operandCount() {
        return instruction.operands().size();
    }

    Operand operand(int index) {
        if (index >= operandCount()) {
            throw invalid("it has too few operands");
        }
        operandsUsed = Math.max(operandsUsed, index + 1);
        return instruction.operands().get(index);
    }

    /** The elements of a vector or pair, or else the operand itself. */
    List<Operand> elements(int index) {
        Operand operand = operand(index);
        return operand instanceof Operand.Group group ? group.elements() : List.of(operand);
    }

    List<Operand> elements(int index, int count) {
        List<Operand> elements = elements(index);
        if (elements.size() != count) {
            throw invalid("an operand has " + elements.size() + " elements, not " + count);
        }
        return elements;
    }

    void ignoreOtherOperands() {
        operandsUsed = operandCount();
    }

    void requireAllUsed() {
        modifiers.requireAllTaken();
        if (operandsUsed < operandCount()) {
            throw unsupported("the form with " + operandCount() + " operands is unsupported");
        }
    }

    void read(int index, Type type) {
        read(operand(index), type);
    }

    /** Reads the operands from {@code first} to {@code last}. */
    void read(int first, int last, Type type) {
        for (int i = first; i <= last; i++) {
            read(i, type);
        }
    }

    void read(Operand operand, Type type) {
        if (operand instanceof Operand.Register register) {
            requireFits(register, type);
            method.load(register);
            convert(register.type(), type);
        } else if (operand instanceof Operand.Immediate immediate) {
            constant(immediate.as(type), type);
        } else if (operand instanceof Operand.Not not && type == Type.PRED) {
            read(not.predicate(), type);
            code.iconst_1().ixor();
        } else if (operand instanceof Operand.Symbol symbol) {
            Addresses.ofSymbol(this, symbol);
            convert(Type.U64, type);
        } else if (operand instanceof Operand.Name name) {
            convert(NamedValues.read(this, name.name()), type);
        } else {
            throw unsupported("an operand has a form that is unsupported here");
        }
    }

    /** Reads a value and extends it to a long, as its type says. */
    void readLong(int index, Type type) {
        read(index, type);
        convert(type, Type.B64);
    }

    void write(Type type) {
        write(elements(0, 1).getFirst(), type);
    }

    /** Writes a long, cut down to {@code type}. */
    void writeLong(Type type) {
        convert(Type.B64, type);
        write(type);
    }

    void write(Operand operand, Type type) {
        if (operand instanceof Operand.Register register) {
            requireFits(register, type);
            if (register.type().bits() > type.bits()) {
                extend(type);
                convert(type, register.type());
            }
            method.store(register);
        } else if (operand instanceof Operand.Name name && name.name().equals("_")) {
            op(type, Opcode.POP, Opcode.POP2);
        } else {
            throw invalid("the destination is not a declared register");
        }
    }

    /** Converts the integer on the stack. One that is narrower than an int must have been extended, and will be. */
    void convert(Type from, Type to) {
        if (from.isWide() && !to.isWide()) {
            code.l2i();
        } else if (!from.isWide() && to.isWide()) {
            code.i2l();
            if (!from.isSigned() && from.bits() == Integer.SIZE) {
                code.loadConstant(0xffffffffL).land();
            }
        }
        extend(to);
    }

    void constant(long value, Type type) {
        if (type.isWide()) {
            code.loadConstant(value);
        } else {
            code.loadConstant((int) value);
        }
    }

    void constant(boolean value) {
        code.loadConstant(value ? 1 : 0);
    }

    void constant(Enum<?> value) {
        ClassDesc owner = Jvm.describe(value.getDeclaringClass());
        code.getstatic(owner, value.name(), owner);
    }

    /** Emits the int or the long form of an operation. */
    void op(Type type, Opcode forInt, Opcode forLong) {
        op(type.isWide() ? forLong : forInt);
    }

    void op(Opcode opcode) {
        code.with(opcode.kind() == Opcode.Kind.STACK ? StackInstruction.of(opcode) : OperatorInstruction.of(opcode));
    }

    void call(Class<?> owner, String name) {
        Jvm.call(code, owner, name);
    }

    void call(Class<?> owner, String name, Class<?> operands) {
        Jvm.call(code, owner, name, operands);
    }

    void thread() {
        code.aload(MethodContext.THREAD_SLOT);
    }

    /** Pushes the instruction's position, by which a failure names it. */
    void site() {
        code.loadConstant(instruction.position());
    }

    private void extend(Type type) {
        if (type.bits() == Short.SIZE) {
            code.conversion(TypeKind.INT, type.isSigned() ? TypeKind.SHORT : TypeKind.CHAR);
        } else if (type == Type.S8) {
            code.i2b();
        } else if (type.bits() == Byte.SIZE) {
            code.loadConstant(0xff).iand();
        }
    }

    private static void requireFits(Operand.Register register, Type type) {
        if (register.type().bits() < type.bits() || (register.type() == Type.PRED) != (type == Type.PRED)) {
            throw invalid("a register of type " + register.type() + " cannot hold a value of type " + type);
        }
    }
}
