package org.mocknccl.ptx.runtime;

import java.util.List;
import java.util.Map;

/**
 * A compiled kernel with all that it calls. It holds no address of any device, so all devices share it.
 *
 * @param callees the device functions, by address
 * @param parameterWordBySite for some accesses, the word of the parameters that is likely to point into their range
 * @param sharedBytes the static shared memory, padded to where the dynamic part starts
 */
public record Program(
        Routine kernel,
        Map<Long, Routine> callees,
        List<CallSite> callSites,
        Map<Integer, Integer> parameterWordBySite,
        int stackBytes,
        int sharedBytes,
        int alignmentBytes) {}
