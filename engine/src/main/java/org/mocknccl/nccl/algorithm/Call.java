package org.mocknccl.nccl.algorithm;

import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.model.cost.Operation;
import org.mocknccl.nccl.reduce.DataType;
import org.mocknccl.nccl.reduce.Reducer;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.sim.Access;
import org.mocknccl.status.CudaException;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;

/** One rank's call: what it must agree on with the others, and what is its own. */
public record Call(Signature signature, long sendAddress, long recvAddress, Scalar scalar) {
    /** PreMulSum's factor: its bits, or else the address from which they are read when the work runs. */
    public record Scalar(long bits, long address) {
        public static final Scalar NONE = new Scalar(0, 0);

        public static long read(long address, DataType type) {
            long bits = 0;
            for (int index = type.sizeBytes() - 1; index >= 0; index--) {
                bits = bits << 8 | Byte.toUnsignedLong(AddressSpace.ALL.get(ValueLayout.JAVA_BYTE, address + index));
            }
            return bits;
        }
    }

    public Operation operation(int ranks) {
        return new Operation(signature.collective(), signature.sizeBytes(ranks), signature.root());
    }

    /** As in NCCL, these calls are sends and receives, and share their queues. */
    public boolean isPointToPoint() {
        return switch (signature.collective()) {
            case SEND, RECV, ALL_TO_ALL, GATHER, SCATTER -> true;
            case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, BROADCAST, REDUCE -> false;
        };
    }

    /** Pins exactly the memory that this rank uses. */
    public void pin(Allocations.Pins pins, Membership membership) {
        try {
            pins.addAll(accesses(membership));
        } catch (CudaException e) {
            throw new NcclException(
                    NcclResult.UNHANDLED_CUDA_ERROR,
                    "rank " + membership.rank() + " called " + signature + " with a bad " + e.text());
        }
    }

    public List<Access> accesses(Membership membership) {
        var accesses = new ArrayList<Access>(3);
        addAccesses(accesses, membership);
        return accesses;
    }

    public void addAccesses(List<Access> accesses, Membership membership) {
        accesses.add(Access.read("sendbuff", sendAddress, sendBytes(membership)));
        accesses.add(Access.write("recvbuff", recvAddress, recvBytes(membership)));
        if (scalar.address() != 0) {
            accesses.add(
                    Access.read("scalar", scalar.address(), signature.type().sizeBytes()));
        }
    }

    /** What this rank reads of its sendbuff. */
    public long sendBytes(Membership membership) {
        int ranks = membership.ranks();
        boolean root = membership.rank() == signature.root();
        int shares = switch (signature.collective()) {
            case ALL_REDUCE, ALL_GATHER, REDUCE, GATHER, SEND -> 1;
            case REDUCE_SCATTER, ALL_TO_ALL -> ranks;
            case BROADCAST -> root ? 1 : 0;
            case SCATTER -> root ? ranks : 0;
            case RECV -> 0;
        };
        return shares * signature.bytes();
    }

    public long recvBytes(Membership membership) {
        return recvShares(membership.rank(), membership.ranks()) * signature.bytes();
    }

    /** How many times {@code count} elements this rank receives. */
    public int recvShares(int rank, int ranks) {
        boolean root = rank == signature.root();
        return switch (signature.collective()) {
            case ALL_REDUCE, REDUCE_SCATTER, BROADCAST, SCATTER, RECV -> 1;
            case ALL_GATHER, ALL_TO_ALL -> ranks;
            case REDUCE -> root ? 1 : 0;
            case GATHER -> root ? ranks : 0;
            case SEND -> 0;
        };
    }

    /** Whether its buffers lie as in NCCL's in-place form of the call. */
    public boolean isInPlace(Membership membership) {
        long ownShareBytes = membership.rank() * signature.bytes();
        long offsetBytes = sendAddress - recvAddress;
        return switch (signature.collective()) {
            case ALL_REDUCE, BROADCAST, REDUCE -> offsetBytes == 0;
            case ALL_GATHER, GATHER -> offsetBytes == ownShareBytes;
            case REDUCE_SCATTER, SCATTER -> offsetBytes == -ownShareBytes;
            case ALL_TO_ALL -> offsetBytes == 0 && membership.ranks() == 1;
            case SEND, RECV -> false;
        };
    }

    /** Whether its buffers overlap in any other way, which NCCL forbids. */
    public boolean overlapsWrongly(Membership membership) {
        long sendBytes = sendBytes(membership);
        long recvBytes = recvBytes(membership);
        long offsetBytes = sendAddress - recvAddress;
        boolean overlap = sendBytes > 0 && recvBytes > 0 && offsetBytes < recvBytes && -offsetBytes < sendBytes;
        return overlap && !isInPlace(membership);
    }

    /** Whether what this rank receives is data that only a phantom would have had. */
    public boolean receivesFromPhantom(Membership membership) {
        return switch (signature.collective()) {
            case RECV, BROADCAST, SCATTER -> membership.real().isPhantom(signature.root());
            case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, REDUCE, GATHER, SEND -> false;
        };
    }

    Reducer reducer(Membership membership) {
        long bits = scalar.address() == 0 ? scalar.bits() : Scalar.read(scalar.address(), signature.type());
        return new Reducer(
                signature.type(),
                signature.op(),
                membership.ranks(),
                bits,
                membership.real().weightOf(membership.rank()));
    }
}
