package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.PtxException;

/**
 * Runs the cases under {@code resources/instructions}, each on a block of 64 threads, alone and together. A case is a line:
 *
 * <pre>statements => expectations</pre>
 *
 * A letter stands for a kind of register: p and q predicates, h 16 bits, r and s 32 bits, d 64 bits, f an f32 and D an
 * f64. Among the statements, {@code %r} is the result register of that kind and {@code r:5} a fresh one that holds 5.
 * {@code %t} holds the thread's index, {@code %own} points to 32 bytes of its own, {@code %all} to 8 that all share,
 * and {@code sh} and {@code lo} are shared and local arrays. An expectation is {@code r:5} for every thread,
 * {@code r[3]:5} for thread 3, or the kind of failure followed by words of its message.
 */
class InstructionsTest {
    private static final int THREADS = 64;
    private static final String KINDS = "pqhrsdfD";
    private static final List<String> TYPES = List.of("pred", "pred", "b16", "b32", "b32", "b64", "f32", "f64");
    private static final Pattern VALUE = Pattern.compile("\\b([pqhrsdfD])(?:\\[(\\d+)])?:([-\\w.]+)");
    private static final String SET_ONCE = ".reg .%1$s %2$s; mov.%1$s %2$s, %3$s; ";

    /** The threads part and meet again, so the compiler cannot know that they hold the same value. */
    private static final String SET_IN_EACH_THREAD =
            SET_ONCE + ".reg .pred %2$sp; setp.lt.u32 %2$sp, %%t, 5; @%2$sp mov.%1$s %2$s, %3$s; ";

    private static final String KERNEL = """
            .entry k(.param .u64 out, .param .u64 own, .param .u64 all) {
              .reg .pred %p, %q; .reg .b16 %h; .reg .b32 %r, %s, %t; .reg .b64 %d, %out, %own, %all, %x;
              .reg .f32 %f; .reg .f64 %D; .shared .align 16 .b8 sh[256]; .local .align 16 .b8 lo[32];
              mov.u32 %t, %tid.x; ld.param.u64 %all, [all];
              ld.param.u64 %out, [out]; mad.wide.u32 %out, %t, 64, %out;
              ld.param.u64 %own, [own]; mad.wide.u32 %own, %t, 32, %own;
              STATEMENTS;
              selp.b64 %x, 1, 0, %p; st.b64 [%out], %x; selp.b64 %x, 1, 0, %q; st.b64 [%out+8], %x;
              st.b16 [%out+16], %h; st.b32 [%out+24], %r; st.b32 [%out+32], %s; st.b64 [%out+40], %d;
              st.f32 [%out+48], %f; st.f64 [%out+56], %D;
            }""";

    @TestFactory
    Stream<DynamicTest> cases() {
        return Stream.of(
                        "integer", "bits", "float", "convert", "compare", "memory", "control", "sync", "async",
                        "matrix")
                .flatMap(
                        file -> Resources.text("/instructions/" + file + ".txt").lines())
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> DynamicTest.dynamicTest(line, () -> {
                    check(line, ThreadOrder.ALONE, SET_ONCE);
                    check(line, ThreadOrder.TOGETHER, SET_ONCE);
                    check(line, ThreadOrder.TOGETHER, SET_IN_EACH_THREAD);
                }));
    }

    private static void check(String line, ThreadOrder order, String setUp) {
        String[] sides = line.split(" +=> ", 2);
        try (TestDevice device = new TestDevice(order)) {
            MemorySegment out = device.allocate(THREADS * 64);
            long[] arguments = {
                out.address(),
                device.allocate(THREADS * 32).address(),
                device.allocate(8).address()
            };
            String whole = KERNEL.replace("STATEMENTS", withRegisters(sides[0], setUp));
            // Threads that have local memory never run together.
            String text = sides[0].matches(".*(?<![.\\w])lo\\b.*")
                    ? whole
                    : whole.replace(".local .align 16 .b8 lo[32];", "");
            if (!VALUE.matcher(sides[1]).lookingAt()) {
                String[] failure = sides[1].split(" ", 2);
                assertThatExceptionOfType(PtxException.class)
                        .as(line)
                        .isThrownBy(() -> device.run(text, 1, THREADS, arguments))
                        .withMessageStartingWith("kernel k: PTX line 10 `")
                        .withMessageContaining(failure[1])
                        .matches(e -> e.kind().name().equals(failure[0]), failure[0]);
                return;
            }
            device.run(text, 1, THREADS, arguments);
            for (String expectation : sides[1].split(" +", -1)) {
                expect(line, expectation, out);
            }
        }
    }

    private static void expect(String line, String expectation, MemorySegment out) {
        Matcher value = VALUE.matcher(expectation);
        assertThat(value.matches()).as(line).isTrue();
        char kind = value.group(1).charAt(0);
        for (int thread = 0; thread < THREADS; thread++) {
            if (value.group(2) == null || Integer.parseInt(value.group(2)) == thread) {
                long actual = out.getAtIndex(JAVA_LONG, thread * 8L + KINDS.indexOf(kind));
                assertThat(Long.toHexString(actual))
                        .as("%s, in thread %d", line, thread)
                        .isEqualTo(Long.toHexString(bits(kind, value.group(3))));
            }
        }
    }

    private static String withRegisters(String statements, String template) {
        StringBuilder setUp = new StringBuilder();
        String rest = VALUE.matcher(statements).replaceAll(value -> {
            char kind = value.group(1).charAt(0);
            String name = "%v" + value.start();
            String literal =
                    (kind == 'f' ? "0f" : kind == 'D' ? "0d" : "0x") + Long.toHexString(bits(kind, value.group(3)));
            String type = TYPES.get(KINDS.indexOf(kind));
            setUp.append(template.formatted(type, name, literal));
            return name;
        });
        return setUp + rest;
    }

    /** A float may be given in decimal, or in hexadecimal with an exponent, such as 0x1p-24. */
    private static long bits(char kind, String text) {
        return switch (kind) {
            case 'f' -> Integer.toUnsignedLong(Float.floatToRawIntBits(Float.parseFloat(text)));
            case 'D' -> Double.doubleToRawLongBits(Double.parseDouble(text));
            default -> {
                BigInteger value = text.startsWith("0x") ? new BigInteger(text.substring(2), 16) : new BigInteger(text);
                yield value.longValue() & (kind == 'h' ? 0xffffL : kind == 'd' ? -1L : 0xffffffffL);
            }
        };
    }
}
