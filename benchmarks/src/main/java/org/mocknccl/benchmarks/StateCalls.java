package org.mocknccl.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** {@code cudaGetDevice} against an upcall stub that only writes its answer. One C loop calls both. */
public final class StateCalls implements Benchmark {
    private static final int CALLS = 1000;

    @Override
    public String name() {
        return "call";
    }

    @Override
    public List<Row> run(Workbench bench) throws Throwable {
        Path loop = bench.buildC("repeat.so", "repeat.c", "-shared", "-fPIC");
        var jmh = new Jmh(Loops.class, Map.of("loopLibrary", loop), bench.directory());
        return List.of(
                new Row("`cudaGetDevice`", "ns", jmh.nanos("getDevice"), jmh.nanos("bareUpcall"), 2),
                new Row("Bytes that it allocates in 1,000,000 calls", "B", allocatedBytes(loop), 1, 0));
    }

    private static long allocatedBytes(Path loopLibrary) throws Throwable {
        var loops = new Loops();
        loops.loopLibrary = loopLibrary.toString();
        loops.link();
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long leastBytes = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
            long beforeBytes = threads.getCurrentThreadAllocatedBytes();
            for (int batch = 0; batch < 1_000_000 / CALLS; batch++) {
                loops.getDevice();
            }
            leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - beforeBytes);
        }
        return leastBytes;
    }

    /** The library joins the JVM of the benchmark. */
    @State(Scope.Thread)
    @OperationsPerInvocation(CALLS)
    @SuppressWarnings("restricted")
    public static class Loops {
        private static final MethodHandle REPEAT =
                Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));
        private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

        @Param("")
        public String loopLibrary = "";

        private MemorySegment repeat = MemorySegment.NULL;
        private long getDevice;
        private long stub;

        public Loops() {}

        @Setup
        public void link() throws ReflectiveOperationException {
            repeat = SymbolLookup.libraryLookup(Path.of(loopLibrary), Arena.global())
                    .findOrThrow("repeat");
            getDevice = SymbolLookup.libraryLookup(Workbench.DIST.resolve("lib/libcudart.so.13"), Arena.global())
                    .findOrThrow("cudaGetDevice")
                    .address();
            FunctionDescriptor shape = FunctionDescriptor.of(JAVA_INT, JAVA_LONG);
            MethodHandle answer = MethodHandles.lookup().findStatic(Loops.class, "answer", shape.toMethodType());
            stub = Linker.nativeLinker()
                    .upcallStub(answer, shape, Arena.global())
                    .address();
        }

        @org.openjdk.jmh.annotations.Benchmark
        public void getDevice() throws Throwable {
            call(getDevice);
        }

        @org.openjdk.jmh.annotations.Benchmark
        public void bareUpcall() throws Throwable {
            call(stub);
        }

        static int answer(long address) {
            MEMORY.set(JAVA_INT, address, 0);
            return 0;
        }

        private void call(long function) throws Throwable {
            if ((int) REPEAT.invokeExact(repeat, function, CALLS) != 0) {
                throw new IllegalStateException("a call failed");
            }
        }
    }
}
