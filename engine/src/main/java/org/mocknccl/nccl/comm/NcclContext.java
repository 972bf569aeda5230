package org.mocknccl.nccl.comm;

import java.util.Set;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.fault.LiveScenario;
import org.mocknccl.model.config.Settings;
import org.mocknccl.nccl.algorithm.DirectCalls;
import org.mocknccl.nccl.bootstrap.Rendezvous;
import org.mocknccl.nccl.check.Checker;
import org.mocknccl.nccl.log.NcclEnvironment;
import org.mocknccl.nccl.log.NcclLog;
import org.mocknccl.os.Handles;
import org.mocknccl.os.Host;
import org.mocknccl.os.Stderr;
import org.mocknccl.os.Threads;
import org.mocknccl.sim.Time;
import org.mocknccl.trace.Trace;
import org.mocknccl.transport.Switchboard;

/** What all of a process's communicators share. */
record NcclContext(
        Settings settings,
        LiveScenario scenario,
        Trace trace,
        Host host,

        Time time,
        Threads threads,
        Handles handles,
        Stderr stderr,
        Cuda cuda,
        NcclEnvironment environment,
        NcclLog log,
        InitLog initLog,
        Switchboard switchboard,
        DirectCalls.Board directCalls,
        Rendezvous rendezvous,
        Identity identity,
        Phantoms phantoms,
        Checker checker,
        StatusDesk desk,
        Set<Communicator> live) {}
