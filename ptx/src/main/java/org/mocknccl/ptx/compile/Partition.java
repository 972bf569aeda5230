package org.mocknccl.ptx.compile;

import java.util.BitSet;
import java.util.List;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Type;

/**
 * Cuts a function into parts that are each small enough for the JIT, outside loops where it can. An entry is an
 * instruction at which a part's method can start: the part's first, one that another part branches to, a yield, or one
 * that follows a suspension. Entries are numbered in order through the whole function.
 */
final class Partition {
    /** Leaves room below the limit, because what HotSpot inlines counts against the same 8,000 bytes. */
    private static final int BUDGET_BYTES = 5000;

    final ControlFlow flow;
    private final int[] loopDepth;
    private final BitSet starts = new BitSet();
    private int[] entryNumbers = {};

    Partition(ControlFlow flow) {
        this.flow = flow;
        loopDepth = flow.loopDepths();
        int start = 0;
        while (start < flow.size()) {
            starts.set(start);
            int end = start;
            for (int bytes = 0; end < flow.size() && bytes < BUDGET_BYTES; end++) {
                bytes += estimateBytes(flow.at(end));
            }
            start = end == flow.size() ? end : bestCut(start + (end - start + 3) / 4, end);
        }
        starts.set(flow.size());
        numberEntries();
    }

    /** The end of the part that holds {@code index}, which is the start of the next. */
    int endOf(int index) {
        return starts.nextSetBit(index + 1);
    }

    boolean isEntry(int index) {
        return entryNumbers[index] >= 0;
    }

    int entryNumber(int index) {
        return entryNumbers[index];
    }

    /** Cuts each of these parts in two, and tells whether any could be cut. */
    boolean halve(List<Integer> partStarts) {
        boolean changed = false;
        for (int start : partStarts) {
            int length = endOf(start) - start;
            if (length > 1) {
                starts.set(bestCut(start + Math.max(1, length / 3), start + 2 * length / 3));
                changed = true;
            }
        }
        numberEntries();
        return changed;
    }

    /** The last index in the range at which a cut splits the fewest loops. */
    private int bestCut(int first, int last) {
        int best = last;
        for (int i = last - 1; i >= first; i--) {
            best = loopDepth[i] < loopDepth[best] ? i : best;
        }
        return best;
    }

    private void numberEntries() {
        BitSet entries = (BitSet) starts.clone();
        int start = 0;
        int end = 0;
        for (int i = 0; i < flow.size(); i++) {
            if (i == end) {
                start = i;
                end = endOf(i);
            }
            if (Flow.suspends(flow.at(i))) {
                entries.set(i + 1);
            } else if (flow.at(i).is(Flow.YIELD)) {
                // Resuming at the loop's head, rather than just after it, leaves a loop that the JIT can optimise.
                entries.set(i);
            }
            for (int target : flow.targetsOf(i)) {
                if (target < start || target >= end) {
                    entries.set(target);
                }
            }
        }
        entryNumbers = new int[flow.size()];
        for (int i = 0, next = 0; i < flow.size(); i++) {
            entryNumbers[i] = entries.get(i) ? next++ : -1;
        }
    }

    private static int estimateBytes(Instruction instruction) {
        if (Flow.suspends(instruction) || instruction.is(Flow.YIELD)) {
            return 100;
        }
        if (instruction.is(Instruction.LABEL)) {
            return 0;
        }
        Type type = instruction.modifiers().isEmpty()
                ? null
                : Type.named(instruction.modifiers().getLast());
        int perOperand = type != null && type.isFloat() ? 6 * type.lanes() : 3;
        return 2 + perOperand * instruction.operands().size() + (Flow.accessesMemory(instruction) ? 24 : 0);
    }
}
