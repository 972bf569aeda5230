package org.mocknccl.e2e.blas;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Require;

class BlasTest {
    private static final Path SOURCES = Path.of("src/test/c");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void preloadingLibncclAnswersEveryFormOfGemm(int cuda) throws IOException {
        assertThat(run(cuda, "values")).isEmpty();
    }

    @Test
    void aRefusalNamesItsCauseOnce() throws IOException {
        assertThat(run(12, "refusals")
                        .replaceAll("0x\\w+", "0x")
                        .replace("mocknccl: ", "")
                        .lines())
                .containsExactly(
                        "cublasSgemm_v2: ldb is 1, but must be at least 2",
                        "cublasSgemm_v2: B of a GEMM: 24 bytes at 0x overrun the allocation of 16 bytes at 0x",
                        "cublasSgemm_v2: alpha is NULL",
                        "cublasSgemmEx: computing in F32 with A in F16, B in F32, C in F32 and the result in F32 is not supported",
                        "cublasLtMatmulDescSetAttribute: attribute 17 of a matmul descriptor is not supported",
                        "cublasLtMatmulDescSetAttribute: attribute 3 of a matmul descriptor has 4 bytes, not 1",
                        "cublasLtMatmul: the shapes do not fit: op(A) is 1 by 2, op(B) 1 by 2, C 1 by 2 and D 1 by 2",
                        "cublasLtMatrixLayoutDestroy: a matmul descriptor was passed in place of a matrix layout",
                        "cublasStrsm_v2: this function is not supported",
                        "cudnnCreate: this function is not supported",
                        "cublasSetStream_v2: handle 0x has been destroyed");
    }

    @Test
    void everyConstantAndPrototypeIsNvidias() throws IOException {
        var source = new StringBuilder("""
                #include <cublasLt.h>
                typedef struct __half __half;
                #include <mocknccl/cublas_functions.h>
                #include <mocknccl/cublasLt_functions.h>
                _Static_assert(sizeof(cublasLtMatmulHeuristicResult_t) == 96, "");
                """);
        Pattern.compile("(CU\\w+) = (-?\\d+)")
                .matcher(Files.readString(Dist.INCLUDE.resolve("mocknccl/cublas.h")))
                .results()
                .forEach(constant -> source.append(
                        "_Static_assert(%1$s == %2$s, \"%1$s\");\n".formatted(constant.group(1), constant.group(2))));
        assertThat(source).contains("CUBLAS_OP_T == 1");
        Path runtime = Require.directory("NVIDIA_CUDA12_PREFIX").resolve("targets/x86_64-linux/include");
        cc(
                "-fsyntax-only",
                "-isystem" + nvidiaInclude(),
                "-isystem" + runtime,
                "-idirafter" + Dist.INCLUDE,
                write("check.c", source));
    }

    /** NVIDIA's code would take our handle for a pointer. */
    @Test
    void noFunctionThatTakesAHandleIsLeftToNvidia() throws IOException {
        String headers = Files.readString(nvidiaInclude().resolve("cublas_api.h"))
                + Files.readString(nvidiaInclude().resolve("cublasLt.h"));
        List<String> theirs = Pattern.compile(
                        "CUBLASWINAPI\\s+(\\w+)\\([^)]*cublas(Handle|LtHandle|LtMatmulDesc|LtMatrixLayout|LtMatmulPreference)_t")
                .matcher(headers)
                .results()
                .map(function -> function.group(1))
                .toList();
        assertThat(theirs).hasSizeGreaterThan(500).isSubsetOf(standIns());
    }

    private static Path nvidiaInclude() {
        return Require.directory("NVIDIA_CUBLAS_PREFIX").resolve("targets/x86_64-linux/include");
    }

    private static List<String> standIns() {
        return Command.of(Require.tool("nm"), "-DP", Dist.LIB.resolve("libnccl.so.2"))
                .run()
                .assertSuccess()
                .stdout()
                .lines()
                .filter(line -> line.matches("(cublas|cudnn)\\w+@.*"))
                .map(line -> line.substring(0, line.indexOf('@')))
                .distinct()
                .toList();
    }

    /** Gives stderr. The program's RPATH holds a library with NVIDIA's symbol versions, whose functions all trap. */
    private String run(int cuda, String testCase) throws IOException {
        var traps = new StringBuilder();
        standIns().forEach(name -> traps.append("void %s(void) { __builtin_trap(); }\n".formatted(name)));
        Path versions = write("vendor.map", """
                libcublas.so.%1$d { cublas[!L]*; };
                libcublasLt.so.%1$d { cublasLt*; };
                libcudnn.so.9 { cudnn*; };
                """.formatted(cuda));
        cc(
                "-shared",
                write("vendor.c", traps),
                "-Wl,--version-script=" + versions,
                "-o",
                directory.resolve("libvendor.so"));
        Path program = directory.resolve("gemm");
        cc(
                SOURCES.resolve("blas/gemm.c"),
                "-I" + SOURCES,
                "-I" + Dist.INCLUDE,
                "-L" + directory,
                "-lvendor",
                "-L" + Dist.LIB,
                "-lcudart",
                "-Wl,--disable-new-dtags,-rpath," + directory,
                "-o",
                program);
        // LD_PRELOAD cannot hold the spaces that the checkout's path may have.
        return Command.of(program, testCase)
                .in(Dist.ROOT)
                .env("LD_PRELOAD", "lib/libnccl.so.2")
                .run()
                .assertSuccess()
                .stderr();
    }

    private Path write(String name, CharSequence text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private static void cc(Object... arguments) {
        Command.of(Require.tool("cc"), "-Wall", "-Wextra", "-Werror")
                .args(arguments)
                .run()
                .assertSuccess();
    }
}
