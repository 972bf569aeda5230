package org.mocknccl.ptx.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Execution;
import org.mocknccl.ptx.contract.LaunchConfig;
import org.mocknccl.ptx.contract.LaunchLimit;
import org.mocknccl.ptx.contract.Outcome;
import org.mocknccl.ptx.contract.Progress;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** One launch, whose blocks are the tasks of its {@link Workers}. */
public final class Grid {
    final Program program;
    final LaunchConfig launch;
    final Environment environment;
    final long[] parameters;
    final Progress progress;
    final @Nullable Cutoff cutoff;
    final Touches touches;
    final StoredRange stored = new StoredRange();

    private final BooleanSupplier cancelled;
    private final Workers workers;
    private Cost executed = Cost.NONE;
    private long longestThreadCycles;

    public Grid(
            Program program,
            LaunchConfig launch,
            Environment environment,
            BooleanSupplier cancelled,
            Progress progress,
            @Nullable LaunchLimit limit) {
        cutoff = limit == null
                ? null
                : new Cutoff(limit, launch.grid().count(), program.accessSites().signals());
        workers = new Workers(launch.grid().count());
        this.progress = progress;
        this.program = program;
        touches = new Touches(program.accessSites());
        this.launch = launch;
        this.environment = environment;
        this.cancelled = cancelled;
        parameters = new long[Math.toIntExact(Math.ceilDiv(launch.parameters().byteSize(), Long.BYTES))];
        MemorySegment.ofArray(parameters).copyFrom(launch.parameters());
    }

    /** Returns once no worker touches memory any more. */
    Outcome run(Executor executor) {
        long sample = cutoff == null ? -1 : cutoff.sampleIndex;
        if (sample >= 0) {
            workers.runHere(() -> work(block -> block.run(launch.grid().indexOf(sample))));
        }
        workers.runOnAllCores(executor, () -> work(block -> runAllBut(sample, block)));
        if (workers.failure() instanceof Cutoff.Stop stop) {
            // What a block has done with unknown values proves no race.
            return new Outcome(
                    execution(Cost.NONE.plus(launch.grid().count(), stop.ofABlock)),
                    List.of(),
                    stop.blockWasCut ? Outcome.Extent.PART_OF_A_BLOCK : Outcome.Extent.SOME_BLOCKS);
        }
        workers.throwFailure();
        Execution execution = execution(executed);
        return new Outcome(execution, touches.after(execution), Outcome.Extent.WHOLE);
    }

    /** Throws if the launch has been cancelled, or has failed on another worker. */
    void checkRunning() {
        if (workers.failure() != null || cancelled.getAsBoolean()) {
            throw new PtxException(Kind.CANCELLED, "the launch was cancelled");
        }
    }

    private void work(Consumer<Block> blocks) {
        try (Arena arena = Arena.ofConfined()) {
            Block block = new Block(this, arena);
            blocks.accept(block);
            if (block.gate != null) {
                block.gate.close();
            }
            add(block.tally);
        }
    }

    private void runAllBut(long sample, Block block) {
        for (long next = workers.take(); next != Workers.NO_TASK; next = workers.take()) {
            checkRunning();
            if (next != sample) {
                block.run(launch.grid().indexOf(next));
            }
        }
    }

    private synchronized void add(Tally tally) {
        executed = executed.plus(1, tally.total());
        stored.add(tally.stored);
        longestThreadCycles = Math.max(longestThreadCycles, tally.longestThreadCycles);
    }

    private synchronized Execution execution(Cost cost) {
        return cost.toExecution(launch.clock().nanosOf(longestThreadCycles));
    }
}
