package org.mocknccl.ptx.emit;

import static org.mocknccl.ptx.math.FloatOps.EQUAL;
import static org.mocknccl.ptx.math.FloatOps.GREATER;
import static org.mocknccl.ptx.math.FloatOps.LESS;
import static org.mocknccl.ptx.math.FloatOps.UNORDERED;

import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.util.List;
import org.mocknccl.ptx.math.BranchFree;
import org.mocknccl.ptx.math.FloatOps;
import org.mocknccl.ptx.math.Rounding;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/** Comparisons and selections. */
final class Comparisons {
    /** Indexed by the mask of the outcomes that satisfy each, less one. */
    private static final String[] RELATIONS = {
        ".lt", ".eq", ".le", ".gt", ".ne", ".ge", ".num", ".nan", ".ltu", ".equ", ".leu", ".gtu", ".neu", ".geu"
    };

    private static final Opcode[] COMBINERS = {Opcode.IAND, Opcode.IOR, Opcode.IXOR};

    private Comparisons() {}

    static void setp(Emitter e) {
        Type type = e.modifiers.type();
        int relation = relation(e, type);
        int flags = e.modifiers.take(".ftz") ? Rounding.FLUSH : 0;
        int combiner = e.modifiers.takeAny(".and", ".or", ".xor");
        List<Operand> targets = e.elements(0, e.elements(0).size() > 1 ? 2 : type.lanes());
        for (int i = 0; i < targets.size(); i++) {
            // A second destination takes the upper lane of a packed type, and else the opposite answer.
            compare(e, type, type.lanes() > 1 ? i : 0, relation, flags);
            if (i >= type.lanes()) {
                e.code.iconst_1().ixor();
            }
            combine(e, combiner);
        }
        for (Operand target : targets.reversed()) {
            e.write(target, Type.PRED);
        }
    }

    static void set(Emitter e) {
        Type result = e.modifiers.type();
        Type type = e.modifiers.type();
        int relation = relation(e, type);
        int flags = e.modifiers.take(".ftz") ? Rounding.FLUSH : 0;
        int combiner = e.modifiers.takeAny(".and", ".or", ".xor");
        int truth = switch (result) {
            case F32 -> Float.floatToRawIntBits(1);
            case F16, F16X2 -> Float.floatToFloat16(1);
            case BF16, BF16X2 -> Float.floatToRawIntBits(1) >>> Short.SIZE;
            case U16, S16, U32, S32 -> type.lanes() > 1 ? 0xffff : -1;
            default -> throw Emitter.invalid("it cannot give a result of type " + result);
        };
        for (int lane = 0; lane < type.lanes(); lane++) {
            compare(e, type, lane, relation, flags);
            combine(e, combiner);
            e.code.loadConstant(truth).imul();
            Floats.joinLane(e, type, lane);
        }
        e.write(result);
    }

    static void selp(Emitter e) {
        Type type = e.modifiers.type();
        e.read(3, Type.PRED);
        select(e, type);
    }

    static void slct(Emitter e) {
        Type type = e.modifiers.type();
        Type selector = e.modifiers.type(Integer.SIZE);
        if (selector.isFloat()) {
            Floats.read(e, 3, selector, 0, e.modifiers.take(".ftz") ? Rounding.FLUSH : 0);
            e.code.dconst_0();
            e.call(FloatOps.class, "relate");
            isAnyOf(e, EQUAL | GREATER);
        } else {
            e.read(3, selector);
            e.code.loadConstant(Integer.SIZE - 1).iushr().iconst_1().ixor();
        }
        select(e, type);
    }

    /** Turns the outcome on the stack, which has one bit set, into a predicate. */
    static void isAnyOf(Emitter e, int mask) {
        e.code.loadConstant(mask).iand().ineg().loadConstant(Integer.SIZE - 1).iushr();
    }

    /** Selects by mask, because a branch on random data is mispredicted and a rare one makes the JIT start over. */
    private static void select(Emitter e, Type type) {
        e.code.ineg();
        if (type.isWide()) {
            e.code.i2l();
        }
        e.read(1, 2, type);
        e.op(type, Opcode.IXOR, Opcode.LXOR);
        e.op(type, Opcode.IAND, Opcode.LAND);
        e.read(2, type);
        e.op(type, Opcode.IXOR, Opcode.LXOR);
        e.write(type);
    }

    private static int relation(Emitter e, Type type) {
        int unsigned = type.isFloat() || type.isSigned() ? -1 : e.modifiers.takeAny(".lo", ".ls", ".hi", ".hs");
        if (unsigned >= 0) {
            return (unsigned < 2 ? LESS : GREATER) | (unsigned % 2 == 1 ? EQUAL : 0);
        }
        int relation = e.modifiers.takeOne(RELATIONS) + 1;
        if (!type.isFloat() && relation >= UNORDERED - 1) {
            throw Emitter.invalid("integers are never unordered");
        }
        return relation;
    }

    private static void compare(Emitter e, Type type, int lane, int relation, int flags) {
        if (type.isFloat()) {
            Floats.read(e, 1, type, lane, flags);
            Floats.read(e, 2, type, lane, flags);
            e.call(FloatOps.class, "relate");
            isAnyOf(e, relation);
            return;
        }
        if (e.method.avoidsBranches()) {
            compareWithoutBranch(e, type, relation);
            return;
        }
        if (relation == EQUAL || relation == (LESS | GREATER)) {
            e.read(1, 2, type);
        } else {
            IntegerInstructions.readOrdered(e, 1, type);
            IntegerInstructions.readOrdered(e, 2, type);
        }
        if (type.isWide()) {
            e.code.lcmp().iconst_0();
        }
        Opcode test = switch (relation) {
            case LESS -> Opcode.IF_ICMPLT;
            case EQUAL -> Opcode.IF_ICMPEQ;
            case GREATER -> Opcode.IF_ICMPGT;
            case LESS | EQUAL -> Opcode.IF_ICMPLE;
            case GREATER | EQUAL -> Opcode.IF_ICMPGE;
            default -> Opcode.IF_ICMPNE;
        };
        Label holds = e.code.newLabel();
        Label end = e.code.newLabel();
        e.code.branch(test, holds)
                .iconst_0()
                .goto_(end)
                .labelBinding(holds)
                .iconst_1()
                .labelBinding(end);
    }

    private static void compareWithoutBranch(Emitter e, Type type, int relation) {
        // A relation that allows equality is the opposite of one that does not.
        boolean opposite = (relation & EQUAL) != 0;
        int strict = (opposite ? ~relation : relation) & (LESS | GREATER);
        if (strict == (LESS | GREATER)) {
            e.read(1, 2, type);
            e.call(BranchFree.class, "differs", IntegerInstructions.primitive(type));
        } else {
            IntegerInstructions.readOrdered(e, strict == LESS ? 1 : 2, type);
            IntegerInstructions.readOrdered(e, strict == LESS ? 2 : 1, type);
            e.call(BranchFree.class, "less", IntegerInstructions.primitive(type));
        }
        if (opposite) {
            e.code.iconst_1().ixor();
        }
    }

    private static void combine(Emitter e, int combiner) {
        if (combiner >= 0) {
            e.read(3, Type.PRED);
            e.op(COMBINERS[combiner]);
        }
    }
}
