package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random kernels, up to many times the size of a JVM method, against the same steps done in Java. */
class LargeKernelTest {
    private static final int THREADS = 4;
    private static final int PASSES = 40;

    @ParameterizedTest
    @CsvSource({"1, 30, 4", "2, 600, 20", "3, 12000, 50", "4, 3000, 2000"})
    void keepsEveryValueAcrossCutsLoopsAndShuffles(long seed, int steps, int registers) {
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder("""
                .entry k(.param .u64 out) {
                  .reg .b64 %%x<%d>, %%out; .reg .b32 %%pass, %%lo, %%hi; .reg .pred %%p; mov.u32 %%pass, 0;
                """.formatted(registers));
        long[][] expected = new long[THREADS][registers];
        for (int r = 0; r < registers; r++) {
            text.append("mad.wide.u32 %%x%d, %%tid.x, 77, %d;\n".formatted(r, r));
            for (int t = 0; t < THREADS; t++) {
                expected[t][r] = t * 77L + r;
            }
        }
        text.append("TOP:\n");
        List<Consumer<long[][]>> model = new ArrayList<>();
        for (int i = 0; i < steps; i++) {
            model.add(step(text, i, random, registers));
        }
        text.append("add.u32 %pass, %pass, 1; setp.lt.u32 %p, %pass, " + PASSES + "; @%p bra TOP;\n");
        text.append("ld.param.u64 %out, [out]; mad.wide.u32 %out, %tid.x, " + 8 * registers + ", %out;\n");
        for (int r = 0; r < registers; r++) {
            text.append("st.u64 [%%out+%d], %%x%d;\n".formatted(8 * r, r));
        }
        for (int pass = 0; pass < PASSES; pass++) {
            model.forEach(step -> step.accept(expected));
        }

        try (TestDevice device = new TestDevice()) {
            MemorySegment out = device.allocate(8L * registers * THREADS);
            device.run(text + "}", 1, THREADS, out.address());
            assertThat(out.toArray(JAVA_LONG))
                    .isEqualTo(Stream.of(expected).flatMapToLong(Arrays::stream).toArray());
        }
    }

    /** Wide vectors make far more code than their count suggests, so the first cut of this kernel is too coarse. */
    @Test
    void cutsAgainWhenAPartComesOutTooLong() {
        String add = "red.global.add.v8.f16 [%d], {%h, %h, %h, %h, %h, %h, %h, %h};\n";
        String text = ".entry k(.param .u64 out) { .reg .b64 %d; .reg .b16 %h; ld.param.u64 %d, [out]; mov.b16 %h, 1;"
                + add.repeat(500) + "}";
        try (TestDevice device = new TestDevice()) {
            MemorySegment out = device.allocate(16);
            device.run(text, 1, 1, out.address());
            assertThat(out.toArray(ValueLayout.JAVA_SHORT)).containsOnly((short) 500);
        }
    }

    private static Consumer<long[][]> step(StringBuilder text, int index, Random random, int registers) {
        int d = random.nextInt(registers);
        int a = random.nextInt(registers);
        int kind = random.nextInt(20);
        long odd = random.nextLong() | 1;
        String step = switch (kind) {
            case 0 -> "mov.b64 {%lo, %hi}, A; shfl.sync.bfly.b32 %lo, %lo, 1, 31, -1; mov.b64 D, {%hi, %lo};";
            case 1, 2, 3 -> "setp.lt.s64 %p, A, 0; @%p bra SKIP; not.b64 D, D; SKIP:";
            default -> "mad.lo.s64 D, D, " + odd + ", A;";
        };
        text.append(step.replace("A", "%x" + a).replace("D", "%x" + d).replace("SKIP", "S" + index))
                .append('\n');
        return x -> {
            long[] sources = Stream.of(x).mapToLong(thread -> thread[a]).toArray();
            for (int t = 0; t < THREADS; t++) {
                x[t][d] = switch (kind) {
                    case 0 -> (sources[t ^ 1] << 32) | (sources[t] >>> 32);
                    case 1, 2, 3 -> sources[t] < 0 ? x[t][d] : ~x[t][d];
                    default -> x[t][d] * odd + sources[t];
                };
            }
        };
    }
}
