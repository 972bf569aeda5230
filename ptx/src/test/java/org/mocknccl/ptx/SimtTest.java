package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mocknccl.ptx.Failures.assertFails;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.Execution;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Threads that run together give the memory, the counts and the faults of threads that run alone. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SimtTest {
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int KERNELS = Math.max(150, 5000 * Integer.getInteger("soak.percent", 0) / 100);
    private static final int BLOCKS = 3;
    private static final List<Dim3> SHAPES = List.of(Dim3.of(32), Dim3.of(100), Dim3.of(256), new Dim3(20, 5, 1));

    @SuppressWarnings("ArrayRecordComponent")
    private record Result(Execution executed, long[] memory) {}

    @Test
    void randomKernelsGiveTheSameResults() {
        var random = new SplittableRandom(SEED);
        for (int i = 0; i < KERNELS; i++) {
            String text = RandomFlow.kernel(random.nextLong());
            Dim3 shape = SHAPES.get(i % SHAPES.size());
            Result alone = run(text, shape, ThreadOrder.ALONE);
            Result together = run(text, shape, ThreadOrder.TOGETHER);
            assertThat(together.memory)
                    .as("SEED=%d, block %s:%n%s", SEED, shape, text)
                    .isEqualTo(alone.memory);
            assertThat(together.executed)
                    .as("SEED=%d, block %s:%n%s", SEED, shape, text)
                    .isEqualTo(alone.executed);
        }
    }

    @Test
    void threadsThatSpinLetTheOneThatTheyWaitForRun() {
        try (var device = new TestDevice(ThreadOrder.TOGETHER)) {
            MemorySegment out = device.allocate(4 * 256);
            device.run("""
                    .entry k(.param .u64 out) {
                      .reg .b32 %v; .reg .b64 %flag, %a; .reg .pred %p;
                      ld.param.u64 %flag, [out]; setp.eq.u32 %p, %tid.x, 0; @%p bra set;
                      spin: ld.global.u32 %v, [%flag]; setp.eq.u32 %p, %v, 0; @%p bra spin;
                      mad.wide.u32 %a, %tid.x, 4, %flag; st.global.u32 [%a], %v; ret;
                      set: st.global.u32 [%flag], 7;
                    }""", 1, 256, out.address());
            assertThat(out.toArray(JAVA_INT)).containsOnly(7);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mov.u64 %v, %tid.x;", "mad.wide.u32 %v, 0, 0, %tid.x;"})
    void anInstructionOf64BitsMayReadTheThreadIndex(String statement) {
        String text = """
                .entry k(.param .u64 out) {
                  .reg .b32 %i; .reg .b64 %v, %a;
                  ld.param.u64 %a, [out]; mad.lo.u32 %i, %tid.y, 20, %tid.x; mad.wide.u32 %a, %i, 8, %a;
                """ + statement + "st.global.u64 [%a], %v; }";
        try (var device = new TestDevice(ThreadOrder.TOGETHER);
                PtxModule module = PtxModule.of(TestDevice.HEADER + text)) {
            MemorySegment out = device.allocate(8 * 100);
            device.run(device.instantiate(module), "k", Dim3.of(1), new Dim3(20, 5, 1), 0, out.address());
            assertThat(out.toArray(JAVA_LONG))
                    .isEqualTo(LongStream.range(0, 100).map(i -> i % 20).toArray());
        }
    }

    @Test
    void aFaultNamesTheFirstThreadThatIsOutOfBounds() {
        try (var device = new TestDevice(ThreadOrder.TOGETHER);
                PtxModule module = PtxModule.of(TestDevice.HEADER + """
                        .entry k(.param .u64 out) {
                          .reg .b32 %i; .reg .b64 %d, %a;
                          ld.param.u64 %d, [out]; mov.u32 %i, %ntid.x; mad.lo.u32 %i, %tid.y, %i, %tid.x;
                          mad.wide.u32 %a, %i, 4, %d; st.global.u32 [%a], %i;
                        }""")) {
            ModuleInstance instance = device.instantiate(module);
            long out = device.allocate(4 * 50).address();
            assertFails(
                    Kind.ILLEGAL_ADDRESS,
                    "thread (50,0,0)",
                    () -> device.run(instance, "k", Dim3.of(1), Dim3.of(51), 0, out));
            assertFails(
                    Kind.ILLEGAL_ADDRESS,
                    "thread (0,0,0)",
                    () -> device.run(instance, "k", Dim3.of(1), Dim3.of(40), 0, out - 4));
            assertFails(
                    Kind.MISALIGNED_ADDRESS,
                    "thread (0,0,0)",
                    () -> device.run(instance, "k", Dim3.of(1), Dim3.of(40), 0, out + 2));
            assertFails(
                    Kind.ILLEGAL_ADDRESS,
                    "thread (2,3,0)",
                    () -> device.run(instance, "k", Dim3.of(1), new Dim3(16, 4, 1), 0, out));
        }
    }

    private static Result run(String text, Dim3 shape, ThreadOrder order) {
        try (var device = new TestDevice(order);
                PtxModule module = PtxModule.of(TestDevice.HEADER + text)) {
            long rowBytes = BLOCKS * shape.count() * Long.BYTES;
            MemorySegment out = device.allocate(RandomFlow.ROWS * rowBytes).fill((byte) 0x93);
            Execution executed =
                    device.run(device.instantiate(module), "k", Dim3.of(BLOCKS), shape, 0, out.address(), rowBytes);
            return new Result(executed, out.toArray(JAVA_LONG));
        }
    }
}
