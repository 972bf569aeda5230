package org.mocknccl.bridge.calls;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Two calls with the default answers, which show that the path from C works. */
public final class ProbeCalls {
    private ProbeCalls() {}

    public static int ncclGetVersion(long version) {
        return answer(version, 22903);
    }

    public static int cudaGetDeviceCount(long count) {
        return answer(count, 8);
    }

    @SuppressWarnings("restricted")
    private static int answer(long address, int value) {
        if (address == 0) {
            throw new IllegalArgumentException("the output pointer is NULL");
        }
        MemorySegment.ofAddress(address).reinterpret(Integer.BYTES).set(ValueLayout.JAVA_INT, 0, value);
        return 0;
    }
}
