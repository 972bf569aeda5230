package org.mocknccl.ptx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.Execution;
import org.mocknccl.ptx.contract.LaunchConfig;
import org.mocknccl.ptx.contract.MemoryMap;
import org.mocknccl.ptx.contract.Range;

/** A device whose memory is whatever the test allocates. */
final class TestDevice implements AutoCloseable {
    static final String HEADER = ".version 8.8\n.target sm_90\n.address_size 64\n";

    final List<String> printed = new CopyOnWriteArrayList<>();
    final List<Long> hostAddresses = new CopyOnWriteArrayList<>();
    private final Arena arena = Arena.ofShared();
    private final List<Range> ranges = new CopyOnWriteArrayList<>();

    private final ThreadOrder order;

    TestDevice() {
        this(ThreadOrder.FASTEST);
    }

    TestDevice(ThreadOrder order) {
        this.order = order;
    }

    MemorySegment allocate(long bytes) {
        MemorySegment memory = arena.allocate(bytes, 256);
        ranges.add(new Range(memory.address(), bytes));
        return memory;
    }

    ModuleInstance instantiate(PtxModule module) {
        module.threadOrder = order;
        return module.instantiate(
                new MemoryMap() {
                    @Override
                    public Range rangeAt(long address) {
                        return ranges.stream()
                                .filter(range -> range.holds(address, 1))
                                .findAny()
                                .orElse(null);
                    }

                    @Override
                    public Range deviceRangeAt(long address) {
                        return hostAddresses.contains(address) ? null : rangeAt(address);
                    }
                },
                (bytes, alignment) -> allocate(bytes).fill((byte) 0x55).address(),
                printed::add);
    }

    /** Runs the kernel {@code k} of a module with this text after the header. */
    Execution run(String text, int blocks, int threads, long... arguments) {
        try (PtxModule module = PtxModule.of(HEADER + text)) {
            return run(instantiate(module), "k", Dim3.of(blocks), Dim3.of(threads), 0, arguments);
        }
    }

    Execution run(ModuleInstance instance, String name, Dim3 grid, Dim3 block, int sharedBytes, long... arguments) {
        Kernel kernel = instance.module.kernel(name).orElseThrow();
        MemorySegment parameters = MemorySegment.ofArray(new byte[kernel.parameterBytes()]);
        for (int i = 0; i < arguments.length; i++) {
            Kernel.Parameter parameter = kernel.parameters().get(i);
            MemorySegment.copy(
                    MemorySegment.ofArray(arguments),
                    8L * i,
                    parameters,
                    parameter.offsetBytes(),
                    parameter.sizeBytes());
        }
        return kernel.launch(
                instance,
                new LaunchConfig(grid, block, sharedBytes, parameters),
                Thread::startVirtualThread,
                () -> false);
    }

    @Override
    public void close() {
        arena.close();
    }
}
