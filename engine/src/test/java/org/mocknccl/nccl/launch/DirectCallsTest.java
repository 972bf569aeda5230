package org.mocknccl.nccl.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mocknccl.model.cost.Collective.ALL_REDUCE;
import static org.mocknccl.model.cost.Collective.RECV;
import static org.mocknccl.model.cost.Collective.SEND;

import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.cuda.memory.BulkMemory;
import org.mocknccl.engine.Job;
import org.mocknccl.engine.TestRank;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.reduce.DataType;
import org.mocknccl.nccl.reduce.RedOp;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.status.CudaException;
import org.mocknccl.status.NcclResult;

/** Ranks of one process work on each other's buffers. Freed memory is unmapped, so a late access would end this JVM. */
@Timeout(120)
class DirectCallsTest {
    /** Of int32. Calls of this size copy through the host, where a test can see them and slow them down. */
    private static final int LARGE = (int) (BulkMemory.UNCACHED_BYTES / Integer.BYTES);

    private static void assertFailsForAbort(TestRank rank, int aborted) {
        assertThatThrownBy(rank::synchronize).isInstanceOf(CudaException.class);
        assertThat(rank.comm().state()).isEqualTo(NcclResult.REMOTE_ERROR);
        // The rank that found out explains it for the whole process, after it has told the others.
        Job.eventually(() -> !rank.process.host.stderr().isEmpty());
        assertThat(rank.process.host.stderr()).contains("rank " + aborted + " (", "has aborted the communicator");
    }

    /** Gives the one allocation that holds both of the rank's buffers. */
    private static long call(TestRank rank, Collective collective, int root) {
        long bytes = 4L * LARGE * rank.comm().ranks();
        long buffers = rank.allocate(2 * bytes);
        rank.call(collective, buffers, buffers + bytes, LARGE, DataType.INT32, 0, root);
        return buffers;
    }

    private static AtomicInteger slowDownCopies(Job job, long eachNs) {
        var copies = new AtomicInteger();
        job.rank(0).process.host.beforeCopyPastCaches = () -> {
            copies.incrementAndGet();
            LockSupport.parkNanos(eachNs);
        };
        return copies;
    }

    /** Two pieces, the second with whole blocks and a rest. The random floats include NaNs and infinities. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 8})
    void floatSumsGiveTheBitsOfRankOrder(int ranks) {
        try (var job = new Job(Job.Route.ONE_PROCESS, ranks)) {
            for (Collective collective : List.of(ALL_REDUCE, Collective.REDUCE, Collective.REDUCE_SCATTER)) {
                for (boolean inPlace : new boolean[] {false, true}) {
                    new Trial(collective, DataType.FLOAT32, RedOp.SUM, 75_001, inPlace, ranks).run(job);
                }
            }
        }
    }

    @Test
    void everyLargeCallWritesPastTheCachesAndIsRight() {
        try (var job = new Job(Job.Route.ONE_PROCESS, 4)) {
            var copies = new AtomicInteger();
            job.rank(0).process.host.beforeCopyPastCaches = copies::incrementAndGet;
            for (Collective collective : EnumSet.complementOf(EnumSet.of(RECV))) {
                copies.set(0);
                int count = LARGE / (collective.countsOneShare() ? 16 : 4) + 3;
                new Trial(collective, DataType.INT32, RedOp.SUM, count, false, 1).run(job);
                assertThat(copies).as("%s", collective).hasPositiveValue();
            }
            assertThat(job.stderr()).isEmpty();
        }
    }

    /** NCCL forbids this on every rank but 0, and the checker says so. But a rank has sent its first share by then. */
    @Test
    void aReduceScatterOntoTheStartOfItsInputTakesTheChainAndIsRight() {
        int ranks = 4;
        int count = LARGE / ranks;
        try (var job = new Job(Job.Route.ONE_PROCESS, ranks)) {
            AtomicInteger copies = slowDownCopies(job, 0);
            var buffers = new ArrayList<Long>();
            for (TestRank rank : job.ranks) {
                long buffer = rank.allocate(4L * LARGE);
                for (int share = 0; share < ranks; share++) {
                    AddressSpace.fill(buffer + 4L * count * share, 4L * count, share + 1, Integer.BYTES);
                }
                rank.call(Collective.REDUCE_SCATTER, buffer, buffer, count, DataType.INT32, 0, 0);
                buffers.add(buffer);
            }
            job.ranks.forEach(TestRank::synchronize);
            for (int rank = 0; rank < ranks; rank++) {
                assertThat(AddressSpace.ALL
                                .asSlice(buffers.get(rank), 4L * count)
                                .toArray(ValueLayout.JAVA_INT))
                        .containsOnly(ranks * (rank + 1));
            }
            assertThat(copies).hasValue(0);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ALL_REDUCE", "ALL_GATHER", "BROADCAST"})
    void aRankAbortsAndFreesInMidCollective(Collective collective) {
        try (var job = new Job(Job.Route.ONE_PROCESS, 4)) {
            AtomicInteger copies = slowDownCopies(job, 5_000_000);
            List<Long> buffers =
                    job.ranks.stream().map(rank -> call(rank, collective, 0)).toList();
            Job.eventually(() -> copies.get() > 0);
            job.rank(2).comm().abort();
            int copiesAtAbort = copies.get();
            job.rank(2).free(buffers.get(2));
            for (int rank : new int[] {0, 1, 3}) {
                assertFailsForAbort(job.rank(rank), 2);
            }
            assertThat(copies).hasValue(copiesAtAbort);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void eitherEndAbortsAndFreesInMidTransfer(int leaver) {
        try (var job = new Job(Job.Route.ONE_PROCESS, 2)) {
            AtomicInteger copies = slowDownCopies(job, 300_000_000);
            List<Long> buffers = List.of(call(job.rank(0), SEND, 1), call(job.rank(1), RECV, 0));
            Job.eventually(() -> copies.get() > 0);
            job.rank(leaver).comm().abort();
            job.rank(leaver).free(buffers.get(leaver));
            assertFailsForAbort(job.rank(1 - leaver), leaver);
        }
    }

    /** The late rank finds the other's envelope in the lane, and no buffers behind it. */
    @ParameterizedTest
    @EnumSource(names = {"ALL_REDUCE", "SEND"})
    void aRankAbortsAndFreesBeforeItsPeerArrives(Collective collective) {
        try (var job = new Job(Job.Route.ONE_PROCESS, 2)) {
            new Trial(collective, DataType.INT32, RedOp.SUM, 1, false, 1).run(job);
            long buffers = call(job.rank(0), collective, collective == SEND ? 1 : 0);
            Job.eventually(() -> job.rank(0).process.clock.isStalled());
            job.rank(0).comm().abort();
            job.rank(0).free(buffers);
            var _ = call(job.rank(1), collective == SEND ? RECV : collective, 0);
            assertFailsForAbort(job.rank(1), 0);
        }
    }

    @Test
    void aRankThatSleepsWhileOthersMoveItsDataIsNotStalled() {
        try (var job = new Job(Job.Route.ONE_PROCESS, 4, "MOCK_NCCL_TIMEOUT_S=1")) {
            var copies = new AtomicInteger();
            job.rank(0).process.host.beforeCopyPastCaches =
                    () -> LockSupport.parkNanos(copies.getAndIncrement() == 0 ? 2_500_000_000L : 0);
            job.ranks.forEach(rank -> call(rank, ALL_REDUCE, 0));
            job.ranks.forEach(TestRank::synchronize);
            assertThat(job.stderr()).isEmpty();
        }
    }

    @Test
    void aCallOverTheDataLimitTouchesNoBuffer() {
        try (var job = new Job(Job.Route.ONE_PROCESS, 3, "MOCK_NCCL_DATA_LIMIT=64K")) {
            var buffers = new ArrayList<Long>();
            for (TestRank rank : job.ranks) {
                long buffer = rank.allocate(4L * LARGE);
                AddressSpace.putInt(buffer, 7);
                rank.call(ALL_REDUCE, buffer, buffer, LARGE, DataType.INT32, 0, 0);
                buffers.add(buffer);
            }
            job.ranks.forEach(TestRank::synchronize);
            assertThat(buffers).map(AddressSpace::getInt).containsOnly(7);
            new Trial(ALL_REDUCE, DataType.INT32, RedOp.SUM, 10_000, false, 1).run(job);
        }
    }
}
