package org.mocknccl.ptx.emit;

import org.mocknccl.ptx.math.FloatOps;
import org.mocknccl.ptx.math.NarrowArithmetic;
import org.mocknccl.ptx.math.Rounding;
import org.mocknccl.ptx.math.WideArithmetic;
import org.mocknccl.ptx.syntax.Type;

/** {@code cvt}. */
final class Conversions {
    private Conversions() {}

    static void cvt(Emitter e) {
        Type to = e.modifiers.type();
        Type from = e.modifiers.type();
        if (to == Type.PRED || from == Type.PRED) {
            throw Emitter.invalid("a predicate cannot be converted");
        } else if (from.isFloat() && to.isFloat()) {
            floatToFloat(e, from, to);
        } else if (from.lanes() > 1 || to.lanes() > 1) {
            throw Emitter.invalid("a packed type cannot be converted to or from an integer");
        } else if (from.isFloat()) {
            floatToInteger(e, from, to);
        } else if (to.isFloat()) {
            integerToFloat(e, from, to);
        } else if (e.modifiers.take(".sat")) {
            e.readLong(1, from);
            IntegerInstructions.writeSaturated(e, from, to);
        } else {
            e.read(1, from);
            e.convert(from, to);
            e.write(to);
        }
    }

    private static void floatToFloat(Emitter e, Type from, Type to) {
        int integral = e.modifiers.takeAny(".rni", ".rzi", ".rmi", ".rpi");
        int flags = e.modifiers.rounding();
        for (int lane = 0; lane < to.lanes(); lane++) {
            // When two scalars are packed, the first goes to the upper lane.
            boolean packed = from.lanes() > 1;
            Floats.read(e, packed ? 1 : to.lanes() - lane, from, packed ? lane : 0, flagsFor(from, flags));
            if (integral >= 0) {
                toIntegral(e, integral);
            }
            Floats.encode(e, to, lane, flagsFor(to, flags));
        }
        e.write(to);
    }

    private static void floatToInteger(Emitter e, Type from, Type to) {
        e.modifiers.take(".sat");
        Floats.read(e, 1, from, 0, flagsFor(from, e.modifiers.take(".ftz") ? Rounding.FLUSH : 0));
        toIntegral(e, e.modifiers.takeOne(".rni", ".rzi", ".rmi", ".rpi"));
        e.code.loadConstant(to.bits());
        e.constant(to.isSigned());
        e.code.loadConstant(from.isWide() || to.isWide() ? 1L << (to.bits() - 1) : 0L);
        e.call(FloatOps.class, "toInteger");
        e.writeLong(to);
    }

    private static void integerToFloat(Emitter e, Type from, Type to) {
        int flags = flagsFor(to, e.modifiers.rounding());
        e.readLong(1, from);
        if (from.isWide()) {
            e.constant(from.isSigned());
            e.code.loadConstant(flags & Rounding.MODE_MASK);
            e.call(to.isWide() ? WideArithmetic.class : NarrowArithmetic.class, "fromInteger");
        } else {
            e.code.l2d();
        }
        Floats.encode(e, to, 0, flags);
        e.write(to);
    }

    private static void toIntegral(Emitter e, int mode) {
        e.code.loadConstant(mode);
        e.call(Rounding.class, "toIntegral");
    }

    /** In a conversion, {@code .ftz} applies only to an f32. */
    private static int flagsFor(Type type, int flags) {
        return type == Type.F32 ? flags : flags & ~Rounding.FLUSH;
    }
}
