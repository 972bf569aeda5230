package org.mocknccl.comm;

import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.mocknccl.config.HostPort;
import org.mocknccl.config.Settings;
import org.mocknccl.device.Device;
import org.mocknccl.rendezvous.Join;
import org.mocknccl.rendezvous.Member;
import org.mocknccl.rendezvous.Patience;
import org.mocknccl.rendezvous.Roster;
import org.mocknccl.rendezvous.UniqueId;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;

/** The calls that make a communicator from a unique id, or from devices of this process. */
public final class Inits {

    private final Services services;
    private final Groups groups;

    /** All derived ids are equal, so a rank's communicators form one after another, in the order of its calls. */
    private final Map<Map.Entry<Long, Integer>, Future<?>> lastDerived = new ConcurrentHashMap<>();

    Inits(Services services, Groups groups) {
        this.services = services;
        this.groups = groups;
    }

    public byte[] uniqueId() {
        checkEnabled(services);
        HostPort fixed = services.identity().fixedAddress();
        if (fixed != null) {
            return UniqueId.derive(fixed, services.settings().token()).toBytes();
        }
        HostPort own = services.identity().address(services.cuda().devices().currentOrdinal(), () -> null);
        return services.rendezvous().newId(own).toBytes();
    }

    /**
     * Makes one rank of a communicator.
     *
     * @param config null for plain {@code ncclCommInitRank}, which leaves no handle if it fails */
    public NcclResult initRank(
            String entryPoint, int ranks, byte[] id, int rank, @Nullable CommConfig config, LongConsumer out) {
        return groups.within(() -> {
            out.accept(0);
            checkEnabled(services);
            checkRank(rank, ranks);
            var handout = config == null ? Formation.Handout.AT_ONCE_UNLESS_FAILED : Formation.Handout.AT_ONCE;
            Device device = services.cuda().devices().current();
            add(entryPoint, parse(id), rank, ranks, device, config == null ? CommConfig.DEFAULT : config, handout, out);
        });
    }

    /**
     * Makes all ranks of a communicator, without any socket.
     *
     * @param outs gives, for each rank, where its handle goes */
    public NcclResult initAll(int[] ordinals, IntFunction<LongConsumer> outs) {
        return groups.within(() -> {
            checkEnabled(services);
            int visible = services.cuda().devices().count();
            var seen = new BitSet();
            for (int ordinal : ordinals) {
                if (ordinal < 0 || ordinal >= visible) {
                    throw NcclException.invalidArgument("Invalid device " + ordinal + " (totalnDev=" + visible + ")");
                }
                if (seen.get(ordinal)) {
                    throw NcclException.invalidUsage("device " + ordinal + " is listed twice");
                }
                seen.set(ordinal);
            }
            UniqueId id = services.rendezvous().newId(null);
            for (int rank = 0; rank < ordinals.length; rank++) {
                Device device = services.cuda().devices().get(ordinals[rank]);
                add(
                        "ncclCommInitAll",
                        id,
                        rank,
                        ordinals.length,
                        device,
                        CommConfig.DEFAULT,
                        Formation.Handout.AT_ONCE_UNLESS_FAILED,
                        outs.apply(rank));
            }
        });
    }

    private void add(
            String entryPoint,
            UniqueId id,
            int rank,
            int ranks,
            Device device,
            CommConfig config,
            Formation.Handout handout,
            LongConsumer out) {
        services.identity().noteRank(device, rank);
        var seat = Map.entry(id.key().id(), rank);
        Future<?> earlier = id.derived() ? lastDerived.get(seat) : null;
        var meeting = new Formation.Meeting() {
            @Override
            public @Nullable HostPort ownAddress(Patience patience) {
                HostPort root = id.root();
                return root == null
                        ? null
                        : services.identity()
                                .address(
                                        device.ordinal(),
                                        () -> services.rendezvous().resolve(root, patience));
            }

            @Override
            public Roster meet(Member self, Patience patience) {
                if (earlier != null) {
                    var _ = patience.await(earlier, 0);
                }
                return services.rendezvous()
                        .meet(id, join(services, "ncclCommInitRank", rank, ranks, 0, rank, self), patience);
            }
        };
        var comm = new Communicator(services, device, config.overriddenBy(services.environment()));
        var formation = new Formation(services, entryPoint, comm, null, meeting, handout, out);
        if (id.derived()) {
            lastDerived.put(seat, formation.done());
        }
        groups.add(formation);
    }

    private UniqueId parse(byte[] bytes) {
        UniqueId id = UniqueId.fromBytes(bytes);
        if (id != null) {
            return id;
        }
        HostPort fixed = services.identity().fixedAddress();
        if (fixed == null) {
            throw NcclException.invalidArgument(
                    "the unique id did not come from mocknccl's ncclGetUniqueId; give every "
                            + "rank the same 128 bytes, or set MOCK_NCCL_RDZV");
        }
        return UniqueId.derive(fixed, services.settings().token());
    }

    static Join join(Services services, String call, int seat, int seats, int color, int order, Member self) {
        Settings settings = services.settings();
        return new Join(
                seat, seats, color, order, self, new Join.Terms(settings.ncclVersion(), settings.dataOn(), call), 0);
    }

    static void checkRank(int rank, int ranks) {
        if (ranks < 1) {
            throw NcclException.invalidArgument(
                    "improper usage of ncclCommInitRank: nranks = " + ranks + ", rank = " + rank);
        }
        if (rank < 0 || rank >= ranks) {
            throw NcclException.invalidArgument("Invalid rank requested : " + rank + "/" + ranks);
        }
        if (ranks > Join.MAX_SEATS) {
            throw NcclException.invalidArgument(
                    "nranks is " + ranks + ", and a communicator holds at most " + Join.MAX_SEATS);
        }
    }

    static void checkEnabled(Services services) {
        if (!services.settings().ncclEnabled()) {
            throw NcclException.invalidUsage("NCCL is turned off: the profile says nccl.enabled: false");
        }
    }
}
