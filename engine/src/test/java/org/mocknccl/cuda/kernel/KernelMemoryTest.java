package org.mocknccl.cuda.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.cuda.memory.Allocation;
import org.mocknccl.engine.FakeProcess;
import org.mocknccl.ptx.contract.Range;

class KernelMemoryTest {
    private static final long BYTES = 4096;

    @Test
    void anEarlierOutputIsFoundOnlyInDeviceMemoryAndIsNoUseOfIt() {
        try (var arena = Arena.ofConfined();
                var process = new FakeProcess()) {
            Cuda cuda = process.engine.cuda();
            long onDevice = cuda.allocate(Allocation.Kind.DEVICE, cuda.devices().get(0), BYTES);
            long registered = arena.allocate(BYTES).address();
            cuda.allocations().register(0, registered, BYTES);
            var seenByHost = new AtomicBoolean();
            try (var memory = new KernelMemory(cuda.allocations(), () -> seenByHost.set(true))) {
                memory.runWithin(() -> {
                    assertThat(KernelMemory.MAP.deviceRangeAt(onDevice)).isEqualTo(new Range(onDevice, BYTES));
                    assertThat(KernelMemory.MAP.deviceRangeAt(registered)).isNull();
                });
                assertThat(memory.reachedBytes()).isZero();
            }
            assertThat(seenByHost).isFalse();
        }
    }
}
