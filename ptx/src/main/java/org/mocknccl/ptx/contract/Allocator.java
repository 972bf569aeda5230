package org.mocknccl.ptx.contract;

/** Supplies the memory of a module's variables. The supplier frees it, once the module's instance is out of use. */
@FunctionalInterface
public interface Allocator {
    /** The address of memory that the instance's {@link MemoryMap} covers, or 0 if none is left. Need not be zeroed. */
    long allocate(long sizeBytes, int alignmentBytes);
}
