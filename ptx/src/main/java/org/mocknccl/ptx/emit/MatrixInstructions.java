package org.mocknccl.ptx.emit;

import java.util.List;
import java.util.Locale;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Matrices;
import org.mocknccl.ptx.runtime.WarpOperation;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Space;
import org.mocknccl.ptx.syntax.Type;

/** {@code ldmatrix} and {@code mma}. They are warp operations whose sources and results are several registers. */
final class MatrixInstructions {
    private static final int ALL_LANES = -1;

    private MatrixInstructions() {}

    static void ldmatrix(Emitter e) {
        takeAll(e, ".sync", ".aligned", ".m8n8", ".b16");
        int tiles = 1 << e.modifiers.takeOne(".x1", ".x2", ".x4");
        e.thread();
        e.constant(e.modifiers.take(".trans") ? WarpOperation.LOAD_TRANSPOSED : WarpOperation.LOAD_MATRICES);
        Addresses.unchecked(e, 1);
        e.code.loadConstant(tiles);
        e.constant(e.modifiers.space() == Space.SHARED);
        meet(e);
    }

    /** Only with 16 by 8 results in f32. */
    static void mma(Emitter e) {
        takeAll(e, ".sync", ".aligned", ".row", ".col", ".f32", ".f32");
        String format = e.modifiers.takeName(".f16", ".bf16", ".tf32");
        takeAll(e, "." + format.toLowerCase(Locale.ROOT));
        int tiles = 1
                + (format.equals("TF32")
                        ? e.modifiers.takeOne(".m16n8k4", ".m16n8k8")
                        : e.modifiers.takeOne(".m16n8k8", ".m16n8k16"));
        bring(e, e.elements(1, 2 * tiles), Matrices.A);
        bring(e, e.elements(2, tiles), Matrices.B);
        bring(e, e.elements(3, 4), Matrices.RESULT);
        e.thread();
        e.constant(WarpOperation.valueOf("MULTIPLY_" + format));
        e.code.lconst_0().loadConstant(tiles).iconst_0();
        meet(e);
    }

    static void resume(Emitter e) {
        List<Operand> targets = e.elements(0);
        if (targets.size() > 4) {
            throw Emitter.invalid("it has more than four results");
        }
        for (int i = 0; i < targets.size(); i++) {
            fragment(e, Matrices.RESULT + i);
            e.code.iaload();
            e.write(targets.get(i), Type.B32);
        }
    }

    private static void bring(Emitter e, List<Operand> words, int first) {
        for (int i = 0; i < words.size(); i++) {
            fragment(e, first + i);
            e.read(words.get(i), Type.B32);
            e.code.iastore();
        }
    }

    private static void fragment(Emitter e, int index) {
        e.thread();
        e.call(GpuThread.class, "fragments");
        e.code.loadConstant(index);
    }

    private static void meet(Emitter e) {
        e.code.loadConstant(ALL_LANES);
        e.site();
        e.call(GpuThread.class, "synchronise");
    }

    private static void takeAll(Emitter e, String... words) {
        for (String word : words) {
            e.modifiers.takeOne(word);
        }
    }
}
