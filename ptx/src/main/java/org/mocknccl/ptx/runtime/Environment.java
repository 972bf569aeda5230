package org.mocknccl.ptx.runtime;

import java.util.List;
import java.util.function.Consumer;
import org.mocknccl.ptx.contract.MemoryMap;

/**
 * What a launch sees of its device.
 *
 * @param variables the addresses of the module variables that the program uses, in the linker's order
 * @param printer takes the output of each {@code printf}
 */
public record Environment(MemoryMap memory, List<Long> variables, Consumer<String> printer) {}
