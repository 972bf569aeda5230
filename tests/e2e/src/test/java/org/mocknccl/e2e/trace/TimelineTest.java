package org.mocknccl.e2e.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Programs;
import org.mocknccl.e2e.harness.Result;
import org.mocknccl.e2e.harness.Running;

class TimelineTest {
    @TempDir
    Path directory;

    @Test
    void theReportNamesTheLateRank() {
        ranks("late").run().assertSuccess();

        assertThat(report().stdout())
                .contains("3 timelines: 3 ranks in 1 communicator, with 33 launches")
                .containsPattern("Rank 2 on \\S+ kept the others waiting longest");
    }

    @Test
    @Timeout(60)
    void aHangIsExplainedAfterEveryRankWasKilled() throws IOException, InterruptedException {
        try (Running job = ranks("never").start()) {
            while (job.process().isAlive()
                    && countEvents("\"number\":1,.*\"ph\":\"B\"") + countEvents("\"ph\":\"X\"") < 2 + 3) {
                Thread.sleep(50);
            }
        }

        Result report = report();
        assertThat(report.stdout()).containsPattern("AllReduce #1 of 2048 B .* on ranks 0-1; rank 2 never arrived");
        assertThat(report.stderr()).isEmpty();
    }

    @Test
    void aFileThatCannotGrowKeepsTheEndAndLeavesTheProgramAlone() {
        Command.of(
                        "bash",
                        "-c",
                        "ulimit -f 32 && exec \"$@\"",
                        "bash",
                        Dist.MOCK_COLL_PERF,
                        "-b",
                        8,
                        "-e",
                        8,
                        "-g",
                        2,
                        "-n",
                        100,
                        "-c",
                        0)
                .env("MOCK_NCCL_TRACE", directory)
                .run()
                .assertSuccess();

        assertThat(directory.toFile().listFiles())
                .singleElement()
                .extracting(File::length)
                .matches(bytes -> bytes <= 32 << 10);
        assertThat(report().stderr()).contains("oldest events were dropped").hasLineCount(1);
    }

    private Command ranks(String behaviour) {
        return Command.of(
                Dist.MOCKNCCL, "run", "-n", 3, "--trace", directory, "--", Programs.compile("trace/late.c"), behaviour);
    }

    private Result report() {
        return Command.of(Dist.MOCKNCCL, "report", directory).run().assertSuccess();
    }

    private long countEvents(String pattern) throws IOException {
        long count = 0;
        for (File file : directory.toFile().listFiles()) {
            count += Files.readString(file.toPath())
                    .lines()
                    .filter(line -> line.matches(".*" + pattern + ".*"))
                    .count();
        }
        return count;
    }
}
