package org.mocknccl.ptx.runtime;

import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.contract.Range;

/**
 * One CUDA thread, as a resumable state machine. Compiled code reads the public fields and calls the public methods.
 * Before it returns from a {@link Part} it sets {@link #entry} to where the thread goes on.
 */
public final class GpuThread {
    /** How often control may pass between parts in one turn. It bounds loops that span parts or calls. */
    private static final int PARTS_PER_TURN = 64;

    enum State {
        RUNNING,
        READY,
        WAITING,
        EXITED
    }

    /** A suspended caller. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Caller(Routine routine, int entry, long[] registers, CallSite site) {}

    /** The kernel's parameters, in little-endian words. */
    public final long[] parameters;

    /** The saved registers of the running function. */
    public long[] registers;

    public int entry;

    /** The address of the running function's parameters and local variables. */
    public long frame;

    /** What the last barrier or warp operation gave this thread. */
    public long result;

    public int resultPredicate;

    final Block block;
    final long[] cachedRanges;
    final Range stack;
    final Dim3 gridExtent;
    final Dim3 blockExtent;
    Routine routine;
    State state = State.EXITED;
    int x;
    int y;
    int z;
    int carry;

    // Those of its ThreadClock.
    long cycles;
    long waitStartCycles;
    long lastSkipCycles;

    /** The index in the block of the thread whose x is 0. */
    private int rowStart;

    /** Where {@link #becomeNext} stops. */
    private int endX;

    // The barrier or warp operation that it last came to.
    WarpOperation operation = WarpOperation.SYNC;
    long a;
    int b;
    int c;
    int members;
    int site;

    /** Those of {@link #routine}, one load nearer: a turn can start no sooner than its chain of loads ends. */
    private Part[] entries;

    private int @Nullable [] fragments;

    private final ReadyQueue ready;
    private final long[] counts;
    private final ArrayDeque<Caller> callers = new ArrayDeque<>(0);

    GpuThread(Block block) {
        this.block = block;
        ready = block.ready;
        counts = block.tally.counts;
        parameters = block.grid.parameters;
        cachedRanges = block.cachedRanges;
        gridExtent = block.grid.launch.grid();
        blockExtent = block.grid.launch.block();
        stack = block.allocate(block.grid.program.stackBytes());
        frame = stack.address();
        routine = block.grid.program.kernel();
        entries = routine.entries();
        registers = new long[routine.savedRegisters()];
    }

    void start(int tidX, int tidY, int tidZ) {
        rowStart = (tidZ * blockExtent.y() + tidY) * blockExtent.x();
        x = tidX;
        y = tidY;
        z = tidZ;
        entry = 0;
    }

    /** Answers for the thread with this index in its block, in all that a {@link Step} may ask. */
    public void standFor(int index) {
        x = index;
    }

    /** Takes the first turn. It may come back as a later thread of the row, and then all those before have exited. */
    void runFrom(Part start) {
        state = State.RUNNING;
        endX = blockExtent.x();
        start.run(this);
        if (state == State.RUNNING) {
            run();
        }
        endX = 0;
    }

    /** Ends this thread and starts the next of its row in its place, unless that is not for this turn to do. */
    public boolean becomeNext() {
        if (x + 1 >= endX) {
            return false;
        }
        x++;
        return true;
    }

    /** Takes one turn, which may {@link #passTurn pass} to others. Returns the thread that ran last. */
    GpuThread run() {
        if (operation == WarpOperation.ACTIVE_MASK) {
            warp().converge(this);
        }
        state = State.RUNNING;
        GpuThread thread = this;
        for (int parts = 0; parts < PARTS_PER_TURN; parts++) {
            int turns = ready.turns();
            thread.entries[thread.entry].run(thread);
            if (ready.turns() != turns) {
                thread = ready.lastRemoved();
                parts = 0;
            }
            if (thread.state != State.RUNNING) {
                return thread;
            }
        }
        block.makeReady(thread);
        return thread;
    }

    /**
     * Ends its turn at a yield. If the next turn starts at the same yield, it returns that thread for the part to go on
     * with, which costs much less than returning to the block.
     */
    @SuppressWarnings("ReferenceEquality")
    public @Nullable GpuThread passTurn() {
        ready.add(this);
        GpuThread next = ready.peek();
        boolean othersToStart = endX != 0;
        if (next.entry != entry || next.entries != entries || othersToStart || Block.isCheckDue(ready)) {
            state = State.READY;
            return null;
        }
        // Stores are what a turn costs, so threads that pass turns among themselves all stay RUNNING.
        if (ready.remove().state != State.RUNNING) {
            next.state = State.RUNNING;
        }
        return next;
    }

    /** Passes one of the program's counters. */
    public void count(int counter, int passes) {
        counts[counter] += passes;
    }

    public void exit() {
        while (!callers.isEmpty()) {
            popCaller();
        }
        state = State.EXITED;
    }

    public PtxException trap(int position) {
        return failure(Kind.TRAP, position, "the kernel trapped");
    }

    public PtxException badBranch(int position) {
        return failure(Kind.INVALID_TARGET, position, "the index is beyond the list of branch targets");
    }

    public void call(long address, int callSite) {
        Program program = block.grid.program;
        CallSite from = program.callSites().get(callSite);
        Routine callee = program.callees().get(address);
        if (callee == null) {
            throw failure(Kind.INVALID_TARGET, from.position(), "0x" + Long.toHexString(address) + " is no function");
        }
        long calleeFrame = frame + routine.frameBytes();
        if (!stack.holds(calleeFrame, callee.frameBytes())) {
            throw failure(Kind.STACK_OVERFLOW, from.position(), "the stack of " + stack.sizeBytes() + " bytes is full");
        }
        copy(from.arguments(), frame, callee.parameters(), calleeFrame, from);
        callers.push(new Caller(routine, entry, registers, from));
        routine = callee;
        entries = callee.entries();
        entry = 0;
        frame = calleeFrame;
        registers = new long[callee.savedRegisters()];
    }

    public void ret() {
        if (callers.isEmpty()) {
            state = State.EXITED;
            return;
        }
        List<Slot> results = routine.results();
        long calleeFrame = frame;
        CallSite from = popCaller();
        copy(results, calleeFrame, from.results(), frame, from);
    }

    /** Comes to a barrier or warp operation. {@link WarpOperation} says what the operands mean. */
    public void synchronise(WarpOperation kind, long first, int second, int third, int memberMask, int position) {
        operation = kind;
        a = first;
        b = second;
        c = third;
        members = memberMask;
        site = position;
        state = State.WAITING;
        warp().arrive(this);
    }

    /** Its share of the operands of a matrix instruction. */
    public int[] fragments() {
        if (fragments == null) {
            fragments = new int[Matrices.FRAGMENT_WORDS];
        }
        return fragments;
    }

    public long variable(int index) {
        return block.grid.environment.variables().get(index);
    }

    public long parameterAddress() {
        return block.parameters.address();
    }

    public long sharedAddress() {
        return block.shared.address();
    }

    int callPosition() {
        return callers.element().site().position();
    }

    /** Its index in the block. */
    int linear() {
        return rowStart + x;
    }

    Warp warp() {
        return block.warps[linear() / Warp.LANES];
    }

    int lane() {
        return linear() & (Warp.LANES - 1);
    }

    PtxException failure(Kind kind, int position, String cause) {
        return new PtxException(
                kind, position, cause + ", in thread " + blockExtent.indexOf(linear()) + " of block " + block.index);
    }

    private CallSite popCaller() {
        Caller caller = callers.pop();
        routine = caller.routine();
        entries = routine.entries();
        entry = caller.entry();
        registers = caller.registers();
        frame -= routine.frameBytes();
        return caller.site();
    }

    private void copy(List<Slot> sources, long sourceFrame, List<Slot> targets, long targetFrame, CallSite from) {
        if (sources.size() != targets.size()) {
            throw failure(Kind.INVALID_TARGET, from.position(), "the call does not match the function's parameters");
        }
        for (int i = 0; i < sources.size(); i++) {
            Slot source = sources.get(i);
            Slot target = targets.get(i);
            int bytes = Math.min(source.sizeBytes(), target.sizeBytes());
            Memory.copy(targetFrame + target.offsetBytes(), sourceFrame + source.offsetBytes(), bytes, bytes);
        }
    }
}
