package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Which registers are live at each instruction of one part. Nothing is live past the part's exits: a value that
 * another entry needs is saved when it is written, so leaving costs nothing.
 */
final class Liveness {
    final Partition partition;
    final int start;
    final int end;

    /** The registers that the part mentions. The bit sets hold indexes into this list. */
    private final List<Operand.Register> registers = new ArrayList<>();

    private final Map<Integer, Integer> indexById = new HashMap<>();
    private final BitSet[] liveIn;
    private final BitSet[] written;

    private Liveness(Partition partition, int start, int end) {
        this.partition = partition;
        this.start = start;
        this.end = end;
        liveIn = new BitSet[end - start];
        written = new BitSet[end - start];
        for (int i = start; i < end; i++) {
            liveIn[i - start] = setOf(Flow.reads(partition.flow.at(i)));
            written[i - start] = setOf(Flow.writes(partition.flow.at(i)));
        }
        boolean changed = true;
        while (changed) {
            changed = propagate();
        }
    }

    static List<Liveness> of(Partition partition) {
        List<Liveness> parts = new ArrayList<>();
        for (int start = 0; start < partition.flow.size(); start = partition.endOf(start)) {
            parts.add(new Liveness(partition, start, partition.endOf(start)));
        }
        return parts;
    }

    /** Takes a whole function as one part. */
    static Liveness ofAll(ControlFlow flow) {
        return new Liveness(new Partition(flow), 0, flow.size());
    }

    boolean contains(int index) {
        return index >= start && index < end;
    }

    List<Integer> entries() {
        List<Integer> entries = new ArrayList<>();
        for (int i = start; i < end; i++) {
            if (partition.isEntry(i)) {
                entries.add(i);
            }
        }
        return entries;
    }

    List<Operand.Register> liveAt(int index) {
        List<Operand.Register> live = new ArrayList<>();
        BitSet set = liveIn[index - start];
        for (int r = set.nextSetBit(0); r >= 0; r = set.nextSetBit(r + 1)) {
            live.add(registers.get(r));
        }
        return live;
    }

    /** Gives each register a JVM local, by register id. Those that are never live together share, for short code. */
    Map<Integer, Integer> assignSlots(int firstSlot) {
        BitSet[] dying = new BitSet[end - start];
        BitSet seen = new BitSet();
        for (int i = dying.length - 1; i >= 0; i--) {
            dying[i] = newlyMentioned(i, seen);
        }
        seen.clear();
        int[] slots = new int[registers.size()];
        Map<Integer, Integer> slotById = new HashMap<>();
        BitSet taken = new BitSet();
        for (int i = 0; i < dying.length; i++) {
            BitSet born = newlyMentioned(i, seen);
            for (int r = born.nextSetBit(0); r >= 0; r = born.nextSetBit(r + 1)) {
                slots[r] = taken.nextClearBit(firstSlot);
                while (taken.get(slots[r] + width(r) - 1)) {
                    slots[r] = taken.nextClearBit(slots[r] + 1);
                }
                taken.set(slots[r], slots[r] + width(r));
                slotById.put(registers.get(r).id(), slots[r]);
            }
            for (int r = dying[i].nextSetBit(0); r >= 0; r = dying[i].nextSetBit(r + 1)) {
                taken.clear(slots[r], slots[r] + width(r));
            }
        }
        return slotById;
    }

    private int width(int register) {
        return registers.get(register).type().isWide() ? 2 : 1;
    }

    /** The registers that are live or written at an offset and not yet in {@code seen}, to which they are added. */
    private BitSet newlyMentioned(int offset, BitSet seen) {
        BitSet fresh = (BitSet) liveIn[offset].clone();
        fresh.or(written[offset]);
        fresh.andNot(seen);
        seen.or(fresh);
        return fresh;
    }

    /** One backward sweep; tells whether another is needed. */
    private boolean propagate() {
        boolean changed = false;
        BitSet gained = new BitSet();
        for (int i = end - 1; i >= start; i--) {
            gained.clear();
            if (i + 1 < end && Flow.fallsThrough(partition.flow.at(i))) {
                gained.or(liveIn[i + 1 - start]);
            }
            for (int target : partition.flow.targetsOf(i)) {
                if (contains(target)) {
                    gained.or(liveIn[target - start]);
                }
            }
            gained.andNot(written[i - start]);
            gained.andNot(liveIn[i - start]);
            liveIn[i - start].or(gained);
            changed |= !gained.isEmpty() && partition.flow.at(i).is(Instruction.LABEL);
        }
        return changed;
    }

    private BitSet setOf(List<Operand.Register> mentioned) {
        BitSet set = new BitSet();
        for (Operand.Register register : mentioned) {
            Integer known = indexById.putIfAbsent(register.id(), registers.size());
            set.set(known == null ? registers.size() : known);
            if (known == null) {
                registers.add(register);
            }
        }
        return set;
    }
}
