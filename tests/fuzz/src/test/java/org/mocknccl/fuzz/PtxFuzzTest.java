package org.mocknccl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.mocknccl.ptx.ModuleInstance;
import org.mocknccl.ptx.PtxModule;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Text is indexed, linked and compiled, and its variables are initialised, or a {@link PtxException} says why not. */
class PtxFuzzTest extends FuzzTarget {
    private static final int MAX_VARIABLE_BYTES = 1 << 16;
    private static final List<String> VARIABLES = List.of("a", "b", "c");
    private static final String HEADER = ".version 8.8\n.target sm_90a, debug\n.address_size 64\n";

    private static final String DECLARATIONS = HEADER + """
        .file 1 "a\\"{.cu" // }
        .const .align 8 .f32 a[2][2] = {{1.0e+1, 0fC0000000}, {-1, 0d3FF0000000000000}};
        .visible .global .attribute(.managed) .u64 b[] = {generic(a)+4, b, f, 0xFF00(a), 017, 0b11U, WARP_SZ};
        .weak .global .v2 .u16 c; .extern .shared .align 16 .b8 dynamic[]; /* { */
        .func f() { ret; }
        .entry k(.param .u64 .ptr .global .align 1 p, .param .b8 q[20]) .maxntid 16, 4 .minnctapersm 2 {
          .reg .b32 %r<3>; .reg .v2 .b32 %v; .pragma "nounroll";
          .loc 1 2 3
          ld.const.v2.b32 %v, [a+8]; st.shared.u32 [dynamic], %v.x; ld.param.u32 %r1, [q+4];
        }
        .entry empty(.param .u32 p) .reqntid 1 { .reg .b32 %r; ld.param.u32 %r, [p]; L: ret; }
        .section .debug_str { .b8 0 }
        """;

    private static final String CALLS = HEADER + """
        .extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);
        .func (.param .b32 y) f(.param .b32 x) { .reg .b32 %r; ld.param.b32 %r, [x]; st.param.b32 [y], %r; ret; }
        .func (.param .b32 y) g(.param .b32 x); .alias g, f;
        .entry k() {
          .reg .b64 %d; .param .b32 in, out; .param .b64 s, t;
          { call.uni (out), g, (in); } call (out), vprintf, (s, t);
          P: .callprototype (.param .b32 _) _ (.param .b32 _);
          mov.u64 %d, f; call (out), %d, (in), P;
        }
        """;

    /** Declares what the cases of the ptx module's InstructionsTest use. */
    private static final String KERNEL = HEADER + """
        .entry k(.param .u64 all) {
        .reg .pred %p, %q; .reg .b16 %h; .reg .b32 %r, %s, %t; .reg .b64 %d, %own, %all, %x;
        .reg .f32 %f; .reg .f64 %D; .shared .b8 sh[256]; .local .b8 lo[32];
        """;

    @Override
    protected List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(utf8(DECLARATIONS, CALLS));
        try (Stream<Path> files = Files.list(SOURCE.resolve("ptx/src/test/resources/instructions"))) {
            for (Path file : files.sorted().toList()) {
                for (String line : Files.readAllLines(file)) {
                    if (line.matches("[^#].* => [a-zD][:\\[].*")) {
                        String statements = line.substring(0, line.indexOf(" => "));
                        seeds.addAll(utf8(KERNEL + statements.replaceAll("\\b([pqhrsdfD]):[-\\w.]+", "%$1") + ";}"));
                    }
                }
            }
        }
        return seeds;
    }

    @Override
    protected List<byte[]> pastFailures() {
        return utf8(
                HEADER + ".entry k() {} .alias k, f;",
                HEADER + ".extern .func (.shared .b32 n) f(); .entry k() { call f; }",
                HEADER + ".func f(); .alias f, g; .entry k() { .reg .b64 %d; mov.u64 %d, f; call %d; }",
                HEADER + ".global .u8 a; .entry k() { @a ret; }",
                HEADER + ".global .u8 a; .entry k() { .reg .pred %p; mov.pred %p, !a; }");
    }

    @Override
    protected boolean accepts(byte[] input) {
        try (PtxModule module = PtxModule.of(MemorySegment.ofArray(input));
                Arena arena = Arena.ofConfined()) {
            var _ = module.hasEmptyKernel();
            for (String name : module.kernelNames()) {
                assertThat(module.kernel(name).orElseThrow().name()).isEqualTo(name);
                module.kernel(name).orElseThrow().compile();
            }
            ModuleInstance instance = module.instantiate(
                    _ -> null,
                    (bytes, alignment) -> bytes > MAX_VARIABLE_BYTES
                            ? 0
                            : arena.allocate(bytes, alignment).address(),
                    _ -> {});
            VARIABLES.forEach(instance::variable);
            return true;
        } catch (PtxException refusal) {
            assertThat(refusal.kind()).isIn(Kind.INVALID_PTX, Kind.UNSUPPORTED, Kind.OUT_OF_MEMORY);
            assertThat(refusal.getMessage()).isNotBlank();
            return false;
        }
    }
}
