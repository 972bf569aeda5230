package org.mocknccl.collective;

import org.jspecify.annotations.Nullable;
import org.mocknccl.memory.AddressSpace;
import org.mocknccl.reduce.Reducer;
import org.mocknccl.transport.Inlet;
import org.mocknccl.transport.Lane;
import org.mocknccl.transport.Outlet;

/**
 * Moves a run of bytes through this rank, piece by piece: from a peer or from local memory, through a reduction if
 * there is one, to a peer, to local memory or to both. Every algorithm is made of these.
 */
final class Flow implements Task {
    static final int NOBODY = -1;

    /** Small enough to stay in the cache and to keep a chain of ranks busy. */
    private static final long PIECE_BYTES = 128 << 10;

    private final Lane lane;
    private final long bytes;
    private int from = NOBODY;
    private int to = NOBODY;
    private long sourceAddress;
    private long keepAddress;
    private @Nullable Reducer reducer;
    private boolean finishing;
    private long doneBytes;

    Flow(Lane lane, long bytes) {
        this.lane = lane;
        this.bytes = bytes;
    }

    static Task copy(long fromAddress, long toAddress, long bytes) {
        return fromAddress == toAddress
                ? NOTHING
                : new Flow(Lane.P2P, bytes).source(fromAddress).keep(toAddress);
    }

    Flow from(int rank) {
        from = rank;
        return this;
    }

    Flow to(int rank) {
        to = rank;
        return this;
    }

    /** This rank's own input. */
    Flow source(long address) {
        sourceAddress = address;
        return this;
    }

    /** Where this rank keeps the result; 0 for nowhere. */
    Flow keep(long address) {
        keepAddress = address;
        return this;
    }

    /** Combines what comes from the peer with the own input. The last rank to do so finishes the result. */
    Flow reducing(Reducer reducer, boolean last) {
        this.reducer = reducer;
        finishing = last;
        return this;
    }

    @Override
    public boolean advance(Wires wires) {
        if (doneBytes == bytes) {
            return true;
        }
        long count = Math.min(PIECE_BYTES, bytes - doneBytes);
        Inlet inlet = null;
        if (from != NOBODY) {
            inlet = wires.readable(from, lane);
            if (inlet == null) {
                return false;
            }
            count = Math.min(count, inlet.readableBytes());
        }
        Outlet outlet = null;
        if (to != NOBODY) {
            outlet = wires.writable(to, lane);
            if (outlet == null) {
                return false;
            }
            count = Math.min(count, outlet.writableBytes());
        }
        move(wires, inlet, outlet, count);
        doneBytes += count;
        wires.progress();
        return doneBytes == bytes;
    }

    private void move(Wires wires, @Nullable Inlet inlet, @Nullable Outlet outlet, long count) {
        long paddedBytes = (count + Lane.UNIT_BYTES - 1) & -Lane.UNIT_BYTES;
        long own = sourceAddress + doneBytes;
        long out = outlet == null ? keepAddress + doneBytes : outlet.claim(paddedBytes);
        if (reducer == null) {
            AddressSpace.copy(inlet == null ? own : inlet.address(), out, count);
        } else if (inlet == null) {
            reducer.first(out, own, count);
        } else {
            reducer.next(out, inlet.address(), own, count);
        }
        if (reducer != null && finishing) {
            reducer.finish(out, count);
        }
        if (inlet != null) {
            wires.consume(inlet, paddedBytes);
        }
        if (outlet != null) {
            if (keepAddress != 0) {
                AddressSpace.copy(out, keepAddress + doneBytes, count);
            }
            wires.commit(outlet, paddedBytes);
        }
    }
}
