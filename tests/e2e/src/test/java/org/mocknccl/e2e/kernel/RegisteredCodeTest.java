package org.mocknccl.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Programs;

/** Fatbins written by hand, through CUDA 12's runtime. The program checks each launch's result code. */
class RegisteredCodeTest {
    private static Command command(String testCase) {
        return Command.of(
                Programs.compileAlone(
                        "kernel/registered.c",
                        "-DCUDART_VERSION=12090",
                        "-I" + Dist.INCLUDE,
                        "-L" + Dist.LIB,
                        "-l:libcudart.so.12"),
                testCase);
    }

    @ParameterizedTest
    @CsvSource({
        "replaced_library, is not a __global__ function, of this program",
        "unsupported_instruction, wgmma.fence, -c 0",
        "no_ptx, kernel store: the binary has no PTX, code=compute_90",
        "damaged, kernel store: damaged fatbin, runs past the end"
    })
    void aLaunchThatCannotRunFailsAndSaysWhy(String testCase, String cause, String detail) {
        assertThat(command(testCase).run().assertSuccess().stderr()).contains("cudaLaunchKernel", cause, detail);
    }
}
