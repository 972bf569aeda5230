package org.mocknccl.comm;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.mocknccl.collective.GrowIds;
import org.mocknccl.collective.LocalRank;
import org.mocknccl.config.HostPort;
import org.mocknccl.device.Device;
import org.mocknccl.rendezvous.Join;
import org.mocknccl.rendezvous.Member;
import org.mocknccl.rendezvous.Patience;
import org.mocknccl.rendezvous.Roster;
import org.mocknccl.rendezvous.UniqueId;
import org.mocknccl.status.NcclException;
import org.mocknccl.status.NcclResult;
import org.mocknccl.transport.Key;

/** The calls that make a communicator from another: split, shrink and grow. A null config inherits the parent's. */
public final class Offspring {
    private static final long GROW_ID_POLL_NS = 2_000_000;

    private final Services services;
    private final Groups groups;

    Offspring(Services services, Groups groups) {
        this.services = services;
        this.groups = groups;
    }

    public NcclResult split(long parentHandle, int color, int key, @Nullable CommConfig config, LongConsumer out) {
        return groups.within(() -> {
            out.accept(0);
            Communicator parent = Nccl.resolve(services, "CommSplit", parentHandle);
            int[] everyone =
                    IntStream.range(0, parent.healthy().rank().team().ranks()).toArray();
            addChild("ncclCommSplit", parent, everyone, color, key, config, out);
        });
    }

    /**
     * Makes a communicator of the ranks that stay.
     *
     * @param excluded in ascending order */
    public NcclResult shrink(
            long parentHandle, int[] excluded, boolean abortWork, @Nullable CommConfig config, LongConsumer out) {
        return groups.within(() -> {
            out.accept(0);
            Communicator parent = Nccl.resolve(services, "CommShrink", parentHandle);
            for (int rank : excluded) {
                if (rank < 0 || rank >= parent.ranks() || rank == parent.rank()) {
                    throw NcclException.invalidArgument("CommShrink : rank " + parent.rank() + " of " + parent.ranks()
                            + " cannot exclude rank " + rank + "; only the ranks that stay call it");
                }
            }
            int[] survivors = IntStream.range(0, parent.ranks())
                    .filter(rank -> Arrays.binarySearch(excluded, rank) < 0)
                    .toArray();
            parent.prepareShrink(abortWork);
            addChild("ncclCommShrink", parent, survivors, 0, 0, config, out);
        });
    }

    /** The id for one grow. The other members learn it without the program's help. */
    public byte[] growId(Communicator comm) {
        if (services.environment().get("NCCL_COMM_ID") != null) {
            throw NcclException.invalidUsage("ncclCommGetUniqueId cannot be used while NCCL_COMM_ID is set");
        }
        LocalRank rank = comm.open("CommGetUniqueId").rank();
        byte[] id = services.rendezvous()
                .newId(services.identity().address(comm.device.ordinal(), () -> null))
                .toBytes();
        rank.growIds().announce(id);
        return id;
    }

    /**
     * Makes a larger communicator.
     *
     * @param parentHandle 0 for a newcomer, who must give the id and a rank; members give rank -1 and keep their own */
    public NcclResult grow(
            long parentHandle,
            int ranks,
            byte @Nullable [] id,
            int newRank,
            @Nullable CommConfig config,
            LongConsumer out) {
        return groups.within(() -> {
            out.accept(0);
            Inits.checkEnabled(services);
            Communicator parent = parentHandle == 0 ? null : Nccl.resolve(services, "CommGrow", parentHandle);
            checkGrow(parent, ranks, id != null, newRank);
            int rank = parent == null ? newRank : parent.rank();
            Inits.checkRank(rank, ranks);
            Device device = parent == null ? services.cuda().devices().current() : parent.device;
            services.identity().noteRank(device, rank);
            var meeting = new Formation.Meeting() {
                @Override
                public HostPort ownAddress(Patience patience) {
                    return services.identity().address(device.ordinal(), () -> null);
                }

                @Override
                public Roster meet(Member self, Patience patience) {
                    UniqueId parsed = UniqueId.fromBytes(idToGrowBy(parent, id, patience));
                    if (parsed == null) {
                        throw NcclException.invalidArgument("the unique id did not come from ncclCommGetUniqueId");
                    }
                    return services.rendezvous()
                            .meet(parsed, Inits.join(services, "ncclCommGrow", rank, ranks, 0, rank, self), patience);
                }
            };
            var comm = new Communicator(services, device, inherit(config, parent));
            groups.add(new Formation(services, "ncclCommGrow", comm, parent, meeting, Formation.Handout.AT_ONCE, out));
        });
    }

    private static void checkGrow(@Nullable Communicator parent, int ranks, boolean hasId, int rank) {
        if (parent == null && !hasId) {
            throw NcclException.invalidArgument("ncclCommGrow: a new rank must give the unique id");
        }
        if (parent != null && ranks <= parent.healthy().rank().team().ranks()) {
            throw NcclException.invalidArgument(
                    "ncclCommGrow: " + ranks + " ranks are no more than the present " + parent.ranks());
        }
        if (parent != null && rank != -1) {
            throw NcclException.invalidArgument("ncclCommGrow: a member must give rank -1, not " + rank);
        }
    }

    private static byte[] idToGrowBy(@Nullable Communicator parent, byte @Nullable [] given, Patience patience) {
        if (parent == null) {
            return requireNonNull(given);
        }
        GrowIds ids = parent.healthy().rank().growIds();
        if (given != null) {
            ids.use(given);
            return given;
        }
        for (byte[] id = ids.take(); ; id = ids.take()) {
            if (id != null) {
                return id;
            }
            if (patience.remainingNs() <= 0) {
                throw NcclException.remoteError(
                        "no member called ncclCommGetUniqueId before MOCK_NCCL_TIMEOUT_S ran out");
            }
            patience.pause(GROW_ID_POLL_NS);
        }
    }

    private void addChild(
            String entryPoint,
            Communicator parent,
            int[] ranks,
            int color,
            int order,
            @Nullable CommConfig config,
            LongConsumer out) {
        Communicator.Formed formed = parent.ready();
        int ownRank = formed.rank().team().rank();
        int seat = Arrays.binarySearch(ranks, ownRank);
        Key key = parent.nextMeetingKey(entryPoint + Arrays.hashCode(ranks));

        var attendance = new Attendance(parent, ranks, services.switchboard());
        var meeting = new Formation.Meeting() {
            @Override
            public @Nullable HostPort ownAddress(Patience patience) {
                return formed.roster().members().get(ownRank).contact().address();
            }

            @Override
            public Roster meet(Member self, Patience patience) {
                Join join = Inits.join(services, entryPoint, seat, ranks.length, color, order, self);
                return patience.checking(
                        attendance,
                        () -> services.rendezvous().meetWithin(formed.roster(), key, ranks, join, patience));
            }
        };
        var child = new Communicator(services, parent.device, inherit(config, parent));
        groups.add(new Formation(services, entryPoint, child, parent, meeting, Formation.Handout.WHEN_FORMED, out));
    }

    private CommConfig inherit(@Nullable CommConfig config, @Nullable Communicator parent) {
        CommConfig chosen = config != null ? config : parent != null ? parent.config : CommConfig.DEFAULT;
        return chosen.overriddenBy(services.environment());
    }
}
