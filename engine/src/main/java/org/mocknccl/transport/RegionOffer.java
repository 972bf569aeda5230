package org.mocknccl.transport;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Entropy;
import org.mocknccl.os.Region;
import org.mocknccl.os.SharedMemory;

/**
 * A region as it is offered to a peer. A peer in this process gets the region itself; only the locator goes over a
 * socket.
 */
record RegionOffer(@Nullable Region region, SharedMemory.@Nullable Locator locator, Runnable withdraw) {
    static final RegionOffer NOTHING = new RegionOffer(null, null);

    RegionOffer(@Nullable Region region, SharedMemory.@Nullable Locator locator) {
        this(region, locator, () -> {});
    }

    /** Shared memory if it is wanted and can be had, and otherwise memory of this process. */
    static RegionOffer create(long bytes, boolean acrossProcesses) {
        SharedMemory.Created shared = acrossProcesses ? SharedMemory.create(bytes, Entropy.nextLong()) : null;
        return shared != null
                ? new RegionOffer(shared.region(), shared.locator(), shared.withdraw())
                : new RegionOffer(Region.reserve(bytes), null);
    }

    /** One use of the region, for the caller to release; null if it is out of reach or not of this size. */
    @Nullable
    Region open(long bytes) {
        if (region != null) {
            return region.retain() ? region : null;
        }
        return locator != null && locator.bytes() == bytes ? SharedMemory.open(locator) : null;
    }

    static RegionOffer read(DataInput in) throws IOException {
        return in.readBoolean()
                ? new RegionOffer(
                        null, new SharedMemory.Locator(in.readInt(), in.readInt(), in.readLong(), in.readLong()))
                : NOTHING;
    }

    void write(DataOutput out) throws IOException {
        out.writeBoolean(locator != null);
        if (locator != null) {
            out.writeInt(locator.process());
            out.writeInt(locator.descriptor());
            out.writeLong(locator.bytes());
            out.writeLong(locator.cookie());
        }
    }
}
