package org.mocknccl.generator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratorTest {
    private static final String OPENING = """
            [types]
            int: int
            long: cudaStream_t
            struct: dim3
            [SomeCalls]
            """;

    @Test
    void aPerThreadExportTurnsStreamZeroIntoThePerThreadStream() {
        List<Row> rows = parse("cudaError_t cudaRun(dim3 grid, int n,\n    cudaStream_t stream = 0); ptsz method=run");
        assertThat(source("libcudart.so.13", rows))
                .containsSubsequence(
                        "{(int64_t)&grid, (int64_t)n, (int64_t)stream}",
                        "\"cudaRun\");",
                        "{(int64_t)&grid, (int64_t)n, or_per_thread_stream(stream)}",
                        "\"cudaRun_ptsz\");");
        assertThat(Dispatcher.source(rows))
                .contains("SomeCalls.run(longAt(arguments + 0), (int) longAt(arguments + 8), longAt(arguments + 16))");
        assertThat(Prototypes.publicHeader(Api.RUNTIME, rows))
                .contains("#define cudaRun cudaRun_ptsz", "cudaStream_t stream MOCKNCCL_DEFAULT(0));");
    }

    @Test
    void javaIsToldTheDefaultStreamWhereNoParameterNamesOne() {
        List<Row> rows = parse("cudaError_t cudaFill(void *to); ptds");
        assertThat(source("libcudart.so.12", rows))
                .containsSubsequence("{(int64_t)to, 0}", "{(int64_t)to, or_per_thread_stream(NULL)}");
        assertThat(Dispatcher.source(rows)).contains("cudaFill(longAt(arguments + 0), longAt(arguments + 8))");
    }

    @Test
    void eachRuntimeGetsItsOwnVariant() {
        List<Row> rows = parse("cudaError_t cudaGet(int old); 12\ncudaError_t cudaGet(int *young); 13");
        assertThat(source("libcudart.so.12", rows)).contains("int old").doesNotContain("young");
        assertThat(source("libcudart.so.13", rows)).contains("int *young").doesNotContain("old");
    }

    @Test
    void rowsCanShareAMethodByGivingItAConstant() {
        List<Row> rows = parse("cublasStatus_t cublasSscale(void *x); method=scale with=CUDA_R_32F");
        assertThat(source("libcublas.so.13", rows)).contains("{(int64_t)x, CUDA_R_32F}");
        assertThat(Dispatcher.source(rows)).contains("scale(longAt(arguments + 0), (int) longAt(arguments + 8))");
    }

    @Test
    void bracesInBareNamesExpand() {
        assertThat(parse("[unsupported]\ncublas{S,D}rot{,_64}"))
                .map(Row::name)
                .containsExactly("cublasSrot", "cublasSrot_64", "cublasDrot", "cublasDrot_64");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cudaError_t cudaA(float x)             | float is missing from [types]
            cudaError_t cudaA(void); quick         | unknown attribute quick
            cudaA                                  | expected a C signature: cudaA
            cudaError_t cudaFirst(int again); 12   | cudaFirst is listed twice
            """)
    void aBadRowIsNamedByItsLine(String row, String message) {
        assertThatThrownBy(() -> parse("cudaError_t cudaFirst(void)\n" + row)).hasMessage("api.table:7: " + message);
    }

    private static List<Row> parse(String rows) {
        return TableParser.parse((OPENING + rows).lines().toList());
    }

    private static String source(String soname, List<Row> rows) {
        return Exports.LIBRARIES.stream()
                .filter(library -> library.soname().equals(soname))
                .findFirst()
                .orElseThrow()
                .source(rows);
    }
}
