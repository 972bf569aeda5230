package org.mocknccl.ptx;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.mocknccl.ptx.Failures.assertFails;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Each limit on PTX refuses text that is just beyond it. */
class LimitsTest {

    static Stream<Arguments> beyond() {
        String symbols = IntStream.range(0, 1 << 18).mapToObj(n -> "v" + n).collect(joining(","));
        String returns = "{" + "ret;".repeat((1 << 18) - 1) + "}";
        return Stream.of(
                arguments("more than 262144 symbols", ".global .u8 " + symbols + "; .entry k() {}"),
                arguments("longer than 65536 bytes", ".entry " + "k".repeat(65_537)),
                arguments("whole number from 0 to", ".global .b64 x[1048576][131073];"),
                arguments("more than 64 deep", ".entry k() " + "{".repeat(65) + "}".repeat(65)),
                arguments("more than 64 deep", ".global .u8 x[] = " + "{".repeat(65) + "1" + "}".repeat(65) + ";"),
                arguments("more than 262144 statements", ".entry k() {" + ";".repeat(262_145) + "}"),
                arguments("more than 4096 operands", ".entry k() { add " + "1,".repeat(4096) + "1; }"),
                arguments("more than 32768 parameters", ".func f(" + ".param .u8 p,".repeat(32_768) + ".param .u8 p);"),
                arguments("function has more than 5000000 tokens", ".entry k() " + branches(1220, "")),
                arguments(
                        "reaches more than 5000000 tokens",
                        ".func f() " + branches(610, "") + ".entry k() " + branches(610, "call f;")),
                arguments(
                        "more than 524288 instructions",
                        ".func f() " + returns + ".func g() " + returns + ".entry k() { call f; call g; }"),
                arguments("kernel parameters past 32768", ".entry k(.param .b8 p[32769]) {}"),
                arguments("shared memory past 262144", ".entry k() { .shared .b8 x[262145]; st.u8 [x], 1; }"),
                arguments("local memory past 524288", ".entry k() { .local .b8 x[524289]; }"));
    }

    /** A short body that grows in the parser, since each branch gets all 4096 targets. */
    private static String branches(int count, String more) {
        return "{ T: .branchtargets " + "L,".repeat(4095) + "L; L: " + "brx.idx 0, T;".repeat(count) + more + "}";
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("beyond")
    void refuses(String words, String text) {
        assertFails(Kind.INVALID_PTX, words, () -> {
            try (PtxModule module = PtxModule.of(TestDevice.HEADER + text)) {
                module.kernel("k").orElseThrow().compile();
            }
        });
    }

    @Test
    @SuppressWarnings("restricted")
    void refusesALongModuleWithoutReadingIt() {
        MemorySegment unmapped = MemorySegment.NULL.reinterpret((256 << 20) + 1);

        assertFails(Kind.INVALID_PTX, "longer than 268435456 bytes", () -> PtxModule.of(unmapped));
    }
}
