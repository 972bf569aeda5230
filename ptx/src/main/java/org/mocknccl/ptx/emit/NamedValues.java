package org.mocknccl.ptx.emit;

import java.util.List;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.SpecialRegisters;
import org.mocknccl.ptx.runtime.ThreadClock;
import org.mocknccl.ptx.syntax.Type;

/** Reads special registers and the addresses of functions. */
final class NamedValues {
    private NamedValues() {}

    /** Leaves out the clocks, for which a whole kernel is compiled differently. */
    static boolean differsByThread(String name) {
        return name.startsWith("%tid") || name.startsWith("%lane") || name.equals("%warpid");
    }

    /** Pushes the value and returns its type. */
    static Type read(Emitter e, String name) {
        int dot = name.indexOf('.');
        int axis = dot < 0 ? -1 : List.of(".x", ".y", ".z").indexOf(name.substring(dot));
        return switch (axis < 0 ? name : name.substring(0, dot + 1)) {
            case "%tid." -> special(e, "tid", axis);
            case "%ntid." -> special(e, "ntid", axis);
            case "%ctaid.", "%clusterid." -> special(e, "ctaid", axis);
            case "%nctaid.", "%nclusterid." -> special(e, "nctaid", axis);
            case "%laneid" -> special(e, "laneid");
            case "%warpid" -> special(e, "warpid");
            case "%lanemask_lt" -> special(e, "lanemask", 0b001);
            case "%lanemask_le" -> special(e, "lanemask", 0b011);
            case "%lanemask_eq" -> special(e, "lanemask", 0b010);
            case "%lanemask_ge" -> special(e, "lanemask", 0b110);
            case "%lanemask_gt" -> special(e, "lanemask", 0b100);
            case "%dynamic_smem_size" -> special(e, "dynamicSharedBytes");
            case "%total_smem_size" -> special(e, "totalSharedBytes");
            case "%smid", "%cluster_ctaid.", "%cluster_ctarank" -> constant(e, 0);
            case "%nsmid", "%cluster_nctaid.", "%cluster_nctarank" -> constant(e, 1);
            case "%nwarpid" -> constant(e, 64);
            // They locate the workspace of a cooperative launch, and no other launch has one.
            case "%envreg1", "%envreg2" -> constant(e, 0);
            case Image.RESERVED_SHARED -> constant(e, e.image.reservedShared().offsetBytes());
            case "%clock", "%clock64" -> clock(e, "cycles", 0);
            case "%clock_hi" -> clock(e, "cycles", Integer.SIZE);
            case "%globaltimer", "%globaltimer_lo" -> clock(e, "nanos", 0);
            case "%globaltimer_hi" -> clock(e, "nanos", Integer.SIZE);
            default -> function(e, name);
        };
    }

    private static Type special(Emitter e, String method, int... arguments) {
        e.thread();
        for (int argument : arguments) {
            e.code.loadConstant(argument);
        }
        e.call(SpecialRegisters.class, method);
        return Type.U32;
    }

    private static Type constant(Emitter e, int value) {
        e.code.loadConstant(value);
        return Type.U32;
    }

    private static Type clock(Emitter e, String unit, int shift) {
        e.thread();
        e.call(ThreadClock.class, unit);
        e.code.loadConstant(shift).lushr();
        return Type.U64;
    }

    private static Type function(Emitter e, String name) {
        long address = e.image.addressOfFunction(name);
        if (address == 0) {
            throw Emitter.unsupported(name + " is neither declared nor a supported special register");
        }
        e.code.loadConstant(address);
        return Type.U64;
    }
}
