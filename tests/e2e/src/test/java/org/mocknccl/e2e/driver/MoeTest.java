package org.mocknccl.e2e.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Result;

class MoeTest {
    private record Phase(String name, long tokenBytes, long bytes, double timeUs, double algbwGbs, String wrong) {}

    @Test
    void twoProcessesMoveDeepEpsTraffic() {
        List<Phase> phases =
                phases(moe("-n 2 --nodes 2", "--num-tokens 128 --hidden 2048 --num-topk 4 --num-experts 32")
                        .assertSuccess());

        assertThat(phases).extracting(Phase::name).containsExactly("dispatch", "combine");
        assertThat(phases).extracting(Phase::tokenBytes).containsExactly(2128L, 4096L);
        assertThat(phases).allSatisfy(phase -> {
            assertThat(phase.bytes()).isEqualTo(128 * 4 * phase.tokenBytes());
            assertThat(phase.algbwGbs()).isCloseTo(phase.bytes() / phase.timeUs() / 1e3, withinPercentage(1));
            assertThat(phase.wrong()).isEqualTo("0");
        });
    }

    @Test
    void fourProcessesOfTwoGpusSkipPairsWithNothingToExchange() {
        Result result = moe("-n 4", "-g 2 -c 2 --num-tokens 1 --hidden 128 --num-topk 1 --num-experts 8");

        assertThat(phases(result.assertSuccess())).extracting(Phase::wrong).containsExactly("0", "0");
        assertThat(result.stdout()).contains("# nRanks 8", "The experts of one rank get 0 to");
        assertThat(result.stderr()).isEmpty();
    }

    @Test
    void withDataOffChecksOnlyWhenAskedAndThenFindsEveryElementWrong() {
        assertThat(phases(moe("--data off", "-g 2").assertSuccess()))
                .extracting(Phase::wrong)
                .containsExactly("N/A", "N/A");
        assertThat(phases(moe("--data off", "-g 2 -c 1").assertStatus(1)))
                .extracting(Phase::wrong)
                .containsExactly(String.valueOf(2 * 128 * 4 * 2128), String.valueOf(2 * 128 * 4 * 2048));
    }

    @Test
    void refusesExpertsThatTheRanksCannotShare() {
        assertThat(moe("--nodes 1", "-g 3").assertStatus(2).stderr())
                .contains("--num-experts is 32, which 3 ranks cannot share equally");
    }

    private static Result moe(String runFlags, String flags) {
        return Command.of(Dist.MOCKNCCL, "run")
                .args((Object[]) runFlags.split(" "))
                .args("--", Dist.MOCK_COLL_PERF, "moe", "-n", 3)
                .args((Object[]) flags.split(" "))
                .run();
    }

    private static List<Phase> phases(Result result) {
        return result.stdout()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.strip().split(" +"))
                .map(cells -> new Phase(
                        cells[0],
                        Long.parseLong(cells[1]),
                        Long.parseLong(cells[2]),
                        Double.parseDouble(cells[3]),
                        Double.parseDouble(cells[4]),
                        cells[6]))
                .toList();
    }
}
