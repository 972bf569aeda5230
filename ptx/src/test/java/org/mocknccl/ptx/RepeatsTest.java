package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mocknccl.ptx.Failures.assertFails;

import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.LaunchConfig;
import org.mocknccl.ptx.contract.Outcome;
import org.mocknccl.ptx.contract.Progress;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** A launch may copy what an earlier one wrote, but only if it would have written the same. */
class RepeatsTest {
    private static final int BLOCKS = 300;
    private static final int THREADS = 256;
    private static final int COUNT = BLOCKS * THREADS;
    private static final String STORE = "mad.wide.u32 %a, %i, 4, %out; st.global.u32 [%a], %v;";

    /** Thread i holds i + seed in %v, and has taken long enough over it. */
    private static final String KERNEL = """
            .entry k(.param .u64 seed, .param .u64 out, .param .u64 in) {
              .reg .b32 %i, %v, %w; .reg .b64 %out, %a; .reg .pred %p;
              ld.param.u64 %out, [out]; ld.param.u32 %v, [seed]; mov.u32 %w, %ctaid.x; mad.lo.u32 %i, %w, 256, %tid.x;
              add.u32 %v, %v, %i;
            """ + "not.b32 %v, %v; ".repeat(32);

    private final TestDevice device = new TestDevice(ThreadOrder.TOGETHER);
    private final MemorySegment in = device.allocate(4);
    private PtxModule module;
    private ModuleInstance instance;

    /** Only a launch that computes asks whether it has been cancelled. */
    private boolean computed;

    @AfterEach
    void free() {
        module.close();
        device.close();
    }

    @Test
    void theThirdOfTheSameIsCopiedAndCountsTheSame() {
        load(STORE);
        Outcome first = launch(5, buffer());
        launch(5, buffer());
        MemorySegment third = buffer();
        Outcome copied = launch(5, third);
        assertThat(computed).isFalse();
        assertHolds(third, i -> i + 5);
        assertThat(copied.executed()).isEqualTo(first.executed());
        assertThat(copied.touches())
                .isNotEmpty()
                .allMatch(touch -> touch.writes() && touch.range().address() == third.address());
    }

    @Test
    void anotherParameterIsComputed() {
        repeat(STORE);
        MemorySegment out = buffer();
        launch(6, out);
        assertHolds(out, i -> i + 6);
    }

    @Test
    void anOutputThatHasChangedSinceIsNotCopied() {
        repeat(STORE).setAtIndex(JAVA_INT, COUNT - 1, 0);
        MemorySegment out = buffer();
        launch(5, out);
        assertHolds(out, i -> i + 5);
    }

    /** The program may unmap it at any moment, since the launch was not given it. */
    @Test
    void anOutputInHostMemoryIsNotCopied() {
        device.hostAddresses.add(repeat(STORE).address());
        MemorySegment out = buffer();
        launch(5, out);
        assertThat(computed).isTrue();
        assertHolds(out, i -> i + 5);
    }

    @Test
    void anOutputMayOverlapTheEarlierOne() {
        MemorySegment shifted = repeat(STORE).asSlice(64);
        launch(5, shifted);
        assertHolds(shifted, i -> i + 5);
    }

    @Test
    void aCopyFaultsWhereTheKernelWould() {
        repeat(STORE);
        assertFails(Kind.ILLEGAL_ADDRESS, "thread (255,0,0)", () -> launch(5, device.allocate(4L * COUNT - 4)));
        assertFails(Kind.MISALIGNED_ADDRESS, "misaligned", () -> launch(5, buffer().asSlice(2)));
    }

    @Test
    void aKernelThatReadsMemoryIsComputed() {
        repeat("ld.param.u64 %a, [in]; ld.global.u32 %w, [%a]; add.u32 %v, %v, %w;" + STORE);
        in.set(JAVA_INT, 0, 100);
        MemorySegment out = buffer();
        launch(5, out);
        assertHolds(out, i -> i + 105);
    }

    @Test
    void aKernelThatStoresItsPointerIsComputed() {
        repeat("cvt.u32.u64 %v, %out;" + STORE);
        MemorySegment out = buffer();
        launch(5, out);
        assertHolds(out, _ -> (int) out.address());
    }

    @Test
    void aKernelThatStoresHalfOfItsPointerParameterIsComputed() {
        repeat("ld.param.u32 %v, [out];" + STORE);
        MemorySegment out = buffer();
        launch(5, out);
        assertHolds(out, _ -> (int) out.address());
    }

    @Test
    void aGapThatAnOverlapMakesUpForStaysUntouched() {
        // Block 1 writes what block 0 does.
        repeat("setp.eq.u32 %p, %ctaid.x, 1; selp.u32 %w, 256, 0, %p; sub.u32 %i, %i, %w; sub.u32 %v, %v, %w;" + STORE);
        MemorySegment out = buffer().fill((byte) -1);
        launch(5, out);
        assertHolds(out, i -> i / THREADS == 1 ? -1 : i + 5);
    }

    private void load(String statements) {
        module = PtxModule.of(TestDevice.HEADER + KERNEL + statements + "}");
        instance = device.instantiate(module);
    }

    /** Gives the second output. */
    private MemorySegment repeat(String statements) {
        load(statements);
        launch(5, buffer());
        MemorySegment second = buffer();
        launch(5, second);
        return second;
    }

    private MemorySegment buffer() {
        return device.allocate(4L * COUNT + 64);
    }

    private Outcome launch(long seed, MemorySegment out) {
        var parameters = MemorySegment.ofArray(new long[] {seed, out.address(), in.address()});
        var config = new LaunchConfig(Dim3.of(BLOCKS), Dim3.of(THREADS), 0, parameters);
        computed = false;
        return module.kernel("k")
                .orElseThrow()
                .launch(
                        instance,
                        config,
                        Thread::startVirtualThread,
                        () -> {
                            computed = true;
                            return false;
                        },
                        new Progress(),
                        null);
    }

    private static void assertHolds(MemorySegment out, IntUnaryOperator expected) {
        assertThat(out.asSlice(0, 4L * COUNT).toArray(JAVA_INT))
                .isEqualTo(IntStream.range(0, COUNT).map(expected).toArray());
    }
}
