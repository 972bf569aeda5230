package org.mocknccl.collective;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import org.mocknccl.config.Settings;
import org.mocknccl.device.Sequence;
import org.mocknccl.device.Work;
import org.mocknccl.fault.Injector;
import org.mocknccl.memory.Allocations;
import org.mocknccl.memory.Region;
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
    final Allocations allocations;
    final Stalls stalls;
    final Reporter reporter;
    final Injector injector;
    final LaunchTrace trace;

    /** Held by the launch that is using the endpoint's memory. */
    final Object running = new Object();

    /** How many have begun. Guarded by {@link #running}. */
    long collectives;

    /** The peers that have had a send. Guarded by {@link #running}. */
    final BitSet sentTo = new BitSet();

    /** Guarded by {@link #running}. */
    final Region scratch = Region.reserve(Agreement.SCRATCH_BYTES);

    /** Guarded by {@link #running}. */
    final Polling polling = new Polling();

    private final Team team;
    private final Health health;
    private final Sequence launches = new Sequence();
    private final GrowIds growIds;

    public LocalRank(
            Team team,
            Endpoint endpoint,
            Settings settings,
            Allocations allocations,
            Reporter reporter,
            Injector injector,
            RankTrace trace) {
        this.reporter = reporter;
        this.injector = injector;
        this.trace = new LaunchTrace(trace, team.ranks());
        this.team = team;
        this.endpoint = endpoint;

        this.settings = settings;
        this.allocations = allocations;
        growIds = new GrowIds(endpoint);
        health = new Health(team, endpoint, reporter, settings.hangOnError());
        stalls = new Stalls(team, endpoint, health, reporter, launches, settings.timeoutNs());
    }

    public Team team() {
        return team;
    }

    public List<Peer> neighbours() {
        return endpoint.neighbours();
    }

    public Health health() {
        return health;
    }

    public Sequence launches() {
        return launches;
    }

    /** Throws if the calls are wrong in a way that shows without asking a peer. */
    public Work launch(List<Call> calls, long modelledNs, boolean captured) {
        return new Launch(this, calls, modelledNs, captured);
    }

    /** Names the sends that ended without a receive, as small ones may. For a rank whose launches are all over. */
    public void reportUnreceivedSends() {
        synchronized (running) {
            for (Peer peer : health.isStopped() || health.hasFailed() ? List.<Peer>of() : endpoint.peers()) {
                Inlet inlet = peer.openInlet(Lane.P2P);
                if (inlet != null && inlet.peek(Envelopes.BYTES) > 0) {
                    reporter.explain(team.name(peer.rank()) + " called " + Signature.read(inlet.address())
                            + ", but rank " + team.rank() + " ends without a matching receive [" + team.label() + "]");
                }
            }
        }
    }

    /** Ends the rank's work, tells its peers, and frees its transport. The result completes when they have heard. */
    public Future<?> stop(String reason) {
        health.stop();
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
            case Notice.GrowId id -> growIds.hear(id);
        }
    }

    @Override
    public void onDeath(int peer) {
        String cause = team.name(peer) + " " + endpoint.peer(peer).lossForWriting();
        var _ = endpoint.switchboard()
                .schedule(() -> health.fail(NcclResult.REMOTE_ERROR, cause, peer), DEATH_DELAY_NS);
    }
}
