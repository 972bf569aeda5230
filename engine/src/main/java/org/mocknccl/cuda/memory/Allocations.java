package org.mocknccl.cuda.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Libc;
import org.mocknccl.os.Limits;
import org.mocknccl.os.MemoryFile;
import org.mocknccl.os.Pages;
import org.mocknccl.os.Region;
import org.mocknccl.sim.Access;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;

/**
 * Every allocation of the process, by address. Device memory is host memory that is reserved lazily and counted against
 * its device's capacity.
 *
 * <p>Freeing has two steps: {@link #free} ends the program's right to the memory, and {@link #release} ends that of
 * work queued earlier. The addresses then stay reserved for a while, so that a stale pointer is recognised instead of
 * landing in somebody else's mapping.
 */
public final class Allocations {
    private static final int QUARANTINED_BLOCKS = 256;
    private static final long QUARANTINED_BYTES = Limits.boundAddressSpace() ? 16 << 20 : 64L << 30;

    private static final int RECENT_BITS = 6;

    private static final long MIN_GAP_BYTES = 64 << 10;
    private static final long MAX_GAP_BYTES = Limits.boundAddressSpace() ? MIN_GAP_BYTES : 1 << 30;

    /** The lengths of the reservations of {@link VirtualMemory}, by address. */
    final ConcurrentNavigableMap<Long, Long> reservedBytes = new ConcurrentSkipListMap<>();

    private final long capacityBytes;
    private final ObjLongConsumer<Integer> usageListener;
    private final Consumer<Allocation> onAdded;
    private final ConcurrentNavigableMap<Long, Allocation> byAddress = new ConcurrentSkipListMap<>();

    /** Earlier answers of {@link #holder}, by a hash of the address. Threads may race, since each is checked before use. */
    private final @Nullable Allocation[] recent = new Allocation[1 << RECENT_BITS];

    private final Map<Integer, Long> usedBytes = new HashMap<>();
    private final Deque<Region> quarantine = new ArrayDeque<>();
    private final UnknownRanges unknown = new UnknownRanges();
    private long quarantinedBytes;

    /**
     * @param capacityBytes of each device
     * @param usageListener hears of a device and its bytes in use, whenever they change
     */
    public Allocations(long capacityBytes, ObjLongConsumer<Integer> usageListener, Consumer<Allocation> onAdded) {
        this.usageListener = usageListener;
        this.onAdded = onAdded;
        this.capacityBytes = capacityBytes;
    }

    public synchronized Allocation allocate(Allocation.Kind kind, int device, long bytes) {
        boolean onDevice = kind == Allocation.Kind.DEVICE;
        if (onDevice) {
            checkRoom(device, bytes);
        }
        long address = reserveOnHost(bytes < 0 ? -1 : withGap(bytes), bytes);
        if (onDevice) {
            charge(device, bytes);
        }
        MemoryFile file = onDevice ? MemoryFile.own() : null;
        if (file == null || !file.map(address, address, withGap(bytes))) {
            return add(new Allocation(
                    kind, Allocation.Origin.PRIVATE, device, new Region(address, bytes, this::quarantine)));
        }
        return add(new Allocation(kind, Allocation.Origin.SHAREABLE, device, new Region(address, bytes, region -> {
            file.discard(address, withGap(bytes));
            quarantine(region);
        })));
    }

    /** Another process's device memory, which counts against the device only there. */
    Allocation mapImported(MemoryFile file, long offset, long bytes, int device) {
        long address = reserveOnHost(withGap(bytes), bytes);
        if (!file.map(offset, address, bytes)) {
            Libc.munmap(address, withGap(bytes));
            throw new CudaException(CudaError.MEMORY_ALLOCATION, "the host refused to map " + bytes + " bytes");
        }
        return add(new Allocation(
                Allocation.Kind.DEVICE,
                Allocation.Origin.IMPORTED,
                device,
                new Region(address, bytes, this::quarantine)));
    }

    Allocation add(Allocation allocation) {
        onAdded.accept(allocation);
        unknown.remove(allocation.address(), allocation.bytes());
        forget(byAddress.put(allocation.address(), allocation));
        return allocation;
    }

    /** @param wholeBytes what the request needs, which is negative if that has overflowed */
    static long reserveOnHost(long wholeBytes, long requestedBytes) {
        long address = wholeBytes < 0 ? -1 : Limits.mapLazily(wholeBytes);
        if (address == -1) {
            throw new CudaException(
                    CudaError.MEMORY_ALLOCATION,
                    "out of memory: the host refused to reserve " + Long.toUnsignedString(requestedBytes) + " bytes"
                            + Limits.underAddressLimit());
        }
        return address;
    }

    /** Counts memory against the device without reserving any. Throws if there is no room. */
    public synchronized void charge(int device, long bytes) {
        checkRoom(device, bytes);
        usageListener.accept(device, usedBytes.merge(device, bytes, Long::sum));
    }

    public synchronized void refund(int device, long bytes) {
        usageListener.accept(device, usedBytes.merge(device, -bytes, Long::sum));
    }

    private void checkRoom(int device, long bytes) {
        if (Long.compareUnsigned(bytes, freeBytes(device)) > 0) {
            throw new CudaException(
                    CudaError.MEMORY_ALLOCATION,
                    "out of memory: " + Long.toUnsignedString(bytes) + " bytes requested on device " + device
                            + ", which has " + freeBytes(device) + " of " + capacityBytes + " bytes free");
        }
    }

    public synchronized void register(int device, long address, long bytes) {
        if (bytes <= 0 || !isMapped(address, bytes) || isReserved(address)) {
            throw CudaException.invalidValue(describe(address, bytes) + " are not memory of this process");
        }
        Map.Entry<Long, Allocation> before = byAddress.lowerEntry(address + bytes);
        if (before != null && before.getKey() + before.getValue().bytes() > address) {
            boolean registered = before.getValue().kind() == Allocation.Kind.REGISTERED;
            throw new CudaException(
                    registered ? CudaError.HOST_MEMORY_ALREADY_REGISTERED : CudaError.INVALID_VALUE,
                    describe(address, bytes) + " overlap " + before.getValue());
        }
        add(new Allocation(
                Allocation.Kind.REGISTERED, Allocation.Origin.PRIVATE, device, new Region(address, bytes, _ -> {})));
    }

    public synchronized long freeBytes(int device) {
        return capacityBytes - usedBytes.getOrDefault(device, 0L);
    }

    /** The live allocation that holds this address. */
    public @Nullable Allocation find(long address) {
        Allocation allocation = holder(address);
        return allocation == null || allocation.freed.get() ? null : allocation;
    }

    /** As work sees it, for which a free in stream order is still to come. Managed memory does not count. */
    public boolean isDeviceMemory(long address) {
        Allocation allocation = holder(address);
        return allocation != null && allocation.kind() == Allocation.Kind.DEVICE;
    }

    /** {@link DataLimit} adds to them. */
    public UnknownRanges unknown() {
        return unknown;
    }

    /** Whether it is memory of the process that CUDA knows nothing of. */
    public boolean isPageable(long address) {
        return holder(address) == null
                && ownerOfGap(address) == null
                && !isReserved(address)
                && isMapped(address, 1)
                && Libc.mayAccess(address, 1, false);
    }

    /** What a reset of the device frees, which leaves mappings alone. */
    public List<Allocation> on(int device) {
        return byAddress.values().stream()
                .filter(allocation -> allocation.device() == device
                        && !allocation.freed.get()
                        && allocation.origin != Allocation.Origin.MAPPED)
                .toList();
    }

    public synchronized void free(Allocation allocation) {
        if (allocation.freed.getAndSet(true)) {
            throw CudaException.invalidValue(allocation + " has been freed already");
        }
        if (allocation.kind() == Allocation.Kind.DEVICE && allocation.isOwn()) {
            refund(allocation.device(), allocation.bytes());
        } else if (!allocation.hasGap()) {
            forget(byAddress.remove(allocation.address()));
        }
    }

    public void release(Allocation allocation) {
        unknown.remove(allocation.address(), allocation.bytes());
        allocation.region.release();
    }

    /** For pinned memory of which work is about to touch every byte. It gives up once that is no longer wanted. */
    public void commit(List<Access> accesses, BooleanSupplier wanted) {
        for (Access access : accesses) {
            if (access.widthBytes() >= Pages.HUGE_BYTES && access.strides().isEmpty()) {
                Allocation allocation = holder(access.address());
                if (allocation != null && takesPages(access, allocation)) {
                    allocation.hugePages().commit(access.address(), access.widthBytes(), wanted);
                }
            }
        }
    }

    /** Reading private memory that was never written takes none, since the kernel lends its page of zeros. */
    private static boolean takesPages(Access access, Allocation allocation) {
        return allocation.isOwn()
                && allocation.kind() != Allocation.Kind.REGISTERED
                && (access.writes() || allocation.isShareable());
    }

    /** Memory that work may touch until it closes this. */
    public final class Pins implements AutoCloseable {
        private final List<Region> regions = new ArrayList<>(2);

        private Pins() {}

        /**
         * Accepts a range within one allocation or within adjacent mappings, or plain memory of the process.
         *
         * @throws CudaException with {@code ILLEGAL_ADDRESS}; the message starts with the role
         */
        public void add(String role, long address, long bytes) {
            add(role, address, bytes, false);
        }

        /** The same for each access, from its lowest byte to its highest. */
        public void addAll(List<Access> accesses) {
            for (Access access : accesses) {
                try {
                    add(access.role(), access.lowestAddress(), access.spanBytes(), access.writes());
                } catch (ArithmeticException e) {
                    throw new CudaException(
                            CudaError.ILLEGAL_ADDRESS, access.role() + " is larger than the address space");
                }
            }
        }

        private void add(String role, long address, long bytes, boolean writing) {
            if (bytes == 0) {
                return;
            }
            Allocation allocation = holder(address);
            if (allocation == null) {
                Allocation below = ownerOfGap(address);
                if (below != null) {
                    throw illegal(role, address, bytes, "overrun " + below);
                }
                if (isReserved(address)) {
                    throw illegal(role, address, bytes, "are reserved, but not mapped");
                }
                if (!isMapped(address, bytes) || !Libc.mayAccess(address, bytes, writing)) {
                    throw illegal(
                            role, address, bytes, "are not " + (writing ? "writable " : "") + "memory of this process");
                }
                return;
            }
            while (true) {
                if (!allocation.region.retain()) {
                    throw illegal(role, address, bytes, "lie in " + allocation + ", which has been freed");
                }
                regions.add(allocation.region);
                if (!allocation.allows(writing)) {
                    throw illegal(
                            role,
                            address,
                            bytes,
                            "reach " + allocation + ", which cuMemSetAccess has not made "
                                    + (writing ? "writable" : "readable"));
                }
                long end = allocation.address() + allocation.bytes();
                if (Long.compareUnsigned(bytes, end - address) <= 0) {
                    return;
                }
                Allocation next = allocation.origin == Allocation.Origin.MAPPED ? byAddress.get(end) : null;
                if (next == null || next.origin != Allocation.Origin.MAPPED) {
                    throw illegal(role, address, bytes, "overrun " + allocation);
                }
                allocation = next;
            }
        }

        /** Adds the whole allocation that holds the address; null if there is none, or it has been released or may not be read. */
        public @Nullable Allocation addAllocationAt(long address) {
            Allocation allocation = holder(address);
            if (allocation == null || !allocation.allows(false) || !allocation.region.retain()) {
                return null;
            }
            regions.add(allocation.region);
            return allocation;
        }

        @Override
        public void close() {
            for (Region region : regions) {
                region.release();
            }
        }
    }

    public Pins pins() {
        return new Pins();
    }

    private @Nullable Allocation holder(long address) {
        int slot = (int) ((address * 0x9e37_79b9_7f4a_7c15L) >>> (Long.SIZE - RECENT_BITS));
        Allocation known = recent[slot];
        if (known != null && !known.forgotten && Long.compareUnsigned(address - known.address(), known.bytes()) < 0) {
            return known;
        }
        Map.Entry<Long, Allocation> entry = byAddress.floorEntry(address);
        if (entry == null || address - entry.getKey() >= entry.getValue().bytes()) {
            return null;
        }
        recent[slot] = entry.getValue();
        return entry.getValue();
    }

    private static void forget(@Nullable Allocation allocation) {
        if (allocation != null) {
            allocation.forgotten = true;
        }
    }

    /** For an address that no allocation holds. */
    private @Nullable Allocation ownerOfGap(long address) {
        Map.Entry<Long, Allocation> below = byAddress.floorEntry(address);
        return below != null
                        && below.getValue().hasGap()
                        && address - below.getKey() < withGap(below.getValue().bytes())
                ? below.getValue()
                : null;
    }

    private boolean isReserved(long address) {
        Map.Entry<Long, Long> entry = reservedBytes.floorEntry(address);
        return entry != null && address - entry.getKey() < entry.getValue();
    }

    private synchronized void quarantine(Region region) {
        Libc.mmap(region.address(), withGap(region.bytes()), Libc.PROT_NONE, Libc.MAP_LAZY | Libc.MAP_FIXED, -1);
        quarantine.add(region);
        quarantinedBytes += region.bytes();
        while (quarantine.size() > QUARANTINED_BLOCKS || quarantinedBytes > QUARANTINED_BYTES) {
            Region oldest = quarantine.remove();
            quarantinedBytes -= oldest.bytes();
            forget(byAddress.remove(oldest.address()));
            Libc.munmap(oldest.address(), withGap(oldest.bytes()));
        }
    }

    /** Untouched addresses behind each block, so that a pointer past its end is not taken for something else. */
    private static long withGap(long bytes) {
        return bytes + Math.clamp(bytes, MIN_GAP_BYTES / 8, MAX_GAP_BYTES / 8) * 8;
    }

    private static boolean isMapped(long address, long bytes) {
        return address > 0 && bytes > 0 && address + bytes > 0 && Libc.isMapped(address, bytes);
    }

    private static CudaException illegal(String role, long address, long bytes, String problem) {
        return new CudaException(CudaError.ILLEGAL_ADDRESS, role + ": " + describe(address, bytes) + " " + problem);
    }

    public static String describe(long address, long bytes) {
        return Long.toUnsignedString(bytes) + " bytes at 0x" + Long.toHexString(address);
    }
}
