package org.mocknccl.e2e.nccl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Ports;
import org.mocknccl.e2e.harness.Programs;
import org.mocknccl.e2e.harness.Running;

/** The command finds a real job by each of its ways. */
@Timeout(120)
class StatusTest {
    private static Command status(Object... words) {
        return Command.of(Dist.MOCKNCCL, "status", "--timeout-s", 30).args(words);
    }

    /** The first output that has all the texts. */
    private static String await(Command status, String... texts) {
        String output;
        do {
            output = status.run().stdout();
        } while (!Stream.of(texts).allMatch(output::contains));
        return output;
    }

    @Test
    void aHungRankIsNamedByPidAndByAddressAndSoIsAStoppedProcess() {
        int port = Ports.free();
        Command hanging = Command.of(Dist.MOCKNCCL, "run", "-n", 2, "--nodes", 2, "--faults", "rank-hangs")
                .args("--token", "secret", "--status-port", port, "--", "mock-coll-perf", "-g", 8, "-b", 8, "-e", 8);
        try (Running job = hanging.start()) {
            job.awaitStderr("injecting");
            String text = await(status("--pid", job.process().pid()), "the other 15 ranks", "waiting");
            assertThat(text)
                    .containsSubsequence("16 ranks: rank 1 is behind", "rank 1 (", "held by", "15 ranks", "waiting")
                    .containsPattern("fault: .*hang.* on rank 1\n");

            Command remote = status("127.0.0.1:" + port, "--format", "json");
            assertThat(remote.run().assertStatus(2).stderr()).contains("set MOCK_NCCL_TOKEN");
            String json = remote.env("MOCK_NCCL_TOKEN", "secret")
                    .run()
                    .assertSuccess()
                    .stdout();
            assertThat(json).contains("\"behind\" : [ 1 ]", "\"rank\" : 15").doesNotContain("\"silent\"");

            Matcher pid = Pattern.compile("rank 1 \\(.*, pid (\\d+)\\)").matcher(text);
            assertThat(pid.find()).isTrue();
            Command.of("sh", "-c", "kill -STOP $0", pid.group(1)).run().assertSuccess();
            assertThat(await(status("--pid", job.process().pid(), "--timeout-s", 1), "the other 8 ranks"))
                    .containsSubsequence("ranks 0-7 are behind", "does not answer");
        }
    }

    @Test
    void aJobWithNoSocketIsFoundToo() {
        try (Running job =
                Command.of(Programs.compile("nccl/one_rank_missing.c")).start()) {
            assertThat(await(status("--pid", job.process().pid()), "the other 2 ranks", "waiting"))
                    .containsSubsequence("3 ranks: rank 2 is behind", "current: none", "idle");
        }
    }

    @Test
    void aProcessWithNoCommunicatorIsNoJob() {
        try (Running sleeper = Command.of("sleep", 100).start()) {
            assertThat(status("--pid", sleeper.process().pid())
                            .run()
                            .assertStatus(1)
                            .stderr())
                    .contains("has a communicator");
        }
    }
}
