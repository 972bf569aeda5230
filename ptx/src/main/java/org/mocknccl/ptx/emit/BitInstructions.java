package org.mocknccl.ptx.emit;

import java.lang.classfile.Opcode;
import java.util.List;
import org.mocknccl.ptx.math.BitOps;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/** Moves, logic, shifts and bit fields. */
final class BitInstructions {
    private static final String[] PERMUTE_MODES = {".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"};

    /** For each mode, the selectors that rows 3 down to 0 stand for. */
    private static final long[] PERMUTE_SELECTORS = {
        0x6543_5432_4321_3210L,
        0x0123_7012_6701_5670L,
        0x3333_2222_1111_0000L,
        0x3333_3222_3211_3210L,
        0x3210_2210_1110_0000L,
        0x3232_1010_3232_1010L
    };

    private BitInstructions() {}

    static void mov(Emitter e) {
        Type type = e.modifiers.type();
        int lanes = e.modifiers.vectorLanes();
        List<Operand> targets = e.elements(0);
        List<Operand> sources = e.elements(1);
        if (lanes > 1 || targets.size() == sources.size()) {
            for (Operand source : e.elements(1, lanes)) {
                e.read(source, type);
            }
            for (Operand target : e.elements(0, lanes).reversed()) {
                e.write(target, type);
            }
        } else if (targets.size() == 1) {
            pack(e, sources, type);
        } else {
            unpack(e, targets, type);
        }
    }

    static void logic(Emitter e, Opcode forInt, Opcode forLong) {
        Type type = e.modifiers.type();
        e.read(1, 2, type);
        e.op(type, forInt, forLong);
        e.write(type);
    }

    static void not(Emitter e) {
        Type type = e.modifiers.type();
        e.read(1, type);
        e.constant(type == Type.PRED ? 1 : -1, type);
        e.op(type, Opcode.IXOR, Opcode.LXOR);
        e.write(type);
    }

    static void cnot(Emitter e) {
        Type type = e.modifiers.integerType();
        e.readLong(1, type);
        e.code.lconst_0().lcmp().iconst_1().iand().iconst_1().ixor().i2l();
        e.writeLong(type);
    }

    /** PTX clamps a shift's amount where the JVM wraps it, so only an amount known to be small is shifted in line. */
    static void shift(Emitter e, boolean left) {
        Type type = e.modifiers.integerType();
        if (e.operand(2) instanceof Operand.Immediate amount && amount.as(Type.U32) < type.bits()) {
            e.read(1, type);
            e.read(2, Type.U32);
            if (left) {
                e.op(type, Opcode.ISHL, Opcode.LSHL);
            } else if (type.isSigned()) {
                e.op(type, Opcode.ISHR, Opcode.LSHR);
            } else {
                e.op(type, Opcode.IUSHR, Opcode.LUSHR);
            }
            e.write(type);
        } else {
            e.readLong(1, type);
            e.read(2, Type.U32);
            e.call(BitOps.class, left ? "shl" : type.isSigned() ? "shrSigned" : "shrUnsigned");
            e.writeLong(type);
        }
    }

    static void shf(Emitter e) {
        boolean left = e.modifiers.takeOne(".l", ".r") == 0;
        boolean clamps = clamps(e);
        long bits = e.operand(3) instanceof Operand.Immediate amount ? amount.as(Type.U32) : 0;
        if (bits > 0 && bits < Integer.SIZE) {
            int lowShift = (int) (left ? Integer.SIZE - bits : bits);
            e.read(1, Type.B32);
            e.code.loadConstant(lowShift).iushr();
            e.read(2, Type.B32);
            e.code.loadConstant(Integer.SIZE - lowShift).ishl().ior();
            e.write(e.modifiers.type(Integer.SIZE));
        } else {
            e.read(1, 3, Type.B32);
            e.constant(left);
            e.constant(clamps);
            finish(e, "shf");
        }
    }

    /** An operation that both {@link Integer} and {@link Long} have, giving a count or another word. */
    static void ofWord(Emitter e, String method, boolean counts) {
        Type type = e.modifiers.takeOne(".b32", ".b64") == 0 ? Type.B32 : Type.B64;
        e.read(1, type);
        e.call(type.isWide() ? Long.class : Integer.class, method);
        e.write(counts ? Type.U32 : type);
    }

    static void bfe(Emitter e) {
        Type type = e.modifiers.integerType();
        e.readLong(1, type);
        e.read(2, 3, Type.U32);
        e.constant(type.isSigned());
        e.call(BitOps.class, "bfe");
        e.writeLong(type);
    }

    static void bfi(Emitter e) {
        Type type = e.modifiers.integerType();
        e.readLong(1, type);
        e.readLong(2, type);
        e.read(3, 4, Type.U32);
        e.call(BitOps.class, "bfi");
        e.writeLong(type);
    }

    static void bfind(Emitter e) {
        Type type = e.modifiers.integerType();
        e.readLong(1, type);
        e.code.loadConstant(type.bits());
        e.constant(type.isSigned());
        e.constant(e.modifiers.take(".shiftamt"));
        e.call(BitOps.class, "bfind");
        e.write(Type.U32);
    }

    static void bmsk(Emitter e) {
        e.read(1, 2, Type.B32);
        e.constant(clamps(e));
        finish(e, "bmsk");
    }

    static void szext(Emitter e) {
        e.read(1, 2, Type.B32);
        e.constant(e.instruction.modifiers().contains(".s32"));
        e.constant(clamps(e));
        finish(e, "szext");
    }

    static void fns(Emitter e) {
        e.read(1, 3, Type.B32);
        finish(e, "fns");
    }

    static void lop3(Emitter e) {
        e.read(1, 4, Type.B32);
        finish(e, "lop3");
    }

    static void prmt(Emitter e) {
        e.read(1, 3, Type.B32);
        int mode = e.modifiers.takeAny(PERMUTE_MODES);
        if (mode >= 0) {
            e.code.loadConstant(PERMUTE_SELECTORS[mode]);
        }
        finish(e, mode < 0 ? "prmt" : "prmtByMode");
    }

    private static void finish(Emitter e, String method) {
        e.call(BitOps.class, method);
        e.write(e.modifiers.type(Integer.SIZE));
    }

    private static boolean clamps(Emitter e) {
        return e.modifiers.takeOne(".wrap", ".clamp") == 1;
    }

    private static void pack(Emitter e, List<Operand> sources, Type type) {
        Type lane = laneType(type, sources.size());
        for (int i = 0; i < sources.size(); i++) {
            e.read(sources.get(i), lane);
            e.convert(lane, type);
            if (i > 0) {
                e.code.loadConstant(i * lane.bits());
                e.op(type, Opcode.ISHL, Opcode.LSHL);
                e.op(type, Opcode.IOR, Opcode.LOR);
            }
        }
        e.write(type);
    }

    private static void unpack(Emitter e, List<Operand> targets, Type type) {
        Type lane = laneType(type, targets.size());
        e.read(1, type);
        for (int i = 0; i < targets.size(); i++) {
            if (i < targets.size() - 1) {
                e.op(type, Opcode.DUP, Opcode.DUP2);
            }
            if (i > 0) {
                e.code.loadConstant(i * lane.bits());
                e.op(type, Opcode.IUSHR, Opcode.LUSHR);
            }
            e.convert(type, lane);
            e.write(targets.get(i), lane);
        }
    }

    private static Type laneType(Type whole, int lanes) {
        if (lanes != 2 && lanes != 4) {
            throw Emitter.invalid("it packs 2 or 4 elements");
        }
        return Type.integer(whole.bits() / lanes, false);
    }
}
