package org.mocknccl.ptx.emit;

import java.lang.classfile.Opcode;
import org.mocknccl.ptx.math.IntegerOps;
import org.mocknccl.ptx.runtime.Carry;
import org.mocknccl.ptx.syntax.Type;

/** Integer arithmetic. */
final class IntegerInstructions {
    private static final int LOW = 0;
    private static final int HIGH = 1;

    private IntegerInstructions() {}

    /** {@code add}, {@code sub}, {@code addc} and {@code subc}. */
    static void sum(Emitter e, String operation, boolean carryIn) {
        Type type = e.modifiers.integerType();
        boolean carryOut = e.modifiers.take(".cc");
        boolean adds = operation.equals("add");
        if (carryIn || carryOut) {
            e.readLong(1, unsigned(type));
            e.readLong(2, unsigned(type));
            withCarry(e, operation, type, carryIn, carryOut);
        } else if (type == Type.S32 && e.modifiers.take(".sat")) {
            e.readLong(1, type);
            e.readLong(2, type);
            e.op(adds ? Opcode.LADD : Opcode.LSUB);
            writeSaturated(e, Type.S64, type);
        } else {
            e.read(1, 2, type);
            e.op(type, adds ? Opcode.IADD : Opcode.ISUB, adds ? Opcode.LADD : Opcode.LSUB);
            e.write(type);
        }
    }

    static void mul(Emitter e) {
        e.write(product(e));
    }

    static void mul24(Emitter e) {
        e.write(product24(e));
    }

    static void mad(Emitter e, boolean carryIn) {
        accumulate(e, product(e), carryIn);
    }

    static void mad24(Emitter e) {
        accumulate(e, product24(e), false);
    }

    /** {@code div} and {@code rem}. */
    static void divide(Emitter e, String operation) {
        Type type = e.modifiers.integerType();
        e.read(1, 2, type);
        e.call(IntegerOps.class, operation + (type.isSigned() ? "S" : "U") + (type.isWide() ? "64" : "32"));
        e.write(type);
    }

    static void neg(Emitter e) {
        Type type = e.modifiers.integerType();
        e.read(1, type);
        e.op(type, Opcode.INEG, Opcode.LNEG);
        e.write(type);
    }

    static void abs(Emitter e) {
        Type type = e.modifiers.integerType();
        e.read(1, type);
        e.call(Math.class, "abs", primitive(type));
        e.write(type);
    }

    /** {@code min} and {@code max}. */
    static void extreme(Emitter e, String operation) {
        Type type = e.modifiers.integerType();
        readOrdered(e, 1, type);
        readOrdered(e, 2, type);
        e.call(Math.class, operation, primitive(type));
        flipIfUnsigned(e, type);
        if (type == Type.S32 && e.modifiers.take(".relu")) {
            e.code.iconst_0();
            e.call(Math.class, "max", int.class);
        }
        e.write(type);
    }

    static void sad(Emitter e) {
        Type type = e.modifiers.integerType();
        for (int i = 1; i <= 3; i++) {
            e.readLong(i, type);
        }
        e.constant(type.isSigned());
        e.call(IntegerOps.class, "sad");
        e.writeLong(type);
    }

    /** {@code dp4a} and {@code dp2a}. */
    static void dot(Emitter e, int lanes) {
        e.read(1, 3, Type.B32);
        e.constant(e.modifiers.type(Integer.SIZE).isSigned());
        e.constant(e.modifiers.type(Integer.SIZE).isSigned());
        e.code.loadConstant(lanes).loadConstant(lanes == 2 ? 2 * e.modifiers.takeOne(".lo", ".hi") : 0);
        e.call(IntegerOps.class, "dot");
        e.write(Type.B32);
    }

    /** Reads a value in such a way that the JVM's signed comparisons order it rightly. */
    static void readOrdered(Emitter e, int index, Type type) {
        e.read(index, type);
        flipIfUnsigned(e, type);
    }

    /** Clamps the long on the stack, which came from a value of type {@code from}, and writes it. */
    static void writeSaturated(Emitter e, Type from, Type to) {
        e.constant(from.isSigned());
        e.code.loadConstant(to.bits());
        e.constant(to.isSigned());
        e.call(IntegerOps.class, "saturate");
        e.writeLong(to);
    }

    private static void flipIfUnsigned(Emitter e, Type type) {
        if (!type.isSigned() && type.bits() >= Integer.SIZE) {
            e.constant(1L << (type.bits() - 1), type);
            e.op(type, Opcode.IADD, Opcode.LADD);
        }
    }

    /** Pushes the chosen part of the product, and returns its type. */
    private static Type product(Emitter e) {
        Type type = e.modifiers.integerType();
        int part = e.modifiers.takeOne(".lo", ".hi", ".wide");
        if (part == LOW) {
            e.read(1, 2, type);
            e.op(type, Opcode.IMUL, Opcode.LMUL);
            return type;
        }
        Type result = part == HIGH ? type : Type.integer(2 * type.bits(), type.isSigned());
        e.readLong(1, type);
        e.readLong(2, type);
        if (type.isWide()) {
            e.call(Math.class, type.isSigned() ? "multiplyHigh" : "unsignedMultiplyHigh");
            return result;
        }
        e.code.lmul();
        if (part == HIGH) {
            e.code.loadConstant(type.bits()).lushr();
        }
        e.convert(Type.B64, result);
        return result;
    }

    private static Type product24(Emitter e) {
        Type type = e.modifiers.type(Integer.SIZE);
        e.read(1, 2, type);
        e.constant(type.isSigned());
        e.constant(e.modifiers.takeOne(".lo", ".hi") == HIGH);
        e.call(IntegerOps.class, "mul24");
        return type;
    }

    /** Adds the third source to the product on the stack. */
    private static void accumulate(Emitter e, Type type, boolean carryIn) {
        boolean carryOut = e.modifiers.take(".cc");
        if (carryIn || carryOut) {
            e.convert(unsigned(type), Type.B64);
            e.readLong(3, unsigned(type));
            withCarry(e, "add", type, carryIn, carryOut);
        } else if (type == Type.S32 && e.modifiers.take(".sat")) {
            e.code.i2l();
            e.readLong(3, type);
            e.code.ladd();
            writeSaturated(e, Type.S64, type);
        } else {
            e.read(3, type);
            e.op(type, Opcode.IADD, Opcode.LADD);
            e.write(type);
        }
    }

    private static void withCarry(Emitter e, String operation, Type type, boolean carryIn, boolean carryOut) {
        e.thread();
        e.constant(type.isWide());
        e.constant(carryIn);
        e.constant(carryOut);
        e.call(Carry.class, operation);
        e.writeLong(type);
    }

    private static Type unsigned(Type type) {
        return Type.integer(type.bits(), false);
    }

    static Class<?> primitive(Type type) {
        return type.isWide() ? long.class : int.class;
    }
}
