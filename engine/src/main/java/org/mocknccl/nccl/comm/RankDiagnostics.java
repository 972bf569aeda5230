package org.mocknccl.nccl.comm;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.fault.InjectedFault;
import org.mocknccl.model.config.HostPort;
import org.mocknccl.model.cost.CostModel;
import org.mocknccl.nccl.bootstrap.Roster;
import org.mocknccl.nccl.diagnosis.Diagnostics;
import org.mocknccl.nccl.diagnosis.Stalls;
import org.mocknccl.nccl.launch.LocalRank;
import org.mocknccl.nccl.log.NetworkLog;
import org.mocknccl.status.NcclException;
import org.mocknccl.trace.RankTrace;

/** Reports one rank's troubles, and knows when real NCCL would. */
record RankDiagnostics(
        NcclContext context,
        int device,
        Roster roster,
        int rank,
        CostModel model,
        RankTrace trace,
        Set<String> announced)
        implements Diagnostics {
    private static final long IB_TIMEOUT_UNIT_NS = 4096;

    RankDiagnostics(NcclContext context, int device, Roster roster, int rank, CostModel model, RankTrace trace) {
        this(context, device, roster, rank, model, trace, new HashSet<>());
    }

    @Override
    public void explain(String text) {
        context.stderr().explain(text);
        trace.note(text);
    }

    @Override
    public String stderrIdentity() {
        return context.host().hostName() + " " + context.host().stderrName();
    }

    @Override
    public List<Stalls> siblings() {
        return context.live().stream()
                .filter(comm -> comm.device.ordinal() == device)
                .flatMap(comm -> comm.localRank().stream())
                .filter(other -> other.membership().id() != roster.key().id())
                .map(LocalRank::stalls)
                .toList();
    }

    @Override
    public void injected(InjectedFault fault) {
        if (announced.add(fault.text())) {
            String text = "injecting " + fault.name() + " on rank "
                    + roster.members().get(rank).jobRank();
            context.stderr().explain(fault.text(), text);
            trace.note(text);
        }
    }

    @Override
    public void notInjected(InjectedFault fault) {
        context.stderr()
                .explain(fault.name()
                        + " has no effect on results that are not computed, such as those over a data limit");
    }

    @Override
    public void warn(NcclException error) {
        context.log().warn(device, error);
    }

    @Override
    public @Nullable Detection detection(int deadRank) {
        HostPort address = roster.members().get(deadRank).contact().address();
        String peer = address == null ? "127.0.0.1<0>" : address.host() + "<" + address.port() + ">";
        return switch (model.link(rank, deadRank)) {
            case P2P, SHM -> null;
            case NET_SOCKET -> new Detection(0, "socketProgress: Connection closed by remote peer " + peer, true);
            case NET_IB, NET_IB_GDR ->
                new Detection(
                        (IB_TIMEOUT_UNIT_NS << Math.clamp(context.environment().integer("NCCL_IB_TIMEOUT", 20), 0, 31))
                                * Math.clamp(context.environment().integer("NCCL_IB_RETRY_CNT", 7), 0, 7),
                        NetworkLog.unanswered(model.plan(), peer),
                        false);
        };
    }
}
