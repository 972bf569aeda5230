package org.mocknccl.ptx.runtime;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A compiled kernel with all that it calls. It holds no address of any device, so all devices share it.
 *
 * @param simt the kernel again, if the threads of a block can run it together
 * @param outputWord the word of the parameters that all its stores are relative to, if it reads no memory and nothing else
 *     that it does depends on that word; else {@link #NO_OUTPUT}
 * @param callees the device functions, by address
 * @param parameterWordBySite for some accesses, the word of the parameters that is likely to point into their range
 * @param sharedBytes the static shared memory, padded to where the dynamic part starts
 * @param reservedShared the part of that which is zero when a block starts
 * @param threadCost what each thread is taken to execute
 * @param counterCosts what must be added to that each time that a thread passes a counter
 */
public record Program(
        Routine kernel,
        @Nullable SimtProgram simt,
        int outputWord,
        Map<Long, Routine> callees,
        List<CallSite> callSites,
        Map<Integer, Integer> parameterWordBySite,
        AccessSites accessSites,
        int stackBytes,
        int sharedBytes,
        Slot reservedShared,
        int alignmentBytes,
        Cost threadCost,
        List<Cost> counterCosts) {
    public static final int NO_OUTPUT = -1;
}
