package org.mocknccl.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.engine.Job;
import org.mocknccl.engine.TestRank;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.config.Value;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.reduce.DataType;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.status.NcclResult;

@Timeout(60)
class ScenarioTest {
    @TempDir
    Path directory;

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "s", ".yaml"), text);
    }

    /** Two ranks to a node. */
    private Job job(int ranks, String fault, long seed, String... variables) throws IOException {
        Path file = file("mocknccl_scenario: 1\nseed: " + seed + "\nfaults:\n  - {" + fault + "}\n");
        return new Job(
                Job.Route.TCP,
                ranks,
                rank -> Stream.concat(
                                Stream.of("MOCK_NCCL_FAULTS=" + file, "NCCL_HOSTID=node" + rank / 2),
                                Stream.of(variables))
                        .toList());
    }

    /** The modelled time of one AllReduce, which must be the same on all of them. */
    private static long allReduceNs(List<TestRank> ranks, int count) {
        List<Long> before =
                ranks.stream().map(rank -> rank.process.clock.shownNs()).toList();
        ranks.forEach(rank -> rank.call(Collective.ALL_REDUCE, count, 0));
        ranks.forEach(TestRank::synchronize);
        Set<Long> times = IntStream.range(0, ranks.size())
                .mapToObj(index -> ranks.get(index).process.clock.shownNs() - before.get(index))
                .collect(Collectors.toSet());
        assertThat(times).hasSize(1);
        return times.iterator().next();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            effect: hung                                        | did you mean hang?
            effect: exit, rank: []                              | the value is empty
            rank: 1                                             | has no effect
            effect: hang, rnak: 1                               | did you mean rank?
            effect: hang, share: 0.5                            | share: no such key
            effect: slow_link                                   | needs the key share or limit_gbs
            effect: slow_link, share: 2                         | is not a number from
            effect: straggler                                   | needs the key delay_us
            effect: stall, duration_s: .inf                     | is not a number
            effect: error, code: 7                              | from 1 to 6
            effect: bit_flip, at: init                          | cannot strike at init
            effect: exit, at: init, operation: 3                | operation: no such key
            effect: hang, operation: 0                          | from 1 to
            effect: hang, operation: 2, from_operation: 3       | not both
            effect: hang, collective: allreduce                 | did you mean all_reduce?
            effect: hang, min_bytes: 2M, max_bytes: 1K          | from 2097152 to
            effect: link_down, period_s: 1                      | needs a duration_s that is shorter
            effect: link_down, duration_s: 0                    | from 0.000001 to
            effect: stall, duration_s: 1, period_s: 2           | period_s: no such key
            effect: hang, gpu: 1                                | gpu: no such key
            effect: gpu_lost, rank: 1                           | rank: no such key
            effect: gpu_lost, operation: 1                      | operation: no such key
            effect: xid                                         | needs the key code
            effect: nvlink_down, nvlink: 18                     | from 0 to 17
            effect: as_if, variable: PATH=x                     | NCCL_NAME=value
            """)
    void aBadFaultIsRefusedWithFileLineAndCause(String fault, String cause) throws IOException {
        Path file = file("mocknccl_scenario: 1\nfaults:\n  - {" + fault + "}\n");
        assertThatThrownBy(() -> Scenario.read(new Value(file.toString(), "test")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(file + ", line 3", cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "faults: []| not a scenario",
                "mocknccl_scenario: 2| up to version 1",
                "{mocknccl_scenario: 1, fault: x}| did you mean faults?",
                "{mocknccl_scenario: 1, faults: {effect: hang}}| must be a list",
                "{mocknccl_scenario: 1, profile: h1000}| did you mean h100?"
            })
    void soIsABadFile(String text, String cause) throws IOException {
        Path file = file(text);
        assertThatThrownBy(() -> Scenario.read(new Value(file.toString(), "test")))
                .hasMessageContainingAll(file + ", line 1", cause);
    }

    @Test
    void boundsWhatItReads() throws IOException {
        var causes = Map.of(
                "{effect: hang},".repeat(257),
                "at most 256 faults",
                "{effect: hang, node: a*****}",
                "at most 4 stars",
                "{effect: error, code: 2, message: " + "x".repeat(1001) + "}",
                "longer than 1000 characters");
        for (var entry : causes.entrySet()) {
            Path file = file("mocknccl_scenario: 1\nfaults: [" + entry.getKey() + "]");
            assertThatThrownBy(() -> Scenario.read(new Value(file.toString(), "test")))
                    .hasMessageContainingAll(file.toString(), entry.getValue());
        }
    }

    @Test
    void everyBuiltInLoadsAndItsHardwareYieldsToTheUsers() {
        for (String name : Scenario.BUILT_IN) {
            assertThat(Scenario.read(new Value(name, "test")).description()).isNotEmpty();
        }
        Settings plain = Settings.load(Map.of("MOCK_NCCL_FAULTS", "vm-acs"));
        assertThat(Scenario.of(plain).apply(plain).hardware().gpuName()).contains("A100");
        Settings chosen = Settings.load(Map.of("MOCK_NCCL_FAULTS", "vm-acs", "MOCK_NCCL_PROFILE", "h200"));
        assertThat(Scenario.of(chosen).apply(chosen).hardware())
                .matches(hardware -> hardware.gpuName().contains("H200") && hardware.nics() == 2);
    }

    @Test
    void aSlowLinkSlowsOnlyTheCommunicatorsThatCrossIt() throws IOException {
        try (Job job = job(4, "effect: slow_link, rank: 3, share: 0.5", 0)) {
            // 45,000 bytes take 1.5 us between nodes among four ranks, and a ninth of 1 us within a node between two.
            assertThat(allReduceNs(job.ranks, 11_250)).isEqualTo(6_000 + 2 * 1_500);
            List<TestRank> halves = Job.joinAll(job.ranks.stream()
                    .map(rank -> rank.process
                            .form(
                                    0,
                                    out -> rank.nccl()
                                            .children()
                                            .split(rank.handle, rank.comm().rank() / 2, 0, null, out))
                            .thenApply(child -> new TestRank(rank, child.handle))));
            assertThat(allReduceNs(halves.subList(0, 2), 101_250)).isEqualTo(6_000 + 1_000);
            assertThat(allReduceNs(halves.subList(2, 4), 101_250)).isEqualTo(6_000 + 2 * 1_000);
            halves.forEach(half -> half.comm().destroy());
        }
    }

    private List<Boolean> late(String trigger, long seed, int... counts) throws IOException {
        try (Job job = job(2, "effect: straggler, rank: 1, delay_us: 100, " + trigger, seed)) {
            return IntStream.of(counts)
                    .mapToObj(count -> allReduceNs(job.ranks, count) > 100_000)
                    .toList();
        }
    }

    @Test
    void triggersCountOnlyTheOperationsOnTheirTarget() throws IOException {
        assertThat(late("operation: 2, min_bytes: 1K", 0, 256, 1, 256, 256)).containsExactly(false, false, true, false);
        assertThat(late("from_operation: 2", 0, 1, 1, 1)).containsExactly(false, true, true);
        assertThat(late("after_s: 0.00001", 0, 1, 1, 1)).containsExactly(false, false, true);
        assertThat(late("collective: [send, broadcast]", 0, 1)).containsExactly(false);
    }

    @Test
    void theSameSeedGivesTheSameRun() throws IOException {
        int[] counts = IntStream.generate(() -> 1).limit(40).toArray();
        List<Boolean> first = late("probability: 0.5", 7, counts);
        assertThat(Collections.frequency(first, true)).isBetween(10, 30);
        assertThat(late("probability: 0.5", 7, counts)).isEqualTo(first);
        assertThat(late("probability: 0.5", 8, counts)).isNotEqualTo(first);
    }

    @Test
    void aFaultWithNoTargetSaysSoAndAHostNameDoesNotStandForPretendedNodes() throws IOException {
        try (Job job = job(2, "effect: hang, node: 'box*'", 0)) {
            Job.assertSums(job.ranks);
            assertThat(job.stderr()).containsOnlyOnce("names no rank or node");
        }
    }

    @Test
    void aFlipChangesOneBitOnOneRank() throws IOException {
        try (Job job = job(2, "effect: bit_flip, rank: 1, bit: 9", 0)) {
            List<Long> buffers = job.ranks.stream().map(rank -> rank.sum(1)).toList();
            job.ranks.forEach(TestRank::synchronize);
            assertThat(buffers).map(AddressSpace::getInt).containsExactly(2, 2 + 512);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"MOCK_NCCL_DATA_LIMIT=1M", "MOCK_NCCL_DATA=off"})
    void aFlipOfAResultThatIsNotComputedSaysSo(String setting) throws IOException {
        try (Job job = job(2, "effect: bit_flip, rank: 1", 0, setting)) {
            for (TestRank rank : job.ranks) {
                long buffer = rank.allocate(4 << 20);
                for (int i = 0; i < 2; i++) {
                    rank.call(Collective.ALL_REDUCE, buffer, buffer, 1 << 20, DataType.INT32, 0, 0);
                }
            }
            job.ranks.forEach(TestRank::synchronize);
            assertThat(job.rank(1).process.host.stderr())
                    .containsOnlyOnce("has no effect on results that are not computed")
                    .doesNotContain("injecting");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fail", "hang"})
    void anErrorHasItsCodeOnTheTarget(String onError) throws IOException {
        try (Job job = job(
                2,
                "effect: error, rank: 0, code: ncclSystemError, message: no luck",
                0,
                "MOCK_NCCL_ON_ERROR=" + onError)) {
            job.rank(0).sum(1);
            Job.eventually(() -> job.rank(0).comm().state() == NcclResult.SYSTEM_ERROR
                    && job.rank(1).process.host.stderr().contains("no luck"));
            assertThat(job.rank(0).process.host.stderr()).contains("injecting error");
        }
    }

    @Test
    void aStallEndsAndAHangLastsUntilAbort() throws IOException {
        try (Job job = job(2, "effect: stall, rank: 0, duration_s: 0.2", 0)) {
            assertThat(allReduceNs(job.ranks, 1)).isEqualTo(200_006_000);
        }
        try (Job job = job(2, "effect: hang, rank: 0", 0)) {
            job.ranks.forEach(rank -> rank.sum(1));
            Job.eventually(() -> job.ranks.stream().allMatch(rank -> rank.process.clock.isStalled()));
            assertThat(job.ranks)
                    .noneMatch(TestRank::query)
                    .allMatch(rank -> rank.comm().state() == NcclResult.SUCCESS);
            job.rank(0).comm().abort();
            job.rank(0).synchronize();
        }
    }
}
