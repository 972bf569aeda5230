package org.mocknccl.bridge.calls;

import org.mocknccl.bridge.core.NcclLastError;
import org.mocknccl.host.Host;
import org.mocknccl.time.ProgramClock;

/** The life of the engine in this process, and what becomes of a call that throws. */
public final class Calls {
    private static final int NCCL_INTERNAL_ERROR = 3;
    private static final int CUDA_ERROR_UNKNOWN = 999;

    @SuppressWarnings("NullAway.Init")
    private static Host host;

    private Calls() {}

    /** Runs once, before any call. If it throws, every call fails with its message. */
    public static void start(Host process, ProgramClock clock) {
        host = process;
    }

    /** Runs at exit, which waits two seconds for it at most. Calls may still follow. */
    public static void stop() {}

    /** Runs at build time in place of {@link #start}, and uses what the AOT cache should hold. */
    public static void train(Host process, ProgramClock clock) {
        start(process, clock);
        process.environment();
        clock.nowNs();
    }

    public static int ncclFailure(String function, Throwable failure) {
        NcclLastError.set(report(function, failure));
        return NCCL_INTERNAL_ERROR;
    }

    /** For the runtime and the driver alike. */
    public static int cudaFailure(String function, Throwable failure) {
        report(function, failure);
        return CUDA_ERROR_UNKNOWN;
    }

    private static String report(String function, Throwable failure) {
        String message = function + " failed: " + failure;
        host.writeStderr("mocknccl: " + message + "\n");
        return message;
    }
}
