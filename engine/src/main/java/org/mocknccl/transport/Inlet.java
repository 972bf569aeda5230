package org.mocknccl.transport;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.function.LongConsumer;
import org.mocknccl.memory.AddressSpace;

/** The reading end of one lane from one peer, for the thread that runs the rank's launch. Nothing here blocks. */
public final class Inlet {
    private final Ring ring;
    private final LongConsumer tellWriter;
    private final long tellEveryBytes;
    private long toldBytes;

    /** @param tellWriter takes the total consumed, whenever it has grown by {@code tellEveryBytes} */
    Inlet(Ring ring, LongConsumer tellWriter, long tellEveryBytes) {
        this.ring = ring;
        this.tellWriter = tellWriter;
        this.tellEveryBytes = tellEveryBytes;
    }

    /** In one piece from {@link #address}, in whole units. */
    public long readableBytes() {
        return ring.readableBytes();
    }

    public long address() {
        return ring.readAddress();
    }

    public void consume(long bytes) {
        ring.consume(bytes);
        long totalBytes = ring.consumedBytes();
        if (totalBytes - toldBytes >= tellEveryBytes) {
            toldBytes = totalBytes;
            tellWriter.accept(totalBytes);
        }
    }

    public long consumedBytes() {
        return ring.consumedBytes();
    }

    /** For the event loop, which is the ring's writer when the peer is reached by TCP. */
    void fill(MemorySegment bytes) throws ProtocolException {
        for (long done = 0; done < bytes.byteSize(); ) {
            long count = Math.min(ring.writableBytes(), bytes.byteSize() - done);
            if (count <= 0) {
                throw new ProtocolException("more payload than was credited");
            }
            MemorySegment.copy(bytes, done, AddressSpace.ALL, ring.writeAddress(), count);
            ring.commit(count);
            done += count;
        }
    }
}
