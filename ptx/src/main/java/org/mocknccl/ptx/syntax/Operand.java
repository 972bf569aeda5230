package org.mocknccl.ptx.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An instruction's operand, with names already resolved to the declarations in scope. */
public sealed interface Operand {
    /** A register, numbered densely within its function. */
    record Register(int id, Type type) implements Operand {
        // The generated forms of these two take long to link, and to run until the JIT has compiled them.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Register register && register.id == id;
        }

        @Override
        public int hashCode() {
            return id;
        }
    }

    /** A literal, whose type is {@code S64}, {@code F32} or {@code F64}. */
    record Immediate(long bits, Type type) implements Operand {
        public static Immediate of(long value) {
            return new Immediate(value, Type.S64);
        }

        /** Its bits as a value of type {@code use}. */
        public long as(Type use) {
            if (use == Type.F32 && type != Type.F32) {
                return Float.floatToRawIntBits(type == Type.F64 ? (float) Double.longBitsToDouble(bits) : (float) bits);
            }
            if (use == Type.F64 && type != Type.F64) {
                return Double.doubleToRawLongBits(
                        type == Type.F32 ? (double) Float.intBitsToFloat((int) bits) : (double) bits);
            }
            if (use == Type.PRED) {
                return bits == 0 ? 0 : 1;
            }
            int unused = Long.SIZE - use.bits();
            return use.isSigned() ? bits << unused >> unused : bits << unused >>> unused;
        }
    }

    /** The address of a variable, plus an offset. */
    record Symbol(Variable variable, long offsetBytes) implements Operand {}

    /** Any other name: a function, a special register such as {@code %tid.x}, or the sink {@code _}. */
    record Name(String name) implements Operand {}

    /** {@code [base+offset]}. */
    record Address(Operand base, long offsetBytes) implements Operand {}

    /** {@code {a, b}}, {@code (a, b)} or {@code a|b}. */
    record Group(List<Operand> elements) implements Operand {}

    /** {@code !p}. */
    record Not(Operand predicate) implements Operand {}

    /** A place to branch to, numbered densely within its function. */
    record Target(int id) implements Operand {}
}
