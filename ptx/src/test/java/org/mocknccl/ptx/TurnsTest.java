package org.mocknccl.ptx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mocknccl.ptx.Failures.assertFails;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** The short cuts by which threads start, take turns and find their memory must change nothing that a kernel sees. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TurnsTest {
    private static final String STORE_AT_INDEX = """
            .entry k(.param .u64 out) {
              .reg .b64 %d, %a;
              .reg .b32 %i;
              ld.param.u64 %d, [out]; mov.u32 %i, %tid.x; mad.wide.u32 %a, %i, 4, %d; st.global.u32 [%a], %i;
            }""";

    private final TestDevice device = new TestDevice();
    private final MemorySegment out = device.allocate(4 * 150);

    @AfterEach
    void free() {
        device.close();
    }

    @Test
    void threadsKeepTheirRegistersThroughLoopsOfAnyLength() {
        device.run("""
                .entry k(.param .u64 out) {
                  .reg .b32 %i, %left, %sum, %inner; .reg .b64 %d, %a; .reg .pred %p;
                  ld.param.u64 %d, [out]; mad.wide.u32 %a, %tid.x, 4, %d; mov.u32 %sum, 0;
                  rem.u32 %left, %tid.x, 50; setp.eq.u32 %p, %left, 0; @%p ret;
                  outer: mov.u32 %inner, %left;
                  inner: add.u32 %sum, %sum, %tid.x; st.global.u32 [%a], %sum;
                  sub.u32 %inner, %inner, 1; setp.ne.u32 %p, %inner, 0; @%p bra inner;
                  sub.u32 %left, %left, 1; setp.ne.u32 %p, %left, 0; @%p bra outer;
                }""", 1, 150, out.address());
        assertThat(out.toArray(JAVA_INT))
                .isEqualTo(IntStream.range(0, 150)
                        .map(i -> i * (i % 50) * (i % 50 + 1) / 2)
                        .toArray());
    }

    @Test
    void aBarrierInACalleeCountsOutTheThreadsThatEndedAtOnce() {
        try (PtxModule module = PtxModule.of(TestDevice.HEADER + """
                .func count(.param .u64 at) {
                  .reg .b32 %n; .reg .b64 %a; .reg .pred %p;
                  setp.eq.u32 %p, 0, 0; barrier.red.popc.u32 %n, 0, %p; ld.param.u64 %a, [at]; st.u32 [%a], %n;
                }
                .entry k(.param .u64 out) {
                  .reg .b32 %i, %r; .reg .b64 %d, %a; .reg .pred %p; .param .u64 at;
                  ld.param.u64 %d, [out]; mad.lo.u32 %i, %tid.y, %ntid.x, %tid.x; mad.wide.u32 %a, %i, 4, %d;
                  rem.u32 %r, %i, 70; setp.ne.u32 %p, %r, 3; @%p exit;
                  st.param.u64 [at], %a; call count, (at);
                }""")) {
            device.run(device.instantiate(module), "k", Dim3.of(1), new Dim3(50, 3, 1), 0, out.address());
        }
        assertThat(out.toArray(JAVA_INT))
                .isEqualTo(IntStream.range(0, 150).map(i -> i % 70 == 3 ? 3 : 0).toArray());
    }

    @Test
    void aThreadThatWasPassedItsTurnGoesOnThroughCalls() {
        device.run("""
                .func nothing() { ret; }
                .entry k(.param .u64 out) {
                  .reg .b32 %n, %r; .reg .b64 %d, %a; .reg .pred %p;
                  ld.param.u64 %d, [out]; mad.wide.u32 %a, %tid.x, 4, %d; mov.u32 %n, %tid.x;
                  again: add.u32 %n, %n, 1000; st.global.u32 [%a], %n;
                  rem.u32 %r, %n, 37; setp.eq.u32 %p, %r, 0; @%p call nothing;
                  setp.lt.u32 %p, %n, 200000; @%p bra again;
                }""", 1, 150, out.address());
        assertThat(out.toArray(JAVA_INT))
                .isEqualTo(IntStream.range(200000, 200150).toArray());
    }

    @Test
    void anAccessWhoseRangeWasPredictedIsStillChecked() {
        assertFails(Kind.ILLEGAL_ADDRESS, "thread (150,0,0)", () -> device.run(STORE_AT_INDEX, 1, 200, out.address()));
        assertFails(Kind.ILLEGAL_ADDRESS, "thread (0,0,0)", () -> device.run(STORE_AT_INDEX, 1, 1, 0));
        assertFails(Kind.MISALIGNED_ADDRESS, "misaligned", () -> device.run(STORE_AT_INDEX, 1, 1, out.address() + 2));
    }

    @Test
    void anAccessMayGoElsewhereThanPredicted() {
        MemorySegment other = device.allocate(4 * 4);
        device.run("""
                .entry k(.param .u64 even, .param .u64 odd) {
                  .reg .b32 %r; .reg .b64 %e, %o, %d, %a; .reg .pred %p;
                  ld.param.u64 %e, [even]; ld.param.u64 %o, [odd]; and.b32 %r, %tid.x, 1; setp.eq.u32 %p, %r, 0;
                  selp.b64 %d, %e, %o, %p; mad.wide.u32 %a, %tid.x, 4, %d; st.global.u32 [%a], 7;
                }""", 1, 4, out.address(), other.address());
        assertThat(out.asSlice(0, 4 * 4).toArray(JAVA_INT)).containsExactly(7, 0, 7, 0);
        assertThat(other.toArray(JAVA_INT)).containsExactly(0, 7, 0, 7);
    }
}
