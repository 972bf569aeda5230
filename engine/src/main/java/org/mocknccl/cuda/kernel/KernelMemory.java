package org.mocknccl.cuda.kernel;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cuda.memory.Allocation;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.ptx.contract.MemoryMap;
import org.mocknccl.ptx.contract.Range;

/**
 * The memory that one run of a kernel has touched, which stays mapped until the run is over. As on a GPU, only what
 * CUDA allocated or registered can be reached.
 */
final class KernelMemory implements AutoCloseable {
    private static final ScopedValue<KernelMemory> CURRENT = ScopedValue.newInstance();

    /** Answers for whichever run the calling thread works on. */
    static final MemoryMap MAP = new MemoryMap() {
        @Override
        public @Nullable Range rangeAt(long address) {
            return CURRENT.get().rangeAt(address);
        }

        @Override
        public @Nullable Range deviceRangeAt(long address) {
            return CURRENT.get().pinOnDevice(address);
        }
    };

    private final Allocations.Pins pins;
    private final Runnable onHostMemory;
    private final NavigableMap<Long, Range> pinned = new ConcurrentSkipListMap<>();

    /** The action runs before the kernel can reach an allocation that the host can read too. */
    KernelMemory(Allocations allocations, Runnable onHostMemory) {
        this.onHostMemory = onHostMemory;
        pins = allocations.pins();
    }

    void runWithin(Runnable worker) {
        ScopedValue.where(CURRENT, this).run(worker);
    }

    /** Of the allocations that the run has used so far. */
    long reachedBytes() {
        return pinned.values().stream().mapToLong(Range::sizeBytes).sum();
    }

    private @Nullable Range rangeAt(long address) {
        Map.Entry<Long, Range> known = pinned.floorEntry(address);
        return known != null && known.getValue().holds(address, 1) ? known.getValue() : pin(address);
    }

    private synchronized @Nullable Range pin(long address) {
        Allocation allocation = pins.addAllocationAt(address);
        if (allocation == null) {
            return null;
        }
        if (allocation.kind() != Allocation.Kind.DEVICE) {
            onHostMemory.run();
        }
        var range = new Range(allocation.address(), allocation.bytes());
        pinned.put(range.address(), range);
        return range;
    }

    /** The kernel itself does not use this memory, so it counts for neither its time nor the checker. */
    private synchronized @Nullable Range pinOnDevice(long address) {
        Allocation allocation = pins.addAllocationAt(address);
        return allocation == null || allocation.kind() != Allocation.Kind.DEVICE
                ? null
                : new Range(allocation.address(), allocation.bytes());
    }

    @Override
    public synchronized void close() {
        pins.close();
    }
}
