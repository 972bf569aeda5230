package org.mocknccl.device;

import java.util.function.Consumer;
import org.mocknccl.status.CudaError;
import org.mocknccl.time.ProgramClock;

/** Code of the program that runs in stream order. It is not the simulator's, so its time counts. */
record HostFunction(ProgramClock clock, Consumer<CudaError> body) implements Work {
    @Override
    public void run(Execution execution) {
        clock.advanceTo(execution.startNs());
        clock.resume();
        execution.inProgramCode = true;
        long beganNs = clock.nowNs();
        try {
            Fault inherited = execution.inherited();
            body.accept(inherited == null ? CudaError.SUCCESS : inherited.error());
        } finally {
            execution.durationNs = clock.nowNs() - beganNs;
            clock.pause();
        }
    }
}
