package org.mocknccl.ptx.syntax;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import org.mocknccl.ptx.contract.PtxException;

/** A module's text. It stays off the heap, and everything else refers to it by byte position. */
public record Source(MemorySegment text) {
    public static final int MAX_BYTES = 256 << 20;
    private static final int MAX_QUOTED_BYTES = 200;

    public int length() {
        return (int) text.byteSize();
    }

    /** Puts the line and the text of the statement at fault in front of a failure's message. */
    public PtxException locate(PtxException failure) {
        int position = Math.min(failure.position(), length());
        if (position == PtxException.NOWHERE) {
            return failure;
        }
        int line = 1;
        for (int i = 0; i < position; i++) {
            line += text.get(JAVA_BYTE, i) == '\n' ? 1 : 0;
        }
        byte[] quoted = text.asSlice(position, Math.min(MAX_QUOTED_BYTES, length() - position))
                .toArray(JAVA_BYTE);
        String statement = new String(quoted, StandardCharsets.US_ASCII).split(";", 2)[0];
        return failure.within(
                "PTX line " + line + " `" + statement.replaceAll("[^!-~]+", " ").strip() + "`");
    }
}
