package org.mocknccl.bridge.calls;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.mocknccl.bridge.core.NcclLastError;
import org.mocknccl.comm.Nccl;
import org.mocknccl.device.Cuda;
import org.mocknccl.engine.Engine;
import org.mocknccl.host.Handles;
import org.mocknccl.host.Host;
import org.mocknccl.host.Threads;
import org.mocknccl.log.Stderr;
import org.mocknccl.time.ProgramClock;

/** The life of the engine in this process. */
public final class Calls {
    private record Surroundings(Host host, ProgramClock clock, Threads threads, Stderr stderr) {}

    private static volatile @Nullable Surroundings surroundings;
    private static volatile @Nullable Engine engine;

    private Calls() {}

    /** Runs once, before any call, on a thread whose signal mask the engine's threads should have. */
    public static void start(Host host, ProgramClock clock) {
        surroundings = new Surroundings(host, clock, new Threads(), new Stderr(host));
    }

    /** Runs at exit, which waits two seconds for it at most. Calls may still follow. */
    public static void stop() {
        Engine started = engine;
        if (started != null) {
            started.exit();
        }
    }

    /** Runs at build time in place of {@link #start}, and uses what the AOT cache should hold. */
    public static void train(Host host, ProgramClock clock) {
        host.setEnvironmentDefault("NCCL_SOCKET_IFNAME", "lo");
        start(host, clock);
        Training.run(host, clock);
    }

    static void explain(String function, String cause) {
        requireNonNull(surroundings).stderr().explain(cause, function + ": " + cause);
    }

    /** Null until a call has needed it. */
    static @Nullable Engine startedEngine() {
        return engine;
    }

    static Engine engine() {
        Engine started = engine;
        return started != null ? started : startEngine();
    }

    /** Bad settings fail every call, each with its own API's code. */
    private static synchronized Engine startEngine() {
        Engine started = engine;
        if (started == null) {
            Surroundings own = requireNonNull(surroundings);
            started = new Engine(own.host(), own.clock(), own.threads(), own.stderr(), NcclLastError::set);
            engine = started;
        }
        return started;
    }

    static Cuda cuda() {
        return engine().cuda();
    }

    static Nccl nccl() {
        return engine().nccl();
    }

    static Handles handles() {
        return engine().handles();
    }

    static Host host() {
        return requireNonNull(surroundings).host();
    }
}
