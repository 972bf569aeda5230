package org.mocknccl.ptx.runtime;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.contract.Range;

/**
 * Runs the threads of one block after another, in turns, on one worker. A thread needs state of its own only while it
 * is suspended, so a kernel with no loop or barrier runs a whole block on one {@link GpuThread}. Where {@link Simt} can
 * run the threads together, only those that it hands over take turns.
 */
final class Block {
    static final int BARRIERS = 16;
    private static final int TURNS_BETWEEN_CHECKS = 1024;

    final Grid grid;
    final long[] cachedRanges;
    final Range shared;
    final Range parameters;
    final Warp[] warps;
    final ReadyQueue ready;
    final Tally tally;
    final @Nullable Gate gate;
    Dim3 index = new Dim3(0, 0, 0);

    private final @Nullable Simt simt;
    private final Arena arena;
    private final int threads;
    private final Barrier[] barriers = new Barrier[BARRIERS];
    private final ArrayDeque<GpuThread> idle = new ArrayDeque<>();
    private final List<GpuThread> all = new ArrayList<>();
    private int liveWarps;
    private int usedBarriers;

    Block(Grid grid, Arena arena) {
        this.grid = grid;
        this.arena = arena;
        tally = new Tally(grid.program);
        cachedRanges = Memory.newRangeCache(grid);
        threads = (int) grid.launch.block().count();
        ready = new ReadyQueue(threads);
        shared = allocate((long) grid.program.sharedBytes() + grid.launch.dynamicSharedBytes());
        parameters = allocate((long) grid.parameters.length * Long.BYTES);
        for (int i = 0; i < grid.parameters.length; i++) {
            Memory.store64(parameters.address() + (long) i * Long.BYTES, grid.parameters[i]);
        }
        warps = new Warp[Math.ceilDiv(threads, Warp.LANES)];
        for (int i = 0; i < warps.length; i++) {
            warps[i] = new Warp(this, i);
        }
        for (int i = 0; i < BARRIERS; i++) {
            barriers[i] = new Barrier(this);
        }
        gate = grid.cutoff == null ? null : new Gate(this, grid.cutoff);
        SimtProgram together = grid.program.simt();
        simt = together == null || gate != null || threads < Simt.FEWEST_THREADS ? null : new Simt(this, together);
    }

    void run(Dim3 blockIndex) {
        index = blockIndex;
        if (gate == null) {
            runThreads();
        } else {
            gate.run(this::runThreads);
        }
    }

    private void runThreads() {
        Slot reserved = grid.program.reservedShared();
        for (int i = 0; i < reserved.sizeBytes(); i += Long.BYTES) {
            Memory.store64(shared.address() + reserved.offsetBytes() + i, 0);
        }
        if (simt == null || !simt.pays()) {
            resetWarps();
            startThreads();
        } else {
            retireAllBut(simt.run());
        }
        while (!ready.isEmpty()) {
            if (isCheckDue(ready)) {
                check();
            }
            GpuThread thread = ready.remove().run();
            if (retireIfExited(thread)) {
                idle.push(thread);
            }
        }
        if (liveWarps != 0) {
            throw deadlock();
        }
        tally.blockEnded(threads);
        grid.progress.advance();
    }

    /** Tells of its progress, and throws unless the launch goes on. */
    void check() {
        grid.checkRunning();
        if (tally.hasStoredMore()) {
            grid.progress.advance();
        }
        if (gate != null) {
            gate.check();
        }
    }

    /** Queues a thread that goes on at an entry of the kernel. The caller sets its registers. */
    GpuThread resume(Dim3 tid, int entry) {
        GpuThread thread = spareThread();
        thread.start(tid.x(), tid.y(), tid.z());
        thread.entry = entry;
        makeReady(thread);
        return thread;
    }

    /** Whether the next turn must wait until the block has seen that the launch goes on. */
    static boolean isCheckDue(ReadyQueue ready) {
        return (ready.turns() & (TURNS_BETWEEN_CHECKS - 1)) == 0;
    }

    void makeReady(GpuThread thread) {
        thread.state = GpuThread.State.READY;
        ready.add(thread);
    }

    Barrier barrier(int id) {
        usedBarriers = Math.max(usedBarriers, id + 1);
        return barriers[id];
    }

    /** A bit for each warp that has a thread left. */
    int liveWarps() {
        return liveWarps;
    }

    void warpExited(int warp) {
        liveWarps &= ~(1 << warp);
        for (int id = 0; id < usedBarriers; id++) {
            barriers[id].releaseIfComplete();
        }
    }

    Range allocate(long bytes) {
        return new Range(
                bytes == 0
                        ? 0
                        : arena.allocate(bytes, grid.program.alignmentBytes()).address(),
                bytes);
    }

    private void resetWarps() {
        liveWarps = -1 >>> -warps.length;
        for (int i = 0; i < warps.length; i++) {
            warps[i].reset(Math.min(Warp.LANES, threads - i * Warp.LANES));
        }
    }

    private void startThreads() {
        Dim3 extent = grid.launch.block();
        GpuThread thread = spareThread();
        Part start = grid.program.kernel().entries()[0];
        for (int z = 0; z < extent.z(); z++) {
            for (int y = 0; y < extent.y(); y++) {
                for (int x = 0; x < extent.x(); x++) {
                    thread.start(x, y, z);
                    int first = thread.linear();
                    thread.runFrom(start);
                    x = thread.x;
                    retire(first, thread.linear());
                    if (!retireIfExited(thread)) {
                        thread = spareThread();
                    }
                }
            }
        }
        idle.push(thread);
    }

    private GpuThread spareThread() {
        if (!idle.isEmpty()) {
            return idle.pop();
        }
        all.add(new GpuThread(this));
        return all.getLast();
    }

    private boolean retireIfExited(GpuThread thread) {
        if (thread.state != GpuThread.State.EXITED) {
            return false;
        }
        thread.warp().exit(1 << thread.lane());
        return true;
    }

    private void retireAllBut(BitSet live) {
        if (live.isEmpty()) {
            return;
        }
        resetWarps();
        for (int start = live.nextClearBit(0); start < threads; ) {
            int next = live.nextSetBit(start);
            int end = next < 0 ? threads : next;
            retire(start, end);
            start = live.nextClearBit(end);
        }
    }

    /** Tells their warps that the threads from {@code start} up to {@code end} have exited. */
    private void retire(int start, int end) {
        while (start < end) {
            int lanes = Math.min(end - start, Warp.LANES - start % Warp.LANES);
            warps[start / Warp.LANES].exit((-1 >>> -lanes) << (start % Warp.LANES));
            start += lanes;
        }
    }

    private PtxException deadlock() {
        List<GpuThread> stuck = all.stream()
                .filter(thread -> thread.state == GpuThread.State.WAITING)
                .sorted(Comparator.comparingInt(GpuThread::linear))
                .toList();
        GpuThread first = stuck.getFirst();
        long here = stuck.stream().filter(thread -> thread.site == first.site).count();
        return first.failure(
                Kind.DEADLOCK,
                first.site,
                "this wait can never end: of the block's " + threads + " threads, " + here + " wait here, "
                        + (stuck.size() - here) + " wait elsewhere and " + (threads - stuck.size()) + " have exited");
    }
}
