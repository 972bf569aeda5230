package org.mocknccl.e2e.shim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;

class WithoutEngineTest {
    @ParameterizedTest
    @ValueSource(strings = {"error_texts", "last_error", "nested_launch_configurations", "registration"})
    void answersWithNoJvm(String testCase) {
        Cases.assertPassesSilently(Cases.of("without_engine", testCase));
    }

    @Test
    void anUnsupportedFunctionNamesItselfOnce() {
        assertThat(Cases.of("without_engine", "unsupported")
                        .run()
                        .assertSuccess()
                        .stderr())
                .isEqualTo("""
                        mocknccl: cudaGLSetGLDevice: this function is not supported
                        mocknccl: ncclLLA2ACreateRequirement: this function is not supported
                        """);
    }

    @Test
    void aPreloadedProgramThatNeverCallsGetsNoThread() {
        String seen = Command.of("cat", "/proc/self/status", "/proc/self/maps")
                .env("LD_PRELOAD", "libmocknccl-preload.so libmocknccl-clock.so")
                .run()
                .assertSuccess()
                .stdout();
        assertThat(seen)
                .contains(
                        "Threads:\t1\n",
                        "libnccl.so.2",
                        Dist.CLOCK_PRELOAD.getFileName().toString())
                .doesNotContain("libjvm");
    }
}
