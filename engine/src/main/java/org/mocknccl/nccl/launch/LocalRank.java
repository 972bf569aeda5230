package org.mocknccl.nccl.launch;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.mocknccl.cuda.device.Device;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.cuda.memory.DataLimit;
import org.mocknccl.cuda.stream.Sequence;
import org.mocknccl.fault.Injector;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.model.topology.RealRanks;
import org.mocknccl.nccl.algorithm.Agreement;
import org.mocknccl.nccl.algorithm.Call;
import org.mocknccl.nccl.algorithm.DirectCalls;
import org.mocknccl.nccl.algorithm.Envelopes;
import org.mocknccl.nccl.algorithm.Membership;
import org.mocknccl.nccl.algorithm.Signature;
import org.mocknccl.nccl.bootstrap.Roster;
import org.mocknccl.nccl.check.IssuedCalls;
import org.mocknccl.nccl.check.RankChecks;
import org.mocknccl.nccl.diagnosis.Diagnostics;
import org.mocknccl.nccl.diagnosis.Health;
import org.mocknccl.nccl.diagnosis.Notice;
import org.mocknccl.nccl.diagnosis.Stalls;
import org.mocknccl.nccl.inspect.RankStatus;
import org.mocknccl.nccl.inspect.Signpost;
import org.mocknccl.os.Host;
import org.mocknccl.os.Region;
import org.mocknccl.sim.Time;
import org.mocknccl.status.NcclResult;
import org.mocknccl.trace.RankTrace;
import org.mocknccl.transport.Endpoint;
import org.mocknccl.transport.Inlet;
import org.mocknccl.transport.Lane;
import org.mocknccl.transport.Message;
import org.mocknccl.transport.Peer;

/** One rank of a communicator that has formed: it makes launches, and hears from its peers. */
public final class LocalRank implements Endpoint.Owner {
    /** A process may end without a goodbye when its work is done. Its peers get this long to finish theirs. */
    private static final long DEATH_DELAY_NS = 700_000_000;

    final Endpoint endpoint;
    final Settings settings;
    final Host host;
    final Time time;
    final Allocations allocations;
    final DataLimit dataLimit;
    final Stalls stalls;
    final Diagnostics diagnostics;
    final Injector injector;
    final LaunchTrace trace;
    final RankChecks checks;
    final Activity activity = new Activity();

    /** Held by the launch that is using the endpoint's memory. */
    final Object running = new Object();

    /** How many have begun. Guarded by {@link #running}. */
    long collectives;

    /** The peers that have had a send. Guarded by {@link #running}. */
    final BitSet sentTo = new BitSet();

    /** For a collective's agreement, and then for its payload. Guarded by {@link #running}. */
    final Region scratch = Region.reserve(Math.max(Agreement.SCRATCH_BYTES, DirectCalls.SCRATCH_BYTES));

    /** Guarded by {@link #running}. */
    final DirectCalls directCalls;

    /** Guarded by {@link #running}. */
    final Polling polling = new Polling();

    /** What the bell was last told. Guarded by {@link #running}. */
    boolean bellIsDrowsy;

    private final Membership membership;
    private final Health health;
    private final Sequence launches = new Sequence();
    private final GrowIds growIds;
    private volatile boolean warnedOfPhantomSender;

    public LocalRank(
            Membership membership,
            Endpoint endpoint,
            DirectCalls.Board board,
            boolean allInProcess,
            Settings settings,
            Host host,
            Time time,
            Allocations allocations,
            DataLimit dataLimit,
            Diagnostics diagnostics,
            Injector injector,
            RankTrace trace,
            Function<Sequence, RankChecks> checksOfLaunches) {
        checks = checksOfLaunches.apply(launches);
        this.diagnostics = diagnostics;
        this.injector = injector;
        this.trace = new LaunchTrace(trace, membership.ranks());
        this.membership = membership;
        this.endpoint = endpoint;

        this.settings = settings;
        this.host = host;
        this.time = time;
        this.allocations = allocations;
        this.dataLimit = dataLimit;
        directCalls = new DirectCalls(board, host, endpoint, membership, allInProcess, scratch.address());
        growIds = new GrowIds(endpoint);
        health = new Health(membership, endpoint, diagnostics, settings.hangOnError());
        stalls = new Stalls(membership, endpoint, health, diagnostics, launches, time.progress(), settings.timeoutNs());
    }

    public Membership membership() {
        return membership;
    }

    public List<Peer> neighbours() {
        return endpoint.neighbours();
    }

    public Stalls stalls() {
        return stalls;
    }

    public RankChecks checks() {
        return checks;
    }

    public Health health() {
        return health;
    }

    public Sequence launches() {
        return launches;
    }

    /** Any thread may ask. */
    public RankStatus status(Roster roster, Device device) {
        int rank = membership.rank();
        return new RankStatus(
                membership.id(),
                rank,
                membership.ranks(),
                roster.members().get(rank).node(),
                activity.of(this),
                Stream.concat(injector.inForce().stream(), device.condition().faults().stream())
                        .toList(),
                Signpost.around(roster, membership.real(), rank));
    }

    /** Throws if the calls are wrong in a way that shows without asking a peer. */
    public Launch launch(List<Call> calls, IssuedCalls issued, long modelledNs, boolean captured) {
        if (membership.real().hasPhantoms() && !warnedOfPhantomSender) {
            warnOfPhantomSender(calls);
        }
        return new Launch(this, calls, issued, modelledNs, captured);
    }

    /** A phantom makes the calls of a real rank, so it sends only when that does. A pipeline's next stage does not. */
    private void warnOfPhantomSender(List<Call> calls) {
        List<Signature> transfers = calls.stream()
                .map(Call::signature)
                .filter(call -> call.collective().hasPeer() && membership.real().isPhantom(call.root()))
                .toList();
        RealRanks real = membership.real();
        boolean gathers = transfers.size() > 1 && transfers.size() == real.ranks() - real.seats();
        if (!transfers.isEmpty()
                && !gathers
                && transfers.stream().allMatch(call -> call.collective() == Collective.RECV)) {
            warnedOfPhantomSender = true;
            diagnostics.explain("warning: rank " + membership.rank() + " receives from rank "
                    + transfers.getFirst().root()
                    + ", a phantom, which is taken to be ready at once. If this is a pipeline,"
                    + " its times are wrong until --real-ranks names a rank of each stage [" + membership.label()
                    + "]");
        }
    }

    /** Names the sends that ended without a receive, as small ones may. For a rank whose launches are all over. */
    public void reportUnreceivedSends() {
        synchronized (running) {
            for (Peer peer : health.isStopped() || health.hasFailed() ? List.<Peer>of() : endpoint.peers()) {
                Inlet inlet = peer.openInlet(Lane.P2P);
                if (inlet != null && inlet.peek(Envelopes.BYTES) > 0) {
                    diagnostics.explain(membership.name(peer.rank()) + " called " + Signature.read(inlet.address())
                            + ", but rank " + membership.rank() + " ends without a matching receive ["
                            + membership.label() + "]");
                }
            }
        }
    }

    /** Ends the rank's work, tells its peers, and frees its transport. The result completes when they have heard. */
    public Future<?> stop(String reason) {
        health.stop();
        checks.close();
        synchronized (running) {
            Future<?> heard = endpoint.leave(reason);
            endpoint.release();
            scratch.release();
            return heard;
        }
    }

    /** Tells the peers, but frees nothing: the process is ending, perhaps with work in flight. */
    public Future<?> exit() {
        if (launches.isIdle()) {
            reportUnreceivedSends();
        }
        health.exit();
        return endpoint.leave("has exited");
    }

    public GrowIds growIds() {
        return growIds;
    }

    @Override
    public void onMessage(int peer, Message message) {
        switch ((Notice) message) {
            case Notice.Failure failure -> health.fail(failure);
            case Notice.Probe probe -> stalls.onProbe(peer, probe);
            case Notice.AlsoWaiting _ -> stalls.onAlsoWaiting(peer);
            case Notice.Progress(long idleNs) -> time.progress().hear(idleNs);
            case Notice.GrowId id -> growIds.hear(id);
        }
    }

    @Override
    public void onDeath(int peer) {
        String cause = membership.name(peer) + " " + endpoint.peer(peer).lossForWriting();
        var _ = endpoint.switchboard()
                .schedule(() -> health.fail(NcclResult.REMOTE_ERROR, cause, peer), DEATH_DELAY_NS);
    }
}
