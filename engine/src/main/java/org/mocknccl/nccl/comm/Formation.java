package org.mocknccl.nccl.comm;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.mocknccl.fault.ActiveFault;
import org.mocknccl.fault.Injector;
import org.mocknccl.fault.Target;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.HostPort;
import org.mocknccl.model.cost.CostModel;
import org.mocknccl.model.topology.Placement;
import org.mocknccl.model.topology.RealRanks;
import org.mocknccl.nccl.algorithm.Membership;
import org.mocknccl.nccl.bootstrap.InitDeadline;
import org.mocknccl.nccl.bootstrap.Member;
import org.mocknccl.nccl.bootstrap.Roster;
import org.mocknccl.nccl.check.SharedSettings;
import org.mocknccl.nccl.diagnosis.Notice;
import org.mocknccl.nccl.launch.LocalRank;
import org.mocknccl.nccl.log.NcclLog;
import org.mocknccl.nccl.log.RankLog;
import org.mocknccl.sim.CallSite;
import org.mocknccl.sim.Stamp;
import org.mocknccl.sim.Work;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;
import org.mocknccl.trace.RankTrace;
import org.mocknccl.transport.Contact;
import org.mocknccl.transport.Endpoint;
import org.mocknccl.transport.Peer;

/** The making of one rank's communicator, on a thread of its own, so that all those of a group form at once. */
final class Formation {
    /** The part that differs between init, split, shrink and grow. */
    interface Meeting {
        /** Where this process must be reachable; null if nobody outside it takes part. */
        @Nullable
        HostPort ownAddress(InitDeadline deadline);

        /** The roster holds no phantoms. */
        Roster meet(Member self, InitDeadline deadline);

        /** Null if every rank is real. */
        default @Nullable Lineup lineup() {
            return null;
        }
    }

    /** How the program gets the handle. */
    enum Handout {
        /** At the call; it stays, to be aborted, if the formation fails. */
        AT_ONCE,
        /** At the call; it is set back to NULL if the formation fails. */
        AT_ONCE_UNLESS_FAILED,
        /** On success. Meanwhile the parent is in progress. */
        WHEN_FORMED
    }

    private final NcclContext context;
    private final String entryPoint;
    private final CallSite site;
    private final Communicator comm;
    private final @Nullable Communicator parent;
    private final Meeting meeting;
    private final Handout handout;
    private final LongConsumer out;
    private final Stamp ready;
    private final CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    private AtomicReference<@Nullable NcclException> groupError = new AtomicReference<>();

    Formation(
            NcclContext context,
            String entryPoint,
            Communicator comm,
            @Nullable Communicator parent,
            Meeting meeting,
            Handout handout,
            LongConsumer out) {
        this.context = context;
        this.entryPoint = entryPoint;
        this.comm = comm;
        this.parent = parent;
        this.meeting = meeting;
        this.handout = handout;
        this.out = out;
        site = context.cuda().operationSite();
        ready = context.time().submit(Work.MARKER);
        comm.begin(done);
        out.accept(handout == Handout.WHEN_FORMED ? 0 : comm.handle);
    }

    /** The first failure ends the others, and is the group's. */
    static NcclResult runAll(List<Formation> formations) {
        var groupError = new AtomicReference<@Nullable NcclException>();
        for (Formation formation : formations) {
            formation.groupError = groupError;
            formation.start();
        }
        if (!formations.getFirst().isBlocking()) {
            return NcclResult.IN_PROGRESS;
        }
        formations.forEach(formation -> formation.done.join());
        NcclException error = groupError.get();
        if (error != null) {
            throw error;
        }
        return NcclResult.SUCCESS;
    }

    boolean isBlocking() {
        return (handout == Handout.WHEN_FORMED ? requireNonNull(parent) : comm).config.blocking();
    }

    /** Completes when it has succeeded or failed. */
    Future<?> done() {
        return done;
    }

    void abandon(NcclException cause) {
        comm.spoil(cause);
        if (handout == Handout.WHEN_FORMED) {
            comm.discard();
            if (!isBlocking()) {
                requireNonNull(parent).spoil(cause);
            }
        } else if (handout == Handout.AT_ONCE_UNLESS_FAILED && isBlocking()) {
            comm.discard();
            out.accept(0);
        }
        done.complete(null);
    }

    private void start() {
        if (handout == Handout.WHEN_FORMED && !isBlocking()) {
            requireNonNull(parent).begin(done);
        }
        try {
            context.threads().start("init", this::run);
        } catch (RuntimeException noThread) {
            fail(noThread);
        }
    }

    private void run() {
        try (var deadline =
                new InitDeadline(context.settings().timeoutNs(), context.time().newWatch(), this::checkWanted)) {
            form(deadline);
        } catch (RuntimeException | Error e) {
            fail(e);
            return;
        }
        done.complete(null);
    }

    private void fail(Throwable cause) {
        NcclException error = Nccl.asNcclError(cause);
        // A blocking call reports its own error; an aborted one needs none.
        if (groupError.compareAndSet(null, error) && !isBlocking() && !isAborted()) {
            context.log().warn(comm.device.ordinal(), error);
            context.stderr().explain(error.text(), entryPoint + ": " + error.text());
        }
        abandon(error);
    }

    private boolean isAborted() {
        return comm.isClosed()
                || (handout == Handout.WHEN_FORMED && requireNonNull(parent).isClosed());
    }

    private void checkWanted() {
        NcclException other = groupError.get();
        if (other != null) {
            throw other;
        }
        if (isAborted()) {
            throw NcclException.invalidUsage("the communicator was aborted while it was forming");
        }
    }

    private void form(InitDeadline deadline) {
        long beganRealNs = System.nanoTime();
        Map<String, String> environment =
                context.scenario().first().heeded(context.environment().all());
        Map<String, String> shared = SharedSettings.among(comm.config.addedTo(environment));
        Member self = context.identity().member(comm.device, meeting.ownAddress(deadline), ready.modelledNs(), shared);
        var endpoint = new Endpoint(
                context.switchboard(),
                self.contact(),
                Notice::read,
                context.settings().timeoutNs());
        LocalRank rank = null;
        CommMemory memory = null;
        boolean kept = false;
        try {
            context.desk().admit(endpoint, comm.device.ordinal());
            Roster met = meeting.meet(self, deadline);
            int seat = met.rankOf(self.contact());
            if (seat < 0) {
                comm.discard();
                return;
            }
            Lineup lineup = meeting.lineup();
            Roster roster = lineup == null
                    ? met
                    : lineup.complete(met, context.settings().hardware());
            RealRanks real = lineup == null ? RealRanks.all(met.members().size()) : lineup.real();
            int index = real.rankAt(seat);
            var membership = new Membership(
                    roster.key().id(),
                    index,
                    real,
                    met.members().stream().allMatch(other -> other.bootId().equals(self.bootId())),
                    other -> roster.members().get(other).process());
            context.initLog().start(entryPoint, comm, membership);
            checkDistinctGpus(roster, real, index);
            Placement placement = roster.placement();
            SharedSettings.check(
                    context.cuda().findings(), context.settings().hardware(), roster, seat, entryPoint, site);
            CostModel model = model(placement, environment);
            if (seat == 0) {
                model.remarks().forEach(context.stderr()::explain);
            }
            Injector atInit = injector(roster, index, model, 0);
            InitFaults.checkNoneIsLeftToPhantoms(atInit, real);
            List<ActiveFault> activeFaults = atInit.atInit();
            if (!activeFaults.isEmpty()) {
                Consumer<String> log = line ->
                        context.log().info(comm.device.ordinal(), line, NcclLog.Subsystem.INIT, NcclLog.Subsystem.NET);
                model = model(placement, InitFaults.asIf(activeFaults, environment, log));
            }
            InitFaults.checkGpu(comm.device, model.plan());
            boolean usesParents = handout == Handout.WHEN_FORMED
                    && requireNonNull(parent).config.sharesResources();
            memory = new CommMemory(
                    context.cuda().allocations(),
                    comm.device.ordinal(),
                    membership,
                    model.plan(),
                    environment,
                    usesParents);
            RankTrace trace = context.trace()
                    .rank(membership.id(), index, membership.ranks(), self.node(), comm.device.ordinal());
            var rankLog = new RankLog(context.log(), comm.handle, roster, index, model);
            var diagnostics = new RankDiagnostics(context, comm.device.ordinal(), roster, index, model, trace);
            InitFaults.suffer(activeFaults, atInit, diagnostics, context.host(), deadline);
            context.time().advanceTo(ready.notBefore(roster.readyNs()).plus(InitFaults.delayNs(activeFaults)));
            rank = new LocalRank(
                    membership,
                    endpoint,
                    context.directCalls(),
                    met.contacts().stream().map(Contact::key).allMatch(context.switchboard()::isLocal),
                    context.settings(),
                    context.host(),
                    context.time(),
                    context.cuda().allocations(),
                    context.cuda().dataLimit(),
                    diagnostics,
                    injector(roster, index, model, context.time().now().shownNs()),
                    trace,
                    launches -> context.checker()
                            .add(
                                    membership,
                                    comm.device,
                                    launches,
                                    other -> roster.members().get(other).gpuOfProcess()));
            // A rank that came just in time must not be taken for one that cannot be reached.
            deadline.restart();
            connect(
                    endpoint.start(index, roster.contacts(), real.neighboursOf(index), rank),
                    endpoint,
                    roster,
                    deadline);
            context.initLog().complete(entryPoint, comm, membership, rankLog, System.nanoTime() - beganRealNs);
            kept = comm.form(new Communicator.Formed(roster, rank, model, rankLog, memory));
            checkNotAborted();
            if (handout == Handout.WHEN_FORMED) {
                out.accept(comm.handle);
            }
        } finally {
            if (!kept && memory != null) {
                memory.release();
            }
            if (!kept) {
                var _ = rank != null ? rank.stop("failed to initialise") : endpoint.leave("failed to initialise");
            }
        }
    }

    private void checkNotAborted() {
        if (isAborted()) {
            comm.abort();
            checkWanted();
        }
    }

    private static void connect(Future<?> neighbours, Endpoint endpoint, Roster roster, InitDeadline deadline) {
        boolean answered = deadline.await(neighbours, 0);
        for (Peer peer : endpoint.neighbours()) {
            if (!peer.hasAnswered() && (!answered || peer.isUnreachable())) {
                Member member = roster.members().get(peer.rank());
                String loss = peer.lossForWriting();
                String trouble = peer.isConnected()
                        ? "is connected, but has not finished initialising"
                        : (loss != null
                                        ? loss
                                        : "does not answer at "
                                                + member.contact().address())
                                + "; NCCL_SOCKET_IFNAME chooses the interface that ranks offer each other";
                throw NcclException.remoteError("rank " + peer.rank() + " (" + member.process() + ") " + trouble);
            }
        }
    }

    private Injector injector(Roster roster, int rank, CostModel model, long formedNs) {
        Supplier<List<Target.Place>> places = () -> roster.members().stream()
                .map(member -> new Target.Place(member.jobRank(), member.node(), member.hostName()))
                .toList();
        return new Injector(context.scenario(), places, rank, roster.members().size(), model, formedNs, fault -> {
            if (rank == 0 && parent == null) {
                context.stderr().explain(fault.name() + " names no rank or node of this communicator");
            }
        });
    }

    private CostModel model(Placement placement, Map<String, String> variables) {
        try {
            return CostModel.of(context.settings(), placement, comm.config.addedTo(variables));
        } catch (ConfigException e) {
            throw NcclException.invalidUsage(String.valueOf(e.getMessage()));
        }
    }

    /** Every rank fails, not only the two that clash, or the others would wait for them. */
    private static void checkDistinctGpus(Roster roster, RealRanks real, int ownRank) {
        var users = new HashMap<Map.Entry<String, Integer>, Integer>();
        for (int seat = 0; seat < real.seats(); seat++) {
            int rank = real.rankAt(seat);
            Member member = roster.members().get(rank);
            Integer other = users.putIfAbsent(Map.entry(member.node(), member.gpu()), rank);
            if (other != null) {
                throw NcclException.invalidUsage("Duplicate GPU detected : rank " + (rank == ownRank ? rank : other)
                        + " and rank " + (rank == ownRank ? other : rank) + " both on CUDA device "
                        + Long.toHexString(member.pciBusId()));
            }
        }
    }
}
