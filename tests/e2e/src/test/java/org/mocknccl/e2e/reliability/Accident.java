package org.mocknccl.e2e.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Result;
import org.mocknccl.e2e.harness.Sandbox;

/**
 * One run of {@code harm.sh}.
 *
 * @param fixedAddress whether the ranks meet at an address, as opposed to by an id that rank 0 makes
 * @param word the harm comes {@code delayMs} after the victim has printed this
 */
record Accident(
        long seed,
        Harm harm,
        int ranks,
        int victim,
        String transport,
        boolean fixedAddress,
        String word,
        int delayMs,
        int pauseMs) {
    /** Outlasts the time after which a silent host counts as gone. */
    static final int LONG_PAUSE_MS = 13_000;

    private static final int RENDEZVOUS_TIMEOUT_S = 15;
    private static final int FOREVER_S = 3600;

    /** Fewer ranks are more likely. A third of the accidents strike during or soon after the first init. */
    static Accident random(long seed, Harm harm, int mostRanks, int longestPauseMs) {
        var random = new SplittableRandom(seed);
        int ranks = Math.min(random.nextInt(2, mostRanks + 1), random.nextInt(2, mostRanks + 2));
        boolean early = random.nextInt(3) == 0;
        return new Accident(
                seed,
                harm,
                ranks,
                random.nextInt(ranks),
                random.nextBoolean() ? "auto" : "tcp",
                random.nextBoolean(),
                early ? "starting" : "lived",
                random.nextInt(early ? 300 : 700),
                (int) (longestPauseMs * Math.pow(random.nextDouble(), 4)));
    }

    void assertSurvivedBy(Path program, Path directory) {
        boolean peerIsOnlyLate = harm == Harm.STOP || harm == Harm.PAUSE;
        Command command = Sandbox.script("harm.sh")
                .args(program, harm, victim, word, delayMs / 1e3, pauseMs / 1e3)
                .in(directory)
                .timeout(Duration.ofMinutes(5))
                .env("SEED", seed)
                .env("WORLD_SIZE", ranks)
                .env("MOCK_NCCL_TRANSPORT", transport)
                .env("MOCK_NCCL_RDZV", fixedAddress ? "192.0.2.10:29500" : "")
                .env("MOCK_NCCL_TIMEOUT_S", peerIsOnlyLate ? FOREVER_S : RENDEZVOUS_TIMEOUT_S);
        Result result = command.run().assertSuccess();
        assertThat(result.stdout()).as(result::stderr).isEqualTo(harm.rightReport(ranks, victim));
        assertThat(result.stderr()).doesNotContain("internal error", "Exception");
    }
}
