package org.mocknccl.cuda.memory;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Region;

/** A block of memory that CUDA knows about. */
public final class Allocation {
    public enum Kind {
        DEVICE,
        MANAGED,
        PINNED,
        /** The program's own memory, after {@code cudaHostRegister}. */
        REGISTERED;

        public String freedBy() {
            return switch (this) {
                case DEVICE, MANAGED -> "cudaFree";
                case PINNED -> "cudaFreeHost";
                case REGISTERED -> "cudaHostUnregister";
            };
        }
    }

    enum Origin {
        /** Memory that only this process can reach. */
        PRIVATE,
        /** Allocated in this process's {@link org.mocknccl.os.MemoryFile}. */
        SHAREABLE,
        /** Opened from another process's IPC handle. */
        IMPORTED,
        /** One mapping of {@link VirtualMemory}. */
        MAPPED
    }

    // The bits of CUmemAccess_flags.
    static final int READ = 1;
    static final int READ_WRITE = 3;

    private static final AtomicLong LAST_ID = new AtomicLong();

    final Origin origin;
    volatile int access = READ_WRITE;

    /** Set once {@link Allocations} no longer lists it. Its addresses may then belong to another allocation. */
    volatile boolean forgotten;

    private final long id = LAST_ID.incrementAndGet();
    private final Kind kind;
    private final int device;
    final Region region;
    final AtomicBoolean freed = new AtomicBoolean();
    private volatile int hostFlags;
    private volatile boolean syncsMemops;
    private volatile long poolHandle;
    private @Nullable PreferredLocations preferredLocations;
    private @Nullable HugePages hugePages;
    private volatile boolean openToPeers;

    Allocation(Kind kind, Origin origin, int device, Region region) {
        this.origin = origin;
        this.kind = kind;
        this.device = device;
        this.region = region;
    }

    /** Unlike its address, no later allocation of this process has it. */
    public long id() {
        return id;
    }

    public Kind kind() {
        return kind;
    }

    /** The ordinal of the device that was current when it was made. */
    public int device() {
        return device;
    }

    public long address() {
        return region.address();
    }

    public long bytes() {
        return region.bytes();
    }

    /** Those given to {@code cudaHostAlloc}, which are only kept to be given back. */
    public int hostFlags() {
        return hostFlags;
    }

    public void setHostFlags(int flags) {
        hostFlags = flags;
    }

    /** Whether a copy or memset of it that is not asynchronous always makes its caller wait. */
    public boolean syncsMemops() {
        return syncsMemops;
    }

    public void setSyncsMemops(boolean syncs) {
        syncsMemops = syncs;
    }

    /** 0 unless it came from a memory pool. */
    public long poolHandle() {
        return poolHandle;
    }

    public void setPoolHandle(long handle) {
        poolHandle = handle;
    }

    public synchronized PreferredLocations preferredLocations() {
        if (preferredLocations == null) {
            preferredLocations = new PreferredLocations();
        }
        return preferredLocations;
    }

    synchronized HugePages hugePages() {
        if (hugePages == null) {
            hugePages = new HugePages(address());
        }
        return hugePages;
    }

    /** Whether an IPC handle can be made of it. */
    public boolean isShareable() {
        return origin == Origin.SHAREABLE;
    }

    /** Whether it is this process's to free, unlike a mapping or what another process shares with it. */
    public boolean isOwn() {
        return origin == Origin.PRIVATE || origin == Origin.SHAREABLE;
    }

    /** Every device may use it, as with {@code ncclMemAlloc}. */
    public void openToPeers() {
        openToPeers = true;
    }

    /** Whether it is certain that another device reaches it only with peer access enabled. */
    public boolean needsPeerAccess() {
        return kind == Kind.DEVICE && isOwn() && !openToPeers;
    }

    boolean allows(boolean writing) {
        return access >= (writing ? READ_WRITE : READ);
    }

    /** Whether untouched addresses follow it. */
    boolean hasGap() {
        return kind != Kind.REGISTERED && origin != Origin.MAPPED;
    }

    public boolean isFreed() {
        return freed.get();
    }

    public boolean isHostMemory() {
        return kind == Kind.PINNED || kind == Kind.REGISTERED;
    }

    @Override
    public String toString() {
        return (origin == Origin.MAPPED ? "the mapping of " : "the allocation of ") + bytes() + " bytes at 0x"
                + Long.toHexString(address());
    }
}
