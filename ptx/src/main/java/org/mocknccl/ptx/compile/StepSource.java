package org.mocknccl.ptx.compile;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** The instructions of one step, with the registers that come from earlier steps and those that later ones need. */
record StepSource(
        List<Instruction> instructions,
        Threads threads,
        Map<Operand.Register, Location> inputs,
        Map<Operand.Register, Location> outputs) {
    enum Threads {
        /** It computes uniforms. */
        ONE_FOR_ALL,

        /** It has no effect, and so need not skip the inactive threads between the active ones. */
        FIRST_TO_LAST,

        EACH_ACTIVE
    }

    static StepSource of(
            List<Instruction> instructions,
            Threads threads,
            Collection<Operand.Register> liveAfter,
            Locations locations) {
        var source = new StepSource(instructions, threads, new LinkedHashMap<>(), new LinkedHashMap<>());
        var written = new HashSet<Operand.Register>();
        for (Instruction instruction : instructions) {
            for (Operand.Register register : Flow.reads(instruction)) {
                if (!written.contains(register)) {
                    source.inputs.put(register, locations.of(register));
                }
            }
            for (Operand.Register register : Flow.writes(instruction)) {
                written.add(register);
                if (liveAfter.contains(register)) {
                    source.outputs.put(register, locations.of(register));
                }
            }
        }
        return source;
    }
}
