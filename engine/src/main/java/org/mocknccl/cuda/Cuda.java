package org.mocknccl.cuda;

import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Findings;
import org.mocknccl.check.Races;
import org.mocknccl.cuda.device.Contexts;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.device.Devices;
import org.mocknccl.cuda.memory.Allocation;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.cuda.memory.BulkMemory;
import org.mocknccl.cuda.memory.DataLimit;
import org.mocknccl.cuda.memory.IpcMemory;
import org.mocknccl.cuda.memory.MemoryPool;
import org.mocknccl.cuda.memory.MemoryPools;
import org.mocknccl.cuda.memory.SkippedWork;
import org.mocknccl.cuda.memory.VirtualMemory;
import org.mocknccl.cuda.stream.Event;
import org.mocknccl.cuda.stream.Graphs;
import org.mocknccl.cuda.stream.HostWaits;
import org.mocknccl.cuda.stream.Scheduler;
import org.mocknccl.cuda.stream.Stream;
import org.mocknccl.cuda.stream.Ticket;
import org.mocknccl.model.config.CheckMode;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.cost.ComputeModel;
import org.mocknccl.os.Handles;
import org.mocknccl.os.Host;
import org.mocknccl.os.Lazy;
import org.mocknccl.os.Stderr;
import org.mocknccl.os.Threads;
import org.mocknccl.sim.Access;
import org.mocknccl.sim.CallSite;
import org.mocknccl.sim.Time;
import org.mocknccl.sim.Work;
import org.mocknccl.status.CudaError;
import org.mocknccl.status.CudaException;

/** The CUDA runtime of one process: its parts, and the operations that span several of them. */
public final class Cuda {
    /** CUDA 13.2, as {@code cudaDriverGetVersion} writes it. */
    public static final int DRIVER_VERSION = 13_020;

    /** The same, as people write it. */
    public static final String DRIVER_RELEASE = DRIVER_VERSION / 1000 + "." + DRIVER_VERSION % 1000 / 10;

    public static final long LEGACY_STREAM = 1;
    public static final long PER_THREAD_STREAM = 2;

    private final Settings settings;
    private final Host host;
    private final Time time;
    private final Stderr stderr;
    private final Findings findings;
    private final Handles handles;
    private final Devices devices;
    private final Contexts contexts;
    private final Lazy<Boolean> launchesBlock;
    private final Allocations allocations;
    private final DataLimit dataLimit;
    private final VirtualMemory virtualMemory;
    private final IpcMemory ipcMemory;
    private final MemoryPools pools;
    private final HostWaits waits;
    private final Scheduler scheduler;
    private final Graphs graphs;
    private final Copies copies;
    private volatile @Nullable ComputeModel compute;

    public Cuda(
            Settings settings,
            Host host,
            Time time,
            Threads threads,
            Handles handles,
            Stderr stderr,
            Findings findings,
            ObjLongConsumer<Integer> memoryListener) {
        this.findings = findings;
        this.handles = handles;
        this.settings = settings;
        this.host = host;
        this.time = time;
        this.stderr = stderr;
        devices = new Devices(settings, host);
        contexts = new Contexts(devices, handles);
        launchesBlock = new Lazy<>(() -> "1".equals(host.environment().get("CUDA_LAUNCH_BLOCKING")));
        var races = new Races(findings);
        allocations = new Allocations(
                settings.hardware().memoryBytes(),
                (device, bytes) -> {
                    devices.get(device).usage().setMemoryBytes(bytes);
                    memoryListener.accept(device, bytes);
                },
                added -> races.forget(added.address(), added.bytes()));
        virtualMemory = new VirtualMemory(allocations, devices, handles);
        ipcMemory = new IpcMemory(allocations, devices);
        dataLimit =
                new DataLimit(settings.dataLimitBytes(), allocations, new SkippedWork(settings.dataLimit(), stderr));
        pools = new MemoryPools(handles);
        waits = new HostWaits(time);
        scheduler = new Scheduler(time, threads, races);
        graphs = new Graphs(scheduler, threads);
        copies = new Copies(
                devices,
                allocations,
                new BulkMemory(host),
                dataLimit,
                scheduler,
                graphs,
                waits,
                this::compute,
                this::operationSite);
    }

    public Time time() {
        return time;
    }

    /** A program that only communicates never hears what this had to assume of the GPU. */
    public ComputeModel compute() {
        ComputeModel model = compute;
        if (model == null) {
            model = ComputeModel.of(settings);
            model.assumptions().forEach(stderr::explain);
            compute = model;
        }
        return model;
    }

    public Findings findings() {
        return findings;
    }

    /** Where the calling thread's call came from, in compiled code. It is safe under any lock. */
    public CallSite callSite() {
        return CallSite.takeNative(host);
    }

    /** The same for a call that queues an operation, where it is a line of Python under PyTorch: see {@link CallSite#take}. */
    public CallSite operationSite() {
        return settings.check() == CheckMode.OFF && !dataLimit.applies() ? CallSite.UNKNOWN : CallSite.take(host);
    }

    public Devices devices() {
        return devices;
    }

    public Contexts contexts() {
        return contexts;
    }

    public Allocations allocations() {
        return allocations;
    }

    public DataLimit dataLimit() {
        return dataLimit;
    }

    public VirtualMemory virtualMemory() {
        return virtualMemory;
    }

    public IpcMemory ipcMemory() {
        return ipcMemory;
    }

    public MemoryPools pools() {
        return pools;
    }

    public HostWaits waits() {
        return waits;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Graphs graphs() {
        return graphs;
    }

    public Copies copies() {
        return copies;
    }

    public <T> T resolve(long handle, Class<T> kind, String name) {
        T object = handles.find(handle, kind);
        if (object == null) {
            throw new CudaException(CudaError.INVALID_RESOURCE_HANDLE, handles.explain(handle, name));
        }
        return object;
    }

    public Stream stream(long handle) {
        return stream(handle, devices.current());
    }

    /** The handles of the default streams stand for those of the given device. */
    public Stream stream(long handle, Device device) {
        if (handle == 0 || handle == LEGACY_STREAM) {
            return scheduler.legacyStream(device);
        }
        return handle == PER_THREAD_STREAM
                ? scheduler.perThreadStream(device)
                : resolve(handle, Stream.class, "stream");
    }

    /**
     * Makes a kernel's launch on a stream, which must be of the current device. Under {@code CUDA_LAUNCH_BLOCKING=1} it
     * also waits for the kernel, and throws its error.
     */
    public void launch(long streamHandle, Consumer<Stream> launch) {
        Stream stream = stream(streamHandle);
        if (!stream.device().equals(devices.current())) {
            throw new CudaException(
                    CudaError.INVALID_RESOURCE_HANDLE,
                    "the stream is of device " + stream.device().ordinal() + ", but device " + devices.currentOrdinal()
                            + " is current");
        }
        launch.accept(stream);
        if (launchesBlock.get() && graphs.captureOf(stream) == null) {
            waits.synchronize(scheduler.snapshot(stream));
        }
    }

    /** The address, which is 0 for no bytes. */
    public long allocate(Allocation.Kind kind, Device device, long bytes) {
        device.checkHealthy();
        device.use();
        dataLimit.skipped().announce();
        return bytes == 0
                ? 0
                : allocations.allocate(kind, device.ordinal(), bytes).address();
    }

    public long allocateFromPool(long poolHandle, long bytes) {
        MemoryPool pool = pools().resolve(poolHandle);
        long address = allocate(Allocation.Kind.DEVICE, pool.device(), bytes);
        if (address != 0) {
            Allocation allocation = allocationAt(address, Allocation.Kind.DEVICE);
            allocation.setPoolHandle(poolHandle);
            pool.add(allocation);
        }
        return address;
    }

    /** The live allocation that starts at the address, if it is of one of the kinds. */
    public Allocation allocationAt(long address, Allocation.Kind... kinds) {
        Allocation allocation = allocations.find(address);
        String pointer = "pointer 0x" + Long.toHexString(address);
        if (allocation == null) {
            throw CudaException.invalidValue(pointer + " was never allocated, or has been freed already");
        }
        if (allocation.address() != address) {
            throw CudaException.invalidValue(pointer + " is not the start of " + allocation);
        }
        if (!allocation.isOwn()) {
            throw CudaException.invalidValue(
                    pointer + " is from cuMemMap or from an IPC handle, so another call frees it");
        }
        if (!List.of(kinds).contains(allocation.kind())) {
            throw CudaException.invalidValue(pointer + " is "
                    + allocation.kind().name().toLowerCase(Locale.ROOT) + " memory, which another call frees");
        }
        return allocation;
    }

    /** Waits for the allocation's device. Other devices may be waiting for this thread, so their work is outlived. */
    public void free(Allocation allocation) {
        Device device = devices.get(allocation.device());
        scheduler.watcher().frees(allocation.kind().freedBy(), device);
        scheduler.snapshot(device).forEach(waits::drain);
        allocations.free(allocation);
        scheduler.afterAllWork(() -> allocations.release(allocation));
    }

    public void freeInStreamOrder(Allocation allocation, Stream stream) {
        stream.device().checkHealthy();
        allocations.free(allocation);
        var freed = Access.write("freed memory", allocation.address(), allocation.bytes());
        scheduler.submit(
                stream,
                new Work(Work.Kind.FREE, "cudaFreeAsync", 0, List.of(freed), callSite()),
                _ -> allocations.release(allocation));
    }

    public void synchronize(Device device) {
        scheduler.watcher().synchronizes(device);
        List<Ticket> tails = scheduler.snapshot(device);
        tails.forEach(waits::drain);
        tails.forEach(waits::synchronize);
        device.checkHealthy();
    }

    /** Null while either event is pending. */
    public @Nullable Long elapsedNs(Event start, Event end) {
        Ticket from = scheduler.snapshot(start);
        Ticket to = scheduler.snapshot(end);
        if (from == null || to == null || !start.timed || !end.timed || !start.device.equals(end.device)) {
            throw new CudaException(
                    CudaError.INVALID_RESOURCE_HANDLE,
                    "both events must have been recorded, on one device, and made without cudaEventDisableTiming");
        }
        return waits.query(from) && waits.query(to)
                ? to.end().shownNs() - from.end().shownNs()
                : null;
    }

    /** Frees the device's memory, and destroys its streams and events. */
    public void reset(Device device) {
        scheduler.snapshot(device).forEach(waits::drain);
        allocations.on(device.ordinal()).forEach(this::free);
        handles.removeIf(object -> {
            if (object instanceof Event event && event.device.equals(device)) {
                scheduler.destroy(event);
                return true;
            }
            return object instanceof Stream stream && stream.device().equals(device);
        });
        device.reset();
    }
}
