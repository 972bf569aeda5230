package org.mocknccl.comm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.mocknccl.collective.Reporter;
import org.mocknccl.fault.Effect;
import org.mocknccl.fault.Strike;
import org.mocknccl.rendezvous.Patience;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;

/** Carries out the injected faults that strike as a communicator forms. */
final class InitFaults {
    private static final long TICK_NS = 20_000_000;

    private InitFaults() {}

    /** NCCL's variables as the faults make them seem. */
    static Map<String, String> asIf(List<Strike> strikes, Map<String, String> environment, Consumer<String> log) {
        var seeming = new HashMap<>(environment);
        for (Strike strike : strikes) {
            if (strike.effect() instanceof Effect.AsIf(String variable, String value, String line)) {
                seeming.put(variable, value);
                if (strike.onThisRank() && !line.isEmpty()) {
                    log.accept(line);
                }
            }
        }
        return seeming;
    }

    static void suffer(List<Strike> strikes, Reporter reporter, Patience patience) {
        for (Strike strike : strikes) {
            if (strike.onThisRank()) {
                reporter.injected(strike.fault());
            }
            switch (strike.effect()) {
                case Effect.Failure(NcclResult result, String message) ->
                    throw strike.onThisRank()
                            ? new NcclException(result, message)
                            : NcclException.remoteError("another rank failed to initialise: " + message);
                case Effect.Exit(int status) when strike.onThisRank() -> reporter.exit(status);
                case Effect.Hang _ when strike.onThisRank() -> idle(Long.MAX_VALUE, patience);
                case Effect.Delay(long durationNs, boolean _) when strike.onThisRank() -> idle(durationNs, patience);
                default -> {}
            }
        }
    }

    private static void idle(long durationNs, Patience patience) {
        for (long beganRealNs = System.nanoTime(); System.nanoTime() - beganRealNs < durationNs; ) {
            patience.pause(TICK_NS);
        }
    }
}
