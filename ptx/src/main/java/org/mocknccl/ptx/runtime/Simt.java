package org.mocknccl.ptx.runtime;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.runtime.SimtProgram.BasicBlock;
import org.mocknccl.ptx.runtime.SimtProgram.Branch;
import org.mocknccl.ptx.runtime.SimtProgram.Count;
import org.mocknccl.ptx.runtime.SimtProgram.Resumption;

/**
 * Runs all threads of a block together, as a GPU runs a warp. After a branch has split them, those that are earliest in
 * the text go first, and so meet the others where the paths join. Threads that loop while too many others idle are handed
 * to the {@link Block}, to go on by themselves.
 */
final class Simt {
    /** A smaller block does not earn what a step costs to start. */
    static final int FEWEST_THREADS = 32;

    private static final long FIRST_CREDIT = 1 << 21;

    /** A loop may be waiting for what an inactive thread has yet to store. */
    private static final int MOST_PASSES_WHILE_OTHERS_WAIT = 4096;

    private static final int PASSES_BETWEEN_CHECKS = 64;

    private final Block block;
    private final SimtProgram program;
    private final List<BasicBlock> basicBlocks;
    private final int exit;
    private final Dim3 extent;
    private final GpuThread thread;
    private final Columns columns;
    private final ActiveThreads active;
    private final BitSet handedOver = new BitSet();
    private final BitSet kept = new BitSet();

    /** What this worker has saved so far against threads that run by themselves, as in {@link SimtCosts}. */
    private long credit = FIRST_CREDIT;

    private int passes;
    private int passesWhileOthersWait;

    Simt(Block block, SimtProgram program) {
        this.block = block;
        this.program = program;
        basicBlocks = program.basicBlocks();
        exit = basicBlocks.size();
        extent = block.grid.launch.block();
        int threads = (int) extent.count();
        thread = new GpuThread(block);
        columns = new Columns(program, threads);
        active = new ActiveThreads(threads);
    }

    boolean pays() {
        return credit > 0;
    }

    /** Gives the threads that have been handed over. All others have exited. */
    BitSet run() {
        handedOver.clear();
        active.activateAll();
        for (SimtProgram.Tid tid : program.tids()) {
            setTid(tid.column(), tid.axis());
        }
        run(program.uniformSteps());
        for (int index = 0; index != exit; ) {
            BasicBlock basicBlock = basicBlocks.get(index);
            Resumption resumption = basicBlock.resumption();
            if (resumption != null && !loopsOn()) {
                handOver(resumption);
                index = goTo(exit);
            } else {
                run(basicBlock);
                index = branch(basicBlock.branch(), index + 1);
            }
        }
        return handedOver;
    }

    private void setTid(Location column, int axis) {
        int values = axis == 0 ? extent.x() : axis == 1 ? extent.y() : extent.z();
        if (values == 1 || values == columns.threads) {
            columns.setLinear(column, 0, values == 1 ? 0 : 1);
            return;
        }
        int repeats = axis == 0 ? 1 : axis == 1 ? extent.x() : extent.x() * extent.y();
        int[] tids = columns.ints[column.index()];
        for (int i = 0, tid = 0, left = repeats; i < tids.length; i++) {
            tids[i] = tid;
            if (--left == 0) {
                left = repeats;
                tid = tid + 1 == values ? 0 : tid + 1;
            }
        }
        columns.written(column);
    }

    private boolean loopsOn() {
        if (++passes % PASSES_BETWEEN_CHECKS == 0) {
            block.check();
        }
        passesWhileOthersWait = firstAwaited() == exit && handedOver.isEmpty() ? 0 : passesWhileOthersWait + 1;
        return pays() && passesWhileOthersWait < MOST_PASSES_WHILE_OTHERS_WAIT;
    }

    private void run(BasicBlock basicBlock) {
        if (firstAwaited() == exit) {
            run(basicBlock.steps());
        } else {
            kept.clear();
            for (int i = firstAwaited(); i >= 0 && i != exit; i = active.awaited.nextSetBit(i + 1)) {
                kept.or(basicBlocks.get(i).read());
            }
            kept.and(basicBlock.written());
            columns.keep(kept);
            run(basicBlock.steps());
            columns.restoreInactive(kept, active);
        }
        for (int i = 0; i < basicBlock.counts().size(); i++) {
            Count count = basicBlock.counts().get(i);
            thread.count(count.counter(), count.passes() * active.count);
        }
        credit += (long) basicBlock.costAlone() * active.count
                - (long) basicBlock.costTogether() * (active.end - active.first + SimtCosts.START_THREADS)
                - (long) SimtCosts.OTHER_ACCESS * active.uncoalescedAccesses;
        active.uncoalescedAccesses = 0;
    }

    private void run(List<Step> steps) {
        for (int i = 0; i < steps.size(); i++) {
            steps.get(i).run(thread, columns, active);
        }
    }

    /** Gives the basic block to run next, with its threads active. */
    private int branch(Branch branch, int next) {
        Location predicate = branch.predicate();
        int holds = predicate == null
                ? active.count
                : columns.isSameInAll(predicate)
                        ? ((int) columns.get(predicate, 0) & 1) * active.count
                        : active.countOf(columns.intsOf(predicate, 0));
        int taken = branch.negated() ? active.count - holds : holds;
        if (branch.counter() != SimtProgram.NO_COUNTER) {
            thread.count(branch.counter(), taken);
        }
        if (predicate == null || taken == 0 || taken == active.count) {
            return goTo(taken == 0 ? next : branch.target());
        }
        active.split(
                columns.intsOf(predicate, 0),
                branch.negated() ? next : branch.target(),
                branch.negated() ? branch.target() : next);
        return resume();
    }

    private int goTo(int target) {
        int awaited = firstAwaited();
        if (target < awaited || awaited == exit) {
            return target;
        }
        active.waitAt(target);
        return resume();
    }

    private int resume() {
        int index = firstAwaited();
        if (index != exit) {
            active.resumeAt(index);
        }
        return index;
    }

    private int firstAwaited() {
        return active.awaited.isEmpty() ? exit : active.awaited.nextSetBit(0);
    }

    private void handOver(Resumption resumption) {
        for (int i = active.first; i < active.end; i++) {
            if (active.mask[i] != 0) {
                handedOver.set(i);
                GpuThread alone = block.resume(extent.indexOf(i), resumption.entry());
                for (Map.Entry<Integer, Location> saved : resumption.registers().entrySet()) {
                    alone.registers[saved.getKey()] = columns.get(saved.getValue(), i);
                }
            }
        }
        if (resumption.counter() != SimtProgram.NO_COUNTER) {
            thread.count(resumption.counter(), -active.count);
        }
    }
}
