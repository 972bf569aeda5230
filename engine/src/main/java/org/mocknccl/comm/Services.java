package org.mocknccl.comm;

import java.util.Set;
import org.mocknccl.config.Settings;
import org.mocknccl.device.Cuda;
import org.mocknccl.fault.Scenario;
import org.mocknccl.host.Handles;
import org.mocknccl.host.Host;
import org.mocknccl.host.Threads;
import org.mocknccl.log.NcclEnvironment;
import org.mocknccl.log.NcclLog;
import org.mocknccl.log.Stderr;
import org.mocknccl.rendezvous.Rendezvous;
import org.mocknccl.time.ProgramClock;
import org.mocknccl.trace.Trace;
import org.mocknccl.transport.Switchboard;

/** What all of a process's communicators share. */
record Services(
        Settings settings,
        Scenario scenario,
        Trace trace,
        Host host,

        ProgramClock clock,
        Threads threads,
        Handles handles,
        Stderr stderr,
        Cuda cuda,
        NcclEnvironment environment,
        NcclLog log,
        InitLog initLog,
        Switchboard switchboard,
        Rendezvous rendezvous,
        Identity identity,
        Set<Communicator> live) {}
