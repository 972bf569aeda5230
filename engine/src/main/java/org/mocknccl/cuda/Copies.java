package org.mocknccl.cuda;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cuda.device.Devices;
import org.mocknccl.cuda.memory.Allocation;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.cuda.memory.BulkMemory;
import org.mocknccl.cuda.memory.DataLimit;
import org.mocknccl.cuda.stream.Graphs;
import org.mocknccl.cuda.stream.HostWaits;
import org.mocknccl.cuda.stream.Scheduler;
import org.mocknccl.cuda.stream.Stream;
import org.mocknccl.cuda.stream.Ticket;
import org.mocknccl.model.config.Spelling;
import org.mocknccl.model.cost.ComputeModel;
import org.mocknccl.model.cost.CopyPath;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.sim.Access;
import org.mocknccl.sim.CallSite;
import org.mocknccl.sim.Work;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;

/** {@code cudaMemcpy} and {@code cudaMemset} in all their forms, with CUDA's rules for when the caller waits. */
public final class Copies {
    /** Pageable sources are set aside up to this total, so that the caller need not wait for the stream. */
    private static final long MAX_STAGED_BYTES = 8 << 20;

    /** The program may poll a word of host memory that work writes, in place of a wait. */
    private static final long MAX_FLAG_BYTES = 8;

    /** Rows of memory; a plain range is one row. */
    public record Rows(long address, long pitchBytes, long widthBytes, long height) {
        public static Rows of(long address, long bytes) {
            return new Rows(address, bytes, bytes, 1);
        }

        long row(long index) {
            return address + index * pitchBytes;
        }

        Access access(String role, boolean writes) {
            var _ = spanBytes();
            return new Access(
                    role,
                    writes,
                    address,
                    widthBytes,
                    height == 1 ? List.of() : List.of(new Access.Stride(height, pitchBytes)));
        }

        long spanBytes() {
            if (Long.compareUnsigned(widthBytes, pitchBytes) > 0) {
                throw new CudaException(CudaError.INVALID_PITCH_VALUE, "the width is larger than the pitch");
            }
            try {
                return widthBytes == 0 || height == 0
                        ? 0
                        : Math.addExact(Math.unsignedMultiplyExact(height - 1, pitchBytes), widthBytes);
            } catch (ArithmeticException e) {
                throw CudaException.invalidValue("height times pitch is larger than the address space");
            }
        }
    }

    private final Devices devices;
    private final Allocations allocations;
    private final BulkMemory memory;
    private final DataLimit limit;
    private final Scheduler scheduler;
    private final Graphs graphs;
    private final HostWaits waits;
    private final Supplier<ComputeModel> compute;
    private final Supplier<CallSite> site;
    private final AtomicLong stagedBytes = new AtomicLong();

    Copies(
            Devices devices,
            Allocations allocations,
            BulkMemory memory,
            DataLimit limit,
            Scheduler scheduler,
            Graphs graphs,
            HostWaits waits,
            Supplier<ComputeModel> compute,
            Supplier<CallSite> site) {
        this.devices = devices;
        this.site = site;
        this.allocations = allocations;
        this.memory = memory;
        this.limit = limit;
        this.scheduler = scheduler;
        this.graphs = graphs;
        this.waits = waits;
        this.compute = compute;
    }

    /** Refuses a pointer that the program said was a device's, but that CUDA does not know. */
    public void requireAllocated(String role, Rows rows) {
        if (rows.spanBytes() != 0 && allocations.find(rows.address()) == null) {
            throw CudaException.invalidValue(
                    role + " 0x" + Long.toHexString(rows.address()) + " is not in any live CUDA allocation");
        }
    }

    public void copy(Rows to, Rows from, Stream stream, boolean async) {
        if (to.spanBytes() == 0) {
            return;
        }
        check(to.access("destination", true));
        check(from.access("source", false));
        Allocation source = allocations.find(from.address());
        Allocation destination = allocations.find(to.address());
        CopyPath path = path(source, destination);
        long costNs = compute.get().copyNs(path, to.widthBytes() * to.height());
        if (path == CopyPath.BETWEEN_DEVICES) {
            costNs = Math.round(costNs / Math.min(nvlinkShare(source), nvlinkShare(destination)));
        }
        Access written = to.access("destination of a copy", true);
        boolean stageable = async
                && source == null
                && isOnDevice(destination)
                && from.height() == 1
                && from.spanBytes() <= MAX_STAGED_BYTES;
        if (stageable && from.spanBytes() <= limit.bytes() && stage(written, from, costNs, stream)) {
            return;
        }
        var work = new Work(
                Work.Kind.COPY, Spelling.of(path), costNs, List.of(written, from.access("source of a copy", false)));
        Ticket ticket = submit(stream, work, () -> {
            for (long row = 0; row < to.height(); row++) {
                memory.copy(from.row(row), to.row(row), to.widthBytes());
            }
        });
        boolean pageable = source == null || destination == null;
        if (stageable && ticket != null) {
            // Whether there was room to set it aside depends on the machine, so the program's time must not.
            waits.catchUp(ticket);
        } else if (pageable || !(async || (needsNoWait(source, stream) && needsNoWait(destination, stream)))) {
            waits.synchronize(ticket);
        }
    }

    /** Repeats the low {@code wordBytes} bytes of the value, which are 1, 2 or 4. */
    public void fill(Rows rows, int value, int wordBytes, Stream stream, boolean async) {
        if (rows.spanBytes() == 0) {
            return;
        }
        requireAllocated("pointer", rows);
        check(rows.access("pointer", true));
        long costNs = compute.get().memsetNs(rows.widthBytes() * rows.height());
        var work = new Work(Work.Kind.MEMSET, "memset", costNs, List.of(rows.access("target of a memset", true)));
        Ticket ticket = submit(stream, work, () -> {
            for (long row = 0; row < rows.height(); row++) {
                memory.fill(rows.row(row), rows.widthBytes(), value, wordBytes);
            }
        });
        if (!async && !needsNoWait(allocations.find(rows.address()), stream)) {
            waits.synchronize(ticket);
        }
    }

    /** The program may reuse a pageable source as soon as the call returns. */
    private boolean stage(Access to, Rows from, long costNs, Stream stream) {
        long bytes = from.spanBytes();
        if (graphs.captureOf(stream) != null) {
            return false;
        }
        if (stagedBytes.addAndGet(bytes) > MAX_STAGED_BYTES) {
            stagedBytes.addAndGet(-bytes);
            return false;
        }
        byte[] staged = AddressSpace.ALL.asSlice(from.address(), bytes).toArray(ValueLayout.JAVA_BYTE);
        var _ = submit(
                stream, new Work(Work.Kind.COPY, Spelling.of(CopyPath.PAGEABLE_TO_DEVICE), costNs, List.of(to)), () -> {
                    stagedBytes.addAndGet(-bytes);
                    MemorySegment.copy(staged, 0, AddressSpace.ALL, ValueLayout.JAVA_BYTE, to.address(), staged.length);
                });
        return true;
    }

    private @Nullable Ticket submit(Stream stream, Work unplaced, Runnable body) {
        Work work = unplaced.from(site.get());
        return scheduler.submit(stream, work, execution -> {
            Access written = work.accesses().getFirst();
            if (written.spanBytes() <= MAX_FLAG_BYTES && !isOnDevice(allocations.find(written.address()))) {
                execution.showsProgram();
            }
            try (Allocations.Pins pins = allocations.pins()) {
                pins.addAll(work.accesses());
                if (limit.admits(work, work.accesses())) {
                    allocations.commit(work.accesses(), () -> true);
                    body.run();
                }
            }
        });
    }

    /** At the call a bad range is only an invalid value; once work runs into it, it breaks the device. */
    private void check(Access access) {
        try (Allocations.Pins pins = allocations.pins()) {
            pins.addAll(List.of(access));
        } catch (CudaException e) {
            throw CudaException.invalidValue(e.text());
        }
    }

    private double nvlinkShare(@Nullable Allocation allocation) {
        return devices.get(requireNonNull(allocation).device()).condition().nvlinkShare();
    }

    /** Managed memory counts as being on its device. */
    private static CopyPath path(@Nullable Allocation source, @Nullable Allocation destination) {
        boolean fromGpu = source != null && (isOnDevice(source) || source.kind() == Allocation.Kind.MANAGED);
        boolean toGpu =
                destination != null && (isOnDevice(destination) || destination.kind() == Allocation.Kind.MANAGED);
        if (fromGpu && toGpu) {
            return requireNonNull(source).device()
                            == requireNonNull(destination).device()
                    ? CopyPath.WITHIN_DEVICE
                    : CopyPath.BETWEEN_DEVICES;
        }
        if (toGpu) {
            return source == null ? CopyPath.PAGEABLE_TO_DEVICE : CopyPath.HOST_TO_DEVICE;
        }
        if (fromGpu) {
            return destination == null ? CopyPath.DEVICE_TO_PAGEABLE : CopyPath.DEVICE_TO_HOST;
        }
        return CopyPath.WITHIN_HOST;
    }

    /** Whether even a call that is not asynchronous may return before its work on this memory is done. */
    private static boolean needsNoWait(@Nullable Allocation allocation, Stream stream) {
        return allocation != null
                && isOnDevice(allocation)
                && !allocation.syncsMemops()
                && !stream.device().syncsMemops();
    }

    private static boolean isOnDevice(@Nullable Allocation allocation) {
        return allocation != null && allocation.kind() == Allocation.Kind.DEVICE;
    }
}
