package org.mocknccl.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;

/** The verdicts of validate-nccl.sh, on what a stand-in for kubectl tells it. */
class ValidateTest {
    @TempDir
    Path tools;

    @BeforeEach
    void writeKubectl() throws IOException {
        Path kubectl = Files.writeString(tools.resolve("kubectl"), """
                #!/bin/sh
                case $* in
                  'get jobs '*) echo "$JOBS" ;;
                  'get job '*) echo "$CONDITIONS" ;;
                  'get pods '*) echo pod/first ;;
                  *'--container predict') printf 'bytes,time_us,algbw_gbs,busbw_gbs\\n8,1,1,1\\n16,1,20,40\\n' ;;
                  *'--container rank') printf '8 2 float sum -1 1 1 1 0 1 1 1 0\\n%s\\n' "$LAST_ROW" ;;
                  logs*) echo 'the whole log' ;;
                esac
                """);
        Files.setPosixFilePermissions(kubectl, PosixFilePermissions.fromString("rwx------"));
    }

    @ParameterizedTest
    @CsvSource({"1 20 39 0 1 20 39 0", "1 20 20 0 1 20 39 N/A"})
    void passesNearThePrediction(String figures) {
        assertThat(validate(figures).run().assertSuccess().stdout())
                .endsWith("PASS: #wrong 0, busbw 39 GB/s at 16 bytes, where the profile implies 40\n");
    }

    @ParameterizedTest
    @CsvSource({
        "1 20 35 0 1 20 35 0, more than 10% apart",
        "1 20 45 0 1 20 45 0, more than 10% apart",
        "1 20 40 0 1 20 40 3, 3 values were wrong",
        "1 20 40 N/A 1 20 40 N/A, not checked",
        "1 20, 1 of 2 rows"
    })
    void failsOnABadTable(String figures, String cause) {
        assertFails(validate(figures), "the whole log", cause);
    }

    @Test
    void failsWithoutOneCompleteJob() {
        assertFails(validate("").env("CONDITIONS", "FailureTarget Failed"), "the whole log", "the Job job failed");
        assertFails(validate("").env("CONDITIONS", "").args("-t", 1), "the whole log", "did not finish in 1 s");
        assertFails(validate("").env("JOBS", ""), "no mocknccl Job");
        assertFails(validate("").env("JOBS", "a b"), "name a release");
    }

    private static void assertFails(Command command, String... texts) {
        assertThat(command.run().assertStatus(1).stderr()).contains(texts);
    }

    private Command validate(String figures) {
        return Command.of(Dist.REPOSITORY.resolve("tests/e2e/validate-nccl.sh"))
                .env("PATH", tools + ":" + System.getenv("PATH"))
                .env("JOBS", "job")
                .env("CONDITIONS", "SuccessCriteriaMet Complete")
                .env("LAST_ROW", "16 4 float sum -1 " + figures);
    }
}
