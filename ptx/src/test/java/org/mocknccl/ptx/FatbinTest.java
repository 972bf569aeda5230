package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mocknccl.ptx.Failures.assertFails;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.lz4.Lz4JavaCompressor;
import io.airlift.compress.v3.zstd.ZstdJavaCompressor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.ptx.contract.PtxException.Kind;

class FatbinTest {
    private static final int PLAIN = 0;
    private static final int LZ4 = 0x2000;
    private static final int ZSTD = 0x8000;

    @ParameterizedTest
    @CsvSource({"70, 80", "80, 80", "89, 80", "90, 90", "100, 90", "121, 120"})
    void choosesTheNewestPtxThatFitsOrElseTheOldest(int device, int chosen) {
        Fatbin fatbin = Fatbin.of(MemorySegment.ofArray(fatbin(entry(120, LZ4), entry(80, PLAIN), entry(90, ZSTD))));
        assertThat(fatbin.ptxArchitectures()).containsExactly(80, 90, 120);
        assertThat(fatbin.bestPtxArchitecture(device)).isEqualTo(chosen);
        try (PtxModule module = fatbin.load(device)) {
            assertThat(module.architecture()).isEqualTo(chosen);
        }
    }

    @Test
    void followsAWrapperAndSurvivesWildAddresses() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment header = arena.allocateFrom(ValueLayout.JAVA_BYTE, fatbin(entry(90, ZSTD)));
            MemorySegment wrapper = arena.allocate(24, 8);
            wrapper.set(JAVA_INT, 0, 0x466243B1);
            wrapper.set(JAVA_LONG, 8, header.address());
            assertThat(Fatbin.at(wrapper.address()).ptxArchitectures()).containsExactly(90);
            assertThat(Fatbin.at(header.address()).ptxArchitectures()).containsExactly(90);

            header.set(ValueLayout.JAVA_LONG_UNALIGNED, 8, 1L << 46);
            assertFails(Kind.DAMAGED_FATBIN, "runs past the end", () -> Fatbin.at(header.address()));
            for (long wild : new long[] {0, 8, -1, Long.MAX_VALUE}) {
                wrapper.set(JAVA_LONG, 8, wild);
                assertFails(Kind.DAMAGED_FATBIN, "only 0 bytes", () -> Fatbin.at(wild));
                assertFails(Kind.DAMAGED_FATBIN, "only 0 bytes", () -> Fatbin.at(wrapper.address()));
            }
        }
    }

    @Test
    void refusesAHugeRawSizeBeforeAllocating() {
        byte[] entry = entry(90, ZSTD);
        little(entry).putLong(56, 1L << 40);
        Fatbin fatbin = Fatbin.of(MemorySegment.ofArray(fatbin(entry)));
        assertFails(Kind.DAMAGED_FATBIN, "the limit is 268435456", () -> fatbin.load(90));
    }

    @Test
    void holdsUpTo4096Entries() {
        byte[][] entries = new byte[4097][];
        Arrays.fill(entries, entry(90, PLAIN));
        byte[] most = fatbin(Arrays.copyOf(entries, 4096));

        assertThat(Fatbin.of(MemorySegment.ofArray(most)).ptxArchitectures()).containsExactly(90);
        assertFails(
                Kind.DAMAGED_FATBIN, "more than 4096 entries", () -> Fatbin.of(MemorySegment.ofArray(fatbin(entries))));
    }

    private static byte[] entry(int architecture, int flags) {
        byte[] text = (TestDevice.HEADER.replace("90", "" + architecture) + """
                .global .u32 table[2] = {1, 2};
                .entry k(.param .u64 out) {
                  .reg .b64 %rd<3>; .reg .b32 %r<3>; .reg .pred %p;
                  ld.param.u64 %rd1, [out]; ld.global.u32 %r1, [table+4];
                L: add.s32 %r1, %r1, 1; setp.lt.s32 %p, %r1, 9; @%p bra L;
                  st.global.u32 [%rd1], %r1;
                }""").getBytes(StandardCharsets.US_ASCII);
        byte[] payload = text;
        if (flags != PLAIN) {
            Compressor compressor = flags == LZ4 ? new Lz4JavaCompressor() : new ZstdJavaCompressor();
            payload = new byte[compressor.maxCompressedLength(text.length)];
            payload = Arrays.copyOf(payload, compressor.compress(text, 0, text.length, payload, 0, payload.length));
        }
        byte[] entry = new byte[64 + payload.length];
        little(entry)
                .putShort(0, (short) 1)
                .putInt(4, 64)
                .putLong(8, payload.length)
                .putInt(16, payload.length)
                .putInt(28, architecture)
                .putLong(40, flags)
                .putLong(56, text.length)
                .put(64, payload);
        return entry;
    }

    private static byte[] fatbin(byte[]... entries) {
        int bytes = Stream.of(entries).mapToInt(entry -> entry.length).sum();
        byte[] fatbin = new byte[16 + bytes];
        ByteBuffer whole = little(fatbin)
                .putInt(0xBA55ED50)
                .putShort((short) 1)
                .putShort((short) 16)
                .putLong(bytes);
        Stream.of(entries).forEach(whole::put);
        return fatbin;
    }

    private static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
