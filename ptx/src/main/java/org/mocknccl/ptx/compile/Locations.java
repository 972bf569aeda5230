package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Gives a column or a uniform to each register that is asked about. Registers that are never live together share a
 * column, so that a block's columns stay in the cache.
 */
final class Locations {
    final List<Location> columns = new ArrayList<>();

    /** The first value of each uniform. */
    final List<Long> uniforms = new ArrayList<>();

    private final Map<Integer, Location> uniformById = new HashMap<>();
    private final Map<Integer, Integer> slotById;
    private final Map<Integer, Location> columnBySlotAndWidth = new HashMap<>();

    Locations(Set<Operand.Register> uniformRegisters, Liveness liveness) {
        for (Operand.Register register : uniformRegisters) {
            uniformById.put(register.id(), ofConstant(0, register.type().isWide()));
        }
        slotById = liveness.assignSlots(0);
    }

    Location of(Operand.Register register) {
        Location location = uniformById.get(register.id());
        if (location != null) {
            return location;
        }
        boolean wide = register.type().isWide();
        int key = 2 * Objects.requireNonNull(slotById.get(register.id())) + (wide ? 1 : 0);
        if (columnBySlotAndWidth.putIfAbsent(key, new Location(columns.size(), false, wide)) == null) {
            columns.add(columnBySlotAndWidth.get(key));
        }
        return Objects.requireNonNull(columnBySlotAndWidth.get(key));
    }

    /** A new uniform. */
    Location ofConstant(long value, boolean wide) {
        uniforms.add(value);
        return new Location(uniforms.size() - 1, true, wide);
    }

    BitSet columnsOf(Iterable<Operand.Register> registers) {
        BitSet indexes = new BitSet();
        for (Operand.Register register : registers) {
            if (!of(register).uniform()) {
                indexes.set(of(register).index());
            }
        }
        return indexes;
    }
}
