package org.mocknccl.benchmarks;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.mocknccl.ptx.Kernel;
import org.mocknccl.ptx.ModuleInstance;
import org.mocknccl.ptx.PtxModule;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.LaunchConfig;
import org.mocknccl.ptx.contract.Range;

/** An integer-hash kernel that we compile from nvcc's PTX, against the same loop in C. Both run on this one thread. */
final class HashKernel implements Benchmark {
    private static final int ELEMENTS = 1 << 22;
    private static final int BLOCK_THREADS = 512;
    private static final int LOOPING_BLOCKS = 32;
    private static final int REPEATS = 20;
    private static final ThreadMXBean CPU = ManagementFactory.getThreadMXBean();

    @Override
    public String name() {
        return "kernel";
    }

    @Override
    public List<Row> run(Workbench bench) throws Throwable {
        List<Row> rows = new ArrayList<>();
        for (int rounds : new int[] {1, 4, 16}) {
            Path library = bench.build(
                    "hash" + rounds + ".so", "hash.cu", "cc -x c", "-O2", "-DROUNDS=" + rounds, "-shared", "-fPIC");
            Path ptx = bench.build("hash" + rounds + ".ptx", "hash.cu", "nvcc", "-DROUNDS=" + rounds, "-ptx");
            double limit = rounds == 1 ? 1.2 : 2;
            String hash = rounds + "-round hash kernel, ";
            rows.add(compare(hash + "looping threads", ptx, library, LOOPING_BLOCKS, limit));
            rows.add(compare(hash + "a thread for each element", ptx, library, ELEMENTS / BLOCK_THREADS, limit));
        }
        return rows;
    }

    @SuppressWarnings("restricted")
    private static Row compare(String measure, Path ptx, Path library, int blocks, double limit) throws Throwable {
        try (Arena arena = Arena.ofConfined();
                PtxModule module = PtxModule.of(Files.readString(ptx))) {
            MemorySegment ours = arena.allocate(ValueLayout.JAVA_LONG, ELEMENTS);
            MemorySegment theirs = arena.allocate(ValueLayout.JAVA_LONG, ELEMENTS);
            Range range = new Range(ours.address(), ours.byteSize());
            ModuleInstance instance = module.instantiate(_ -> range, (_, _) -> 0, System.out::print);
            Kernel kernel = module.kernel("fill").orElseThrow();
            MethodHandle loop = Linker.nativeLinker()
                    .downcallHandle(
                            SymbolLookup.libraryLookup(library, arena).findOrThrow("fill"),
                            FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG));

            long oursNanos = Long.MAX_VALUE;
            long theirsNanos = Long.MAX_VALUE;
            for (int i = 0; i < REPEATS; i++) {
                // With the same parameters, a launch could copy what the one before wrote.
                long count = (long) ELEMENTS - i;
                MemorySegment parameters = MemorySegment.ofArray(new long[] {ours.address(), count});
                LaunchConfig launch = new LaunchConfig(Dim3.of(blocks), Dim3.of(BLOCK_THREADS), 0, parameters);
                long start = CPU.getCurrentThreadCpuTime();
                kernel.launch(instance, launch, _ -> {}, () -> false);
                long middle = CPU.getCurrentThreadCpuTime();
                loop.invokeExact(theirs, count);
                theirsNanos = Math.min(theirsNanos, CPU.getCurrentThreadCpuTime() - middle);
                oursNanos = Math.min(oursNanos, middle - start);
            }
            if (ours.mismatch(theirs) >= 0) {
                throw new IllegalStateException("the kernel and the C loop give different values");
            }
            return new Row(measure, "ns", (double) oursNanos / ELEMENTS, (double) theirsNanos / ELEMENTS, limit);
        }
    }
}
