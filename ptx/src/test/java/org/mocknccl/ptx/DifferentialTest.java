package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.PtxException;

/** Random functions, as nvcc builds them with {@code -O3} and with {@code -G}, give the bits that the host's build does. */
class DifferentialTest {
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int FUNCTIONS = Math.max(20, 2000 * Integer.getInteger("soak.percent", 0) / 100);
    private static final int FUNCTIONS_PER_FILE = 100;
    private static final int THREADS = 64;
    private static final int WORDS = 2 * RandomFunction.VARIABLES;

    @TempDir
    Path directory;

    private final List<String> wrong = new ArrayList<>();
    private final Map<String, String> refusals = new LinkedHashMap<>();

    @Test
    void randomFunctionsGiveTheHostsValues() throws Throwable {
        Files.writeString(directory.resolve("defined.h"), Resources.text("/defined.h"));
        SplittableRandom random = new SplittableRandom(SEED);
        for (int first = 0; first < FUNCTIONS; first += FUNCTIONS_PER_FILE) {
            Map<String, String> sources = new LinkedHashMap<>();
            for (int i = first; i < Math.min(FUNCTIONS, first + FUNCTIONS_PER_FILE); i++) {
                sources.put("k" + i, RandomFunction.source("k" + i, random.nextLong()));
            }
            compare(sources, "host" + first + ".so", random.split());
        }
        System.out.printf("%d random functions: %d wrong, %d refused%n", FUNCTIONS, wrong.size(), refusals.size());
        assertThat(wrong).as("wrong values with SEED=%d", SEED).isEmpty();
        assertThat(refusals.values()).allMatch(message -> message.matches("(?s).*PTX line \\d+ `.*"));
        assertThat(refusals).as("refusals with SEED=%d", SEED).hasSizeLessThan(Math.ceilDiv(FUNCTIONS, 50));
    }

    @SuppressWarnings("restricted")
    private void compare(Map<String, String> sources, String libraryName, SplittableRandom random) throws Throwable {
        String text = "#define THREADS %d\n#define WORDS %d\n#include \"defined.h\"\n%s"
                .formatted(THREADS, WORDS, String.join("", sources.values()));
        Files.writeString(directory.resolve("host.cpp"), text);
        Files.writeString(directory.resolve("device.cu"), text);
        Path library = Nvcc.build(
                directory,
                libraryName,
                "-std=c++17",
                "-shared",
                "-cudart=none",
                "-Xcompiler=-fPIC,-ffp-contract=off",
                "host.cpp");
        String optimised = ptx("-O3");
        try (Arena arena = Arena.ofConfined();
                TestDevice device = new TestDevice();
                PtxModule alone = PtxModule.of(optimised);
                PtxModule together = PtxModule.of(optimised);
                PtxModule debug = PtxModule.of(ptx("-G"))) {
            SymbolLookup host = SymbolLookup.libraryLookup(library, arena);
            Map<String, ModuleInstance> builds = Map.of(
                    "-O3 alone",
                    device.instantiate(alone),
                    "-O3 together",
                    device.instantiate(together),
                    "-G",
                    device.instantiate(debug));
            alone.threadOrder = ThreadOrder.ALONE;
            together.threadOrder = ThreadOrder.TOGETHER;
            MemorySegment in = device.allocate((long) THREADS * WORDS * Long.BYTES);
            MemorySegment out = device.allocate(in.byteSize());
            MemorySegment expected = arena.allocate(in.byteSize(), 16);
            for (String name : sources.keySet()) {
                fill(in, random);
                Linker.nativeLinker()
                        .downcallHandle(host.findOrThrow(name), FunctionDescriptor.ofVoid(ADDRESS, ADDRESS))
                        .invokeExact(in, expected);
                builds.forEach((flag, instance) -> {
                    out.fill((byte) 0x55);
                    if (ran(device, instance, name, in, out) && out.mismatch(expected) >= 0) {
                        wrong.add(name + " with " + flag + difference(in, out, expected) + sources.get(name));
                    }
                });
            }
        }
    }

    private String ptx(String flag) throws Exception {
        Path ptx = Nvcc.build(
                directory, "device.ptx", "-std=c++17", "-ptx", "-arch=compute_90", "-fmad=false", flag, "device.cu");
        return Files.readString(ptx);
    }

    private boolean ran(TestDevice device, ModuleInstance instance, String name, MemorySegment in, MemorySegment out) {
        try {
            device.run(instance, name, Dim3.of(1), Dim3.of(THREADS), 0, in.address(), out.address());
            return true;
        } catch (PtxException e) {
            if (e.kind() != PtxException.Kind.UNSUPPORTED) {
                throw e.within("SEED=" + SEED);
            }
            refusals.put(name, e.getMessage());
            return false;
        }
    }

    /** Half of the words lie at or beside a power of two or its negative, where carries and roundings change. */
    private static void fill(MemorySegment in, SplittableRandom random) {
        for (int i = 0; i < THREADS * WORDS; i++) {
            long edge = ((random.nextBoolean() ? 1L : -1L) << random.nextInt(Long.SIZE)) + random.nextInt(-1, 2);
            in.setAtIndex(JAVA_LONG, i, random.nextBoolean() ? edge : random.nextLong());
        }
    }

    private static String difference(MemorySegment in, MemorySegment out, MemorySegment expected) {
        long word = out.mismatch(expected) / Long.BYTES;
        List<String> inputs = new ArrayList<>();
        for (int i = 0; i < WORDS; i++) {
            inputs.add(Long.toHexString(in.getAtIndex(JAVA_LONG, word / WORDS * WORDS + i)));
        }
        return ": word %d is %x, not %x, from %s%n"
                .formatted(word % WORDS, out.getAtIndex(JAVA_LONG, word), expected.getAtIndex(JAVA_LONG, word), inputs);
    }
}
