package org.mocknccl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.lz4.Lz4JavaCompressor;
import io.airlift.compress.v3.zstd.ZstdJavaCompressor;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.mocknccl.ptx.Fatbin;
import org.mocknccl.ptx.PtxModule;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** A fatbin gives a module for an architecture that it lists, or a {@link PtxException} says why not. */
class FatbinFuzzTest extends FuzzTarget {
    private static final int DEVICE_ARCHITECTURE = 90;
    private static final int PTX = 1;
    private static final int MACHINE_CODE = 2;

    private static final byte[] TEXT = Stream.iterate(1, n -> n < 40, n -> n + 1)
            .map(n -> ".entry k" + n * n * n + "() { ret; }\n")
            .reduce(".version 8.8\n.target sm_90\n", String::concat)
            .getBytes(StandardCharsets.US_ASCII);

    @Override
    protected List<byte[]> seeds() {
        byte[] lz4 = entry(PTX, 80, 0x2000, packed(new Lz4JavaCompressor()));
        byte[] zstd = entry(PTX, 90, 0x8000, packed(new ZstdJavaCompressor()));
        byte[] machineCode = entry(MACHINE_CODE, 90, 0x100000, new byte[8]);
        return List.of(fatbin(entry(PTX, 120, 0, TEXT)), fatbin(lz4), fatbin(zstd), fatbin(machineCode, lz4, zstd));
    }

    @Override
    protected boolean accepts(byte[] input) {
        try {
            Fatbin fatbin = Fatbin.of(MemorySegment.ofArray(input));
            assertThat(fatbin.bestPtxArchitecture(DEVICE_ARCHITECTURE)).isIn(fatbin.ptxArchitectures());
            var _ = fatbin.ptxReplacesOtherCode(DEVICE_ARCHITECTURE);
            try (PtxModule _ = fatbin.load(DEVICE_ARCHITECTURE)) {
                assertThat(fatbin.ptxBytes(DEVICE_ARCHITECTURE)).isBetween(1L, 256L << 20);
                return true;
            }
        } catch (PtxException refusal) {
            assertThat(refusal.kind()).isIn(Kind.DAMAGED_FATBIN, Kind.NO_PTX, Kind.INVALID_PTX, Kind.UNSUPPORTED);
            assertThat(refusal.getMessage()).isNotBlank();
            return false;
        }
    }

    private static byte[] packed(Compressor compressor) {
        byte[] out = new byte[compressor.maxCompressedLength(TEXT.length)];
        return Arrays.copyOf(out, compressor.compress(TEXT, 0, TEXT.length, out, 0, out.length));
    }

    private static byte[] entry(int kind, int architecture, long flags, byte[] payload) {
        return ByteBuffer.allocate(64 + payload.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(kind)
                .putInt(64)
                .putLong(payload.length)
                .putInt(payload.length)
                .putInt(28, architecture)
                .putLong(40, flags)
                .putLong(56, TEXT.length)
                .put(64, payload)
                .array();
    }

    private static byte[] fatbin(byte[]... entries) {
        ByteBuffer out = ByteBuffer.allocate(1 << 12).order(ByteOrder.LITTLE_ENDIAN);
        Stream.of(entries).forEach(out.putLong(0x0010_0001_BA55ED50L).position(16)::put);
        return Arrays.copyOf(out.putLong(8, out.position() - 16).array(), out.position());
    }
}
