package org.mocknccl.ptx.compile;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.syntax.Operand;

/**
 * The registers that are live at some entry, and where each is kept in {@link GpuThread#registers}. One that only yields
 * need is saved when a yield ends the turn, and any other whenever it is written.
 */
final class SavedRegisters {
    private final Map<Integer, Integer> indexById = new HashMap<>();
    private final BitSet savedOnWrite = new BitSet();

    SavedRegisters(List<Liveness> parts) {
        for (Liveness part : parts) {
            for (int entry : part.entries()) {
                boolean onlyAfterYield =
                        entry != part.start && part.partition.flow.at(entry).is(Flow.YIELD);
                for (Operand.Register register : part.liveAt(entry)) {
                    indexById.putIfAbsent(register.id(), indexById.size());
                    if (!onlyAfterYield) {
                        savedOnWrite.set(register.id());
                    }
                }
            }
        }
    }

    int count() {
        return indexById.size();
    }

    boolean has(Operand.Register register) {
        return indexById.containsKey(register.id());
    }

    int indexOf(Operand.Register register) {
        return Objects.requireNonNull(indexById.get(register.id()));
    }

    boolean isSavedOnWrite(Operand.Register register) {
        return savedOnWrite.get(register.id());
    }
}
