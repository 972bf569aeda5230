package org.mocknccl.ptx.runtime;

import java.util.List;

/**
 * A compiled function.
 *
 * @param frameBytes the stack that it needs for parameters and local variables
 * @param savedRegisters how many of its registers outlive the run of one part
 * @param entries the part that holds each entry; entry 0 is the function's start
 */
@SuppressWarnings("ArrayRecordComponent")
public record Routine(
        String name, int frameBytes, List<Slot> results, List<Slot> parameters, int savedRegisters, Part[] entries) {}
