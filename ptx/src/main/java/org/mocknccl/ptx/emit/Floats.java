package org.mocknccl.ptx.emit;

import java.lang.constant.ClassDesc;
import org.mocknccl.ptx.math.FloatFormat;
import org.mocknccl.ptx.math.FloatOps;
import org.mocknccl.ptx.math.Rounding;
import org.mocknccl.ptx.syntax.Type;

/** Turns operands into doubles and results back into bits. Packed types are handled lane by lane. */
final class Floats {
    private static final int TF32_UNUSED_BITS = 13;

    private Floats() {}

    /** Pushes one lane of an operand as a double. Of {@code flags}, only {@link Rounding#FLUSH} matters. */
    static void read(Emitter e, int index, Type type, int lane, int flags) {
        if (type == Type.F64) {
            e.read(index, type);
            e.call(Double.class, "longBitsToDouble");
            flushDouble(e, flags);
        } else if (type == Type.F32 || type == Type.TF32) {
            readFloat(e, index, flags);
            e.code.f2d();
        } else {
            e.read(index, type);
            if (lane > 0) {
                e.code.loadConstant(laneBits(type)).iushr();
            }
            format(e, type, flags);
            e.call(FloatFormat.class, "decode");
        }
    }

    static void readFloat(Emitter e, int index, int flags) {
        e.read(index, Type.F32);
        flushFloatBits(e, flags);
        e.call(Float.class, "intBitsToFloat");
    }

    /** Turns the float on the stack into its bits. */
    static void floatToBits(Emitter e, int flags) {
        e.call(Float.class, "floatToRawIntBits");
        flushFloatBits(e, flags);
    }

    /** Rounds the double on the stack to one lane's bits, and joins them to the lanes below it. */
    static void encode(Emitter e, Type type, int lane, int flags) {
        if (type == Type.F64) {
            if ((flags & Rounding.SATURATE) != 0) {
                e.code.loadConstant(flags);
                e.call(Rounding.class, "clamp");
            }
            flushDouble(e, flags);
            e.call(Double.class, "doubleToRawLongBits");
        } else if (type == Type.F32 && isPlain(flags)) {
            e.code.d2f();
            floatToBits(e, flags);
        } else {
            format(e, type, flags);
            e.call(FloatFormat.class, "encode");
        }
        if (type == Type.TF32) {
            e.code.loadConstant(TF32_UNUSED_BITS).ishl();
        }
        joinLane(e, type, lane);
    }

    static void joinLane(Emitter e, Type type, int lane) {
        if (lane > 0) {
            e.code.loadConstant(laneBits(type)).ishl().ior();
        }
    }

    /** Whether the JVM's own rounding is all that {@code flags} ask for, flushing aside. */
    static boolean isPlain(int flags) {
        return (flags & ~Rounding.FLUSH) == 0;
    }

    static int laneBits(Type type) {
        return type.bits() / type.lanes();
    }

    private static void flushFloatBits(Emitter e, int flags) {
        if ((flags & Rounding.FLUSH) != 0) {
            e.call(FloatOps.class, "flushFloatBits");
        }
    }

    private static void flushDouble(Emitter e, int flags) {
        if ((flags & Rounding.FLUSH) != 0) {
            e.call(FloatOps.class, "flush");
        }
    }

    private static void format(Emitter e, Type type, int flags) {
        if (!type.isFloat()) {
            throw Emitter.unsupported("it needs a floating-point type");
        }
        ClassDesc owner = Jvm.describe(FloatFormat.class);
        e.code.getstatic(owner, type.name().replace("X2", ""), owner).loadConstant(flags);
    }
}
