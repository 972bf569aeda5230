package org.mocknccl.ptx.compile;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.mocknccl.ptx.syntax.Operand;

/** The registers that are live at some entry, and where each is kept in {@link GpuThread#registers}. */
final class SavedRegisters {
    static final int NOT_SAVED = -1;

    private final Map<Integer, Integer> indexById = new HashMap<>();

    SavedRegisters(List<Liveness> parts) {
        for (Liveness part : parts) {
            for (int entry : part.entries()) {
                for (Operand.Register register : part.liveAt(entry)) {
                    indexById.putIfAbsent(register.id(), indexById.size());
                }
            }
        }
    }

    int count() {
        return indexById.size();
    }

    int indexOf(Operand.Register register) {
        return indexById.getOrDefault(register.id(), NOT_SAVED);
    }
}
