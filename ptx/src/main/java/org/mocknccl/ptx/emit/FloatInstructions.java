package org.mocknccl.ptx.emit;

import java.lang.classfile.Opcode;
import org.mocknccl.ptx.math.FloatOps;
import org.mocknccl.ptx.math.NarrowArithmetic;
import org.mocknccl.ptx.math.Rounding;
import org.mocknccl.ptx.math.WideArithmetic;
import org.mocknccl.ptx.syntax.Type;

/** Floating-point arithmetic. Round-to-nearest f32 and f64 use the JVM's own operations. */
final class FloatInstructions {
    private static final int NAN = 1;
    private static final int INFINITE = 2;
    private static final int SUBNORMAL = 4;
    private static final int NORMAL = 8;

    private FloatInstructions() {}

    /** An operation that takes a rounding mode; {@code operation} names a method of both kinds of arithmetic. */
    static void rounded(Emitter e, String operation, int sources) {
        Type type = e.modifiers.type();
        int flags = e.modifiers.rounding();
        e.modifiers.takeAny(".approx", ".full");
        if (Floats.isPlain(flags) && sources > 1 && (type == Type.F32 || type == Type.F64)) {
            inLine(e, operation, sources, type, flags);
            return;
        }
        for (int lane = 0; lane < type.lanes(); lane++) {
            readSources(e, sources, type, lane, flags);
            e.code.loadConstant(flags & Rounding.MODE_MASK);
            e.call(type == Type.F64 ? WideArithmetic.class : NarrowArithmetic.class, operation);
            Floats.encode(e, type, lane, flags);
        }
        e.write(type);
    }

    /** An operation that is exact or approximate; {@code operation} names a method of {@link FloatOps}. */
    static void unrounded(Emitter e, String operation, int sources) {
        Type type = e.modifiers.type();
        int flags = e.modifiers.take(".ftz") ? Rounding.FLUSH : 0;
        e.modifiers.take(".approx");
        for (int lane = 0; lane < type.lanes(); lane++) {
            readSources(e, sources, type, lane, flags);
            e.call(FloatOps.class, operation);
            Floats.encode(e, type, lane, flags);
        }
        e.write(type);
    }

    /** {@code min} and {@code max}, of two sources or three. */
    static void extreme(Emitter e, String operation) {
        Type type = e.modifiers.type();
        int flags = e.modifiers.take(".ftz") ? Rounding.FLUSH : 0;
        String method = e.modifiers.take(".NaN") ? operation + "NaN" : operation;
        int sources = e.operandCount() > 3 ? 3 : 2;
        for (int lane = 0; lane < type.lanes(); lane++) {
            readSources(e, sources, type, lane, flags);
            for (int i = 1; i < sources; i++) {
                e.call(FloatOps.class, method);
            }
            Floats.encode(e, type, lane, flags);
        }
        e.write(type);
    }

    static void testp(Emitter e) {
        int[] classes = {NORMAL | SUBNORMAL, INFINITE, NORMAL | SUBNORMAL | INFINITE, NAN, NORMAL, SUBNORMAL};
        int wanted =
                classes[e.modifiers.takeOne(".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal")];
        Type type = e.modifiers.type();
        Floats.read(e, 1, type, 0, 0);
        e.code.loadConstant(type == Type.F64 ? Double.MIN_NORMAL : (double) Float.MIN_NORMAL);
        e.call(FloatOps.class, "classify");
        Comparisons.isAnyOf(e, wanted);
        e.write(Type.PRED);
    }

    private static void readSources(Emitter e, int sources, Type type, int lane, int flags) {
        for (int i = 1; i <= sources; i++) {
            Floats.read(e, i, type, lane, flags);
        }
    }

    private static void inLine(Emitter e, String operation, int sources, Type type, int flags) {
        for (int i = 1; i <= sources; i++) {
            if (type.isWide()) {
                Floats.read(e, i, type, 0, flags);
            } else {
                Floats.readFloat(e, i, flags);
            }
        }
        switch (operation) {
            case "add" -> e.op(type, Opcode.FADD, Opcode.DADD);
            case "sub" -> e.op(type, Opcode.FSUB, Opcode.DSUB);
            case "mul" -> e.op(type, Opcode.FMUL, Opcode.DMUL);
            case "div" -> e.op(type, Opcode.FDIV, Opcode.DDIV);
            default -> e.call(Math.class, operation, type.isWide() ? double.class : float.class);
        }
        if (type.isWide()) {
            Floats.encode(e, type, 0, flags);
        } else {
            Floats.floatToBits(e, flags);
        }
        e.write(type);
    }
}
