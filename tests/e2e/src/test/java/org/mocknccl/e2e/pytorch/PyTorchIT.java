package org.mocknccl.e2e.pytorch;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Result;

/** Unmodified PyTorch. Only {@code make test-pytorch} runs this. The scripts check their own values. */
class PyTorchIT {
    private static final String PYTHON = System.getenv().getOrDefault("PYTHON", "python3");
    private static final Path EXAMPLES = Dist.REPOSITORY.resolve("examples/pytorch");
    private static final Path CASES = Path.of("src/test/python/cases.py");

    private static Command python() {
        return Command.of(Dist.MOCKNCCL, "run", "--", PYTHON)
                .env("GLOO_SOCKET_IFNAME", "lo")
                .env("OMP_NUM_THREADS", 1)
                .timeout(Duration.ofMinutes(10));
    }

    private static Command torchrun(int processes) {
        return python().args("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1")
                .args("--nproc-per-node", processes);
    }

    @ParameterizedTest
    @CsvSource({"2, 1.5000", "4, 7."})
    void collectivesGiveWhatGlooGives(int processes, String sum) {
        Result result = torchrun(processes)
                .args(EXAMPLES.resolve("collectives.py"))
                .run()
                .assertSuccess();
        assertThat(result.stdout()).contains("new_group: same as Gloo", "tensor([" + sum + ", " + sum);
    }

    @Test
    void ddpTrainsAsTheCpuDoes() {
        Result result = torchrun(2).args(EXAMPLES.resolve("ddp_mlp.py")).run().assertSuccess();
        assertThat(result.stdout()).contains("SGD: loss", "Adam: loss");
    }

    @ParameterizedTest
    @CsvSource({
        "import_only, h100",
        "operations, h100",
        "operations, t4",
        "operations, rtx-pro-6000",
        "attention, h100",
        "random, b200",
        "graph, a100"
    })
    void oneProcessPasses(String testCase, String profile) {
        python().args(CASES, testCase).env("MOCK_NCCL_PROFILE", profile).run().assertSuccess();
    }

    @Test
    void fsdpTrainsATransformerLayerAsTheCpuDoes() {
        torchrun(2).args(CASES, "sharded_transformer").run().assertSuccess();
    }

    /** The host can only add to these times, so only their lower bounds are certain. */
    @Test
    void eventsShowTheModelAndASleepIsReal() {
        Result result = torchrun(2)
                .args(CASES, "timing")
                .env("MOCK_NCCL_LATENCY_US", 30_000_000)
                .run()
                .assertSuccess();
        String[] words = result.stdout().strip().split(" ");
        assertThat(Arrays.stream(words, 1, words.length - 2).map(Long::parseLong))
                .hasSize(5)
                .allMatch(us -> us >= 30_000_000);
        assertThat(Double.parseDouble(words[words.length - 1])).isGreaterThanOrEqualTo(0.99);
    }

    @Test
    void aMismatchIsDiagnosed() {
        Result result = torchrun(2).args(CASES, "mismatch").run().assertStatus(1);
        assertThat(result.stderr()).contains("mocknccl: ", "AllReduce", "Broadcast");
        assertThat(result.stdout()).doesNotContain("went on");
    }

    @Test
    void whenItHangsTheWatchdogFires() {
        Result result = torchrun(2)
                .args(CASES, "mismatch")
                .env("MOCK_NCCL_ON_ERROR", "hang")
                .run()
                .assertStatus(1);
        assertThat(result.stderr()).contains("Watchdog caught collective operation timeout");
    }
}
