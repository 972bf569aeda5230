package org.mocknccl.ptx.fatbin;

import io.airlift.compress.v3.lz4.Lz4JavaDecompressor;
import io.airlift.compress.v3.zstd.ZstdJavaDecompressor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * One image in a fatbin: PTX or machine code for one architecture, such as 90 for compute capability 9.0.
 *
 * @param specific whether it may use features of only that architecture or family, as with {@code sm_90a}
 */
public record Entry(
        int kind, int architecture, boolean specific, Compression compression, MemorySegment stored, long rawBytes) {
    public static final int PTX = 1;
    public static final int MACHINE_CODE = 2;

    public enum Compression {
        NONE,
        LZ4,
        ZSTD
    }

    /** The image itself, in memory of {@code arena}. */
    public MemorySegment unpack(Arena arena, long maxBytes) {
        if (rawBytes <= 0 || rawBytes > maxBytes) {
            throw Container.damaged("an image claims " + rawBytes + " bytes, and the limit is " + maxBytes);
        }
        MemorySegment raw = arena.allocate(rawBytes);
        long unpackedBytes;
        try {
            unpackedBytes = switch (compression) {
                case NONE -> raw.copyFrom(stored).byteSize();
                case LZ4 -> new Lz4JavaDecompressor().decompress(stored, raw);
                case ZSTD -> new ZstdJavaDecompressor().decompress(stored, raw);
            };
        } catch (RuntimeException e) {
            // Besides their own exception, the decoders let index and argument errors escape on bad input.
            throw Container.damaged("its " + compression + " data does not decode: " + e.getMessage());
        }
        if (unpackedBytes != rawBytes) {
            throw Container.damaged("an image claims " + rawBytes + " bytes but holds " + unpackedBytes);
        }
        return raw;
    }
}
