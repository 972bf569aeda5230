package org.mocknccl.comm;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.collective.LocalRank;
import org.mocknccl.collective.Reporter;
import org.mocknccl.config.HostPort;
import org.mocknccl.cost.CostModel;
import org.mocknccl.fault.InjectedFault;
import org.mocknccl.rendezvous.Roster;
import org.mocknccl.status.NcclException;
import org.mocknccl.trace.RankTrace;

/** Reports one rank's troubles, and knows when real NCCL would. */
record RankReporter(
        Services services,
        int device,
        Roster roster,
        int rank,
        CostModel model,
        RankTrace trace,
        Set<InjectedFault> announced)
        implements Reporter {
    private static final long IB_TIMEOUT_UNIT_NS = 4096;

    RankReporter(Services services, int device, Roster roster, int rank, CostModel model, RankTrace trace) {
        this(services, device, roster, rank, model, trace, Collections.newSetFromMap(new IdentityHashMap<>(0)));
    }

    @Override
    public void explain(String text) {
        services.stderr().explain(text);
        trace.note(text);
    }

    @Override
    public String stderrIdentity() {
        return services.host().hostName() + " " + services.host().stderrName();
    }

    @Override
    public List<LocalRank> siblings() {
        return services.live().stream()
                .filter(comm -> comm.device.ordinal() == device)
                .flatMap(comm -> comm.localRank().stream())
                .filter(other -> other.team().id() != roster.key().id())
                .toList();
    }

    @Override
    public void injected(InjectedFault fault) {
        if (announced.add(fault)) {
            String text = "injecting " + fault.name() + " on rank "
                    + roster.members().get(rank).jobRank();
            services.stderr().explain(fault.name(), text);
            trace.note(text);
        }
    }

    @Override
    public void exit(int status) {
        services.host().exitAbruptly(status);
    }

    @Override
    public void warn(NcclException error) {
        services.log().warn(device, error);
    }

    @Override
    public @Nullable Detection detection(int deadRank) {
        HostPort address = roster.members().get(deadRank).contact().address();
        String peer = address == null ? "127.0.0.1<0>" : address.host() + "<" + address.port() + ">";
        return switch (model.link(rank, deadRank)) {
            case P2P, SHM -> null;
            case NET_SOCKET -> new Detection(0, "socketProgress: Connection closed by remote peer " + peer);
            case NET_IB, NET_IB_GDR ->
                new Detection(
                        (IB_TIMEOUT_UNIT_NS << Math.clamp(services.environment().integer("NCCL_IB_TIMEOUT", 20), 0, 31))
                                * Math.clamp(services.environment().integer("NCCL_IB_RETRY_CNT", 7), 0, 7),
                        "NET/IB: Got completion from peer " + peer
                                + " with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129");
        };
    }
}
