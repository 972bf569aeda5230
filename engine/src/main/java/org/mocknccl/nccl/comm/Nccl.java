package org.mocknccl.nccl.comm;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.device.StreamError;
import org.mocknccl.fault.LiveScenario;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.NcclVariables;
import org.mocknccl.model.config.Settings;
import org.mocknccl.nccl.algorithm.DirectCalls;
import org.mocknccl.nccl.bootstrap.Rendezvous;
import org.mocknccl.nccl.check.Checker;
import org.mocknccl.nccl.log.NcclEnvironment;
import org.mocknccl.nccl.log.NcclLog;
import org.mocknccl.os.Handles;
import org.mocknccl.os.Host;
import org.mocknccl.os.Limits;
import org.mocknccl.os.Stderr;
import org.mocknccl.os.Threads;
import org.mocknccl.os.Waits;
import org.mocknccl.sim.Time;
import org.mocknccl.status.CudaException;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;
import org.mocknccl.trace.Trace;
import org.mocknccl.transport.Switchboard;

/** The NCCL library of one process. */
public final class Nccl implements AutoCloseable {
    private static final long EXIT_TIMEOUT_NS = 1_500_000_000;

    private final NcclContext context;
    private final Groups groups;
    private final Inits inits;
    private final ChildComms children;

    /** @param lastError takes the text for {@code ncclGetLastError} */
    public Nccl(
            Settings settings,
            LiveScenario scenario,
            Trace trace,
            Host host,
            Time time,
            Threads threads,
            Handles handles,
            Stderr stderr,
            Cuda cuda,
            Phantoms phantoms,
            Consumer<String> lastError) {
        var environment = new NcclEnvironment(host);
        NcclVariables.remarks(environment.all()).forEach(stderr::explain);
        var log = new NcclLog(host, environment, cuda.devices()::nodeOf, lastError);
        var switchboard = new Switchboard(host, threads, stderr);

        var identity = new Identity(settings, host, environment, switchboard, log);
        var checker = new Checker(cuda);
        cuda.scheduler().watchCalls(checker);
        Set<Communicator> live = ConcurrentHashMap.newKeySet();
        context = new NcclContext(
                settings,
                scenario,
                trace,
                host,
                time,
                threads,
                handles,
                stderr,
                cuda,
                environment,
                log,
                new InitLog(log, settings, identity, environment),
                switchboard,
                new DirectCalls.Board(),
                new Rendezvous(switchboard, threads, settings.timeoutNs()),
                identity,
                phantoms,
                checker,
                new StatusDesk(settings, host, threads, stderr, switchboard, identity, live),
                live);
        groups = new Groups(context);
        inits = new Inits(context, groups);
        children = new ChildComms(context, groups);
    }

    public Groups groups() {
        return groups;
    }

    public Inits inits() {
        return inits;
    }

    public ChildComms children() {
        return children;
    }

    /**
     * The communicator behind a handle.
     *
     * @param operation starts the message if the handle is no live communicator */
    public Communicator communicator(String operation, long handle) {
        return resolve(context, operation, handle);
    }

    /** Logs the error of a call on this thread as NCCL would. */
    public void warn(NcclException error) {
        context.log().warn(context.cuda().devices().currentOrdinal(), error);
    }

    /** A GPU that fails takes its communicators with it, whether or not they have work. */
    public void fail(Device device) {
        StreamError error = device.hardwareError();
        for (Communicator comm : context.live()) {
            if (error != null && comm.device.equals(device)) {
                comm.localRank()
                        .ifPresent(rank -> rank.health()
                                .fail(
                                        NcclResult.UNHANDLED_CUDA_ERROR,
                                        error.cause() + ", under "
                                                + rank.membership()
                                                        .name(rank.membership().rank()),
                                        -1));
            }
        }
    }

    public void rereadDebugSettings() {
        context.log().reset();
    }

    /** The process is ending normally: tells the peers, so that they do not take it for a death. */
    public void exit() {
        long deadlineRealNs = System.nanoTime() + EXIT_TIMEOUT_NS;
        context.checker().exit();
        List<Future<?>> goodbyes =
                context.live().stream().<Future<?>>map(Communicator::exit).toList();
        goodbyes.forEach(goodbye -> Waits.await(goodbye, deadlineRealNs - System.nanoTime()));
    }

    /** Drops every connection without a word, as the death of the process would. */
    @Override
    public void close() {
        context.switchboard().close();
        context.desk().close();
        for (Communicator comm : context.live()) {
            var _ = comm.exit();
        }
    }

    /** The code and words with which NCCL reports this. */
    public static NcclException asNcclError(Throwable cause) {
        return switch (cause) {
            case NcclException error -> error;
            case CudaException error -> new NcclException(NcclResult.UNHANDLED_CUDA_ERROR, error.text());
            case ConfigException error -> NcclException.invalidArgument(String.valueOf(error.getMessage()));
            case CompletionException wrapper when wrapper.getCause() != null -> asNcclError(wrapper.getCause());
            default -> unexpected(cause);
        };
    }

    private static NcclException unexpected(Throwable cause) {
        String limit = Limits.behind(cause);
        if (limit != null) {
            return NcclException.systemError(limit);
        }
        if (cause instanceof OutOfMemoryError) {
            return NcclException.systemError("out of memory" + Limits.underAddressLimit() + ": " + cause.getMessage());
        }
        String deeper = cause.getCause() == null ? "" : ", caused by " + cause.getCause();
        return new NcclException(NcclResult.INTERNAL_ERROR, "internal error: " + cause + origin(cause) + deeper);
    }

    private static String origin(Throwable cause) {
        StackTraceElement[] frames = cause.getStackTrace();
        return frames.length == 0 ? "" : " at " + frames[0];
    }

    static Communicator resolve(NcclContext context, String operation, long handle) {
        Communicator comm = context.handles().find(handle, Communicator.class);
        if (comm == null) {
            throw NcclException.invalidArgument(
                    operation + " : " + context.handles().explain(handle, "comm argument"));
        }
        return comm;
    }
}
