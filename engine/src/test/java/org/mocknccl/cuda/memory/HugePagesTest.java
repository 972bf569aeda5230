package org.mocknccl.cuda.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.engine.FakeProcess;
import org.mocknccl.engine.Job;
import org.mocknccl.engine.TestRank;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.reduce.DataType;
import org.mocknccl.os.Pages;
import org.mocknccl.sim.Access;

/** Committing ahead takes no memory that the work would not. */
class HugePagesTest {
    private static final long BYTES = 4 * Pages.HUGE_BYTES;

    private static boolean isCommitted(long buffer) {
        return Pages.isResident(Math.ceilDiv(buffer, Pages.HUGE_BYTES) * Pages.HUGE_BYTES);
    }

    @Test
    void aReadOfPinnedMemoryCommitsNothing() {
        try (var process = new FakeProcess()) {
            Cuda cuda = process.engine.cuda();
            long buffer = cuda.allocate(Allocation.Kind.PINNED, cuda.devices().get(0), BYTES);
            cuda.allocations().commit(List.of(Access.read("source", buffer, BYTES)), () -> true);
            assertThat(isCommitted(buffer)).isFalse();
        }
    }

    @Test
    void aLoneRankThatReducesInPlaceCommitsNothing() {
        try (var job = new Job(Job.Route.ONE_PROCESS, 1)) {
            TestRank rank = job.rank(0);
            long buffer = rank.allocate(BYTES);
            rank.call(Collective.ALL_REDUCE, buffer, buffer, BYTES / Integer.BYTES, DataType.INT32, 0, 0);
            rank.synchronize();
            assertThat(isCommitted(buffer)).isFalse();
        }
    }
}
