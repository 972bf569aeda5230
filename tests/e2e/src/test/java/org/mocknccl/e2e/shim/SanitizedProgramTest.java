package org.mocknccl.e2e.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Programs;

/** A user's program that is built with AddressSanitizer. */
class SanitizedProgramTest {
    private static Path program() {
        return Programs.compile("shim/sanitized.c", "-fsanitize=address");
    }

    @Test
    void theJvmIsNeverReported() {
        Cases.assertPassesSilently(Command.of(program(), "clean"));
    }

    @Test
    void itRunsBehindOurPreloads() {
        Cases.assertPassesSilently(Command.of(Dist.MOCKNCCL, "run", "--", program(), "clean")
                .env("ASAN_OPTIONS", "verify_asan_link_order=0"));
    }

    @ParameterizedTest
    @CsvSource({
        "leak, 'AddressSanitizer: \\d+000 byte.s. leaked in 1\\d allocation'",
        "overrun, heap-buffer-overflow",
        "wild_write, SEGV on unknown address 0x0+18"
    })
    void itsOwnMistakesAreReported(String testCase, String report) {
        assertThat(Command.of(program(), testCase).run().assertStatus(1).stderr())
                .containsPattern(report);
    }
}
