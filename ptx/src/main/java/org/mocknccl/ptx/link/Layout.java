package org.mocknccl.ptx.link;

import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.syntax.Variable;

/** Lays variables out one after another, each at its alignment. */
public final class Layout {
    private final String what;
    private final int limitBytes;
    private int sizeBytes;

    Layout(String what, int limitBytes) {
        this.what = what;
        this.limitBytes = limitBytes;
    }

    public static Layout forKernelParameters() {
        return new Layout("kernel parameters", 1 << 15);
    }

    /** Returns the variable's offset. */
    public int add(Variable variable) {
        long offset = alignUp(sizeBytes, variable.alignmentBytes());
        if (offset + variable.sizeBytes() > limitBytes) {
            throw new PtxException(
                    Kind.INVALID_PTX, variable.name() + " takes " + what + " past " + limitBytes + " bytes");
        }
        sizeBytes = (int) (offset + variable.sizeBytes());
        return (int) offset;
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    static long alignUp(long bytes, int alignmentBytes) {
        return (bytes + alignmentBytes - 1) & -alignmentBytes;
    }
}
