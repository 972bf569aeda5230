package org.mocknccl.model.config;

import org.mocknccl.model.topology.Fabric;

/**
 * The one declaration of each parameter of the tuned model. Those that start with {@code NET_} have a value for each
 * fabric.
 */
public enum Parameter {
    ENQUEUE_US(Unit.US, "The least time between two launches, set by the host."),
    LAUNCH_US(Unit.US, "Starting a kernel."),
    LL128_START_US(Unit.US, "What LL128 adds to the start."),
    SIMPLE_START_US(Unit.US, "What Simple adds to the start."),
    NVLINK_LL_HOP_US(Unit.US, "One step over NVLink with LL."),
    NVLINK_LL128_HOP_US(Unit.US, "One step over NVLink with LL128."),
    NVLINK_SIMPLE_HOP_US(Unit.US, "One step over NVLink with Simple."),
    NVLINK_EFFICIENCY(Unit.SHARE, "The share of NVLink's rate that a ring reaches."),
    NVLINK_PAIR_SHARE(Unit.SHARE, "What is left of that for only two GPUs, which get fewer channels."),
    NVLINK_CROSSING_SHARE(Unit.SHARE, "What is left of that when a ring also passes through NICs."),
    NVLINK_LL_SHARE(Unit.SHARE, "LL's bandwidth over Simple's on NVLink."),
    NVLINK_LL128_SHARE(Unit.SHARE, "LL128's bandwidth over Simple's on NVLink."),
    LL_OVERLAP(Unit.OVERLAP, "Overlap of LL within a node."),
    LL128_OVERLAP(Unit.OVERLAP, "Overlap of LL128 within a node."),
    SIMPLE_OVERLAP(Unit.OVERLAP, "Overlap of Simple on NVLink."),
    TREE_HOP_RATIO(Unit.RATIO, "A tree's step within a node over a ring's."),
    TREE_SHARE(Unit.SHARE, "A tree's bandwidth within a node over a ring's."),
    CHAIN_LL_SHARE(Unit.SHARE, "LL's bandwidth in Broadcast and Reduce over that in other rings."),
    NVLS_START_US(Unit.US, "Setting up a reduction in the NVSwitch."),
    NVLS_RANK_US(Unit.US, "What each rank adds to that."),
    NVLS_EFFICIENCY(Unit.SHARE, "The share of NVLink's rate that NVLS reaches."),
    NVLS_OVERLAP(Unit.OVERLAP, "Overlap of NVLS."),
    NVLS_TREE_SHARE(Unit.SHARE, "NVLSTree's bandwidth on NVLink over that of NVLS."),
    NVLS_TREE_INNER_SHARE(Unit.SHARE, "What is left of that from three nodes up, where a node serves several others."),
    PAT_RANK_US(Unit.US, "What each rank adds to PAT's latency."),
    PAT_SHARE(Unit.SHARE, "PAT's bandwidth over a ring's."),
    P2P_START_US(Unit.US, "What sends and receives add to the start."),
    P2P_PEER_US(Unit.US, "What each peer within a node adds."),
    P2P_EFFICIENCY(Unit.SHARE, "The share of NVLink's rate that sends reach."),
    P2P_OVERLAP(Unit.OVERLAP, "Overlap of sends on NVLink."),
    P2P_FAN_RATIO(Unit.RATIO, "One peer's part of the NVLink channels over an even part."),
    P2P_WIDEN_US(Unit.US, "A send that would take longer than this is given more channels."),
    PCIE_LL_HOP_US(Unit.US, "One step over PCIe with LL."),
    PCIE_LL128_HOP_US(Unit.US, "One step over PCIe with LL128."),
    PCIE_SIMPLE_HOP_US(Unit.US, "One step over PCIe with Simple."),
    PCIE_EFFICIENCY(Unit.SHARE, "The share of PCIe's rate that two GPUs reach."),
    PCIE_CONTENTION_SHARE(
            Unit.SHARE, "What is left of that at each doubling of the GPUs, which share switches and CPUs."),
    PCIE_LL_SHARE(Unit.SHARE, "LL's bandwidth over Simple's on PCIe."),
    PCIE_P2P_RATIO(Unit.RATIO, "The bandwidth of sends over a ring's, for two GPUs on PCIe."),
    PCIE_P2P_CONTENTION_SHARE(Unit.SHARE, "What is left of that ratio at each doubling of the peers."),
    PCIE_OVERLAP(Unit.OVERLAP, "Overlap of Simple and of sends on PCIe."),
    SHM_SHARE(Unit.SHARE, "Bandwidth through host memory over that of PCIe peer to peer."),
    GPUDIRECT_EFFICIENCY(Unit.SHARE, "The share of PCIe's rate that a NIC reaches when it reads GPU memory."),
    STAGING_EFFICIENCY(Unit.SHARE, "The share of PCIe's rate at which data is copied for a NIC without GPUDirect."),
    NET_LL_HOP_US(Unit.US, "One step between nodes with LL."),
    NET_LL128_HOP_US(Unit.US, "One step between nodes with LL128."),
    NET_SIMPLE_HOP_US(Unit.US, "One step between nodes with Simple."),
    NET_LL_STEP_US(Unit.US, "The least that any step of an LL ring costs, as the proxy posts each to a NIC."),
    NET_LL128_STEP_US(Unit.US, "The same with LL128."),
    NET_SIMPLE_STEP_US(Unit.US, "The same with Simple."),
    NET_EFFICIENCY(Unit.SHARE, "The share of the NICs' rate that a ring reaches."),
    NET_NIC_LIMIT_GBS(Unit.GBS, "The most that the host can drive through one NIC."),
    NET_LL_SHARE(Unit.SHARE, "LL's bandwidth over Simple's."),
    NET_LL128_SHARE(Unit.SHARE, "LL128's bandwidth over Simple's."),
    NET_TREE_SHARE(Unit.SHARE, "A tree's use of the NICs over a ring's."),
    NET_LL_OVERLAP(Unit.OVERLAP, "Overlap of LL."),
    NET_RING_OVERLAP(Unit.OVERLAP, "Overlap of rings with LL128 and Simple."),
    NET_TREE_OVERLAP(Unit.OVERLAP, "Overlap of trees with LL128 and Simple."),
    NET_P2P_HOP_US(Unit.US, "The latency of a send between nodes."),
    NET_P2P_PEER_US(Unit.US, "What each peer on another node adds."),
    NET_P2P_SHARE(Unit.SHARE, "The use of the NICs by sends over a ring's."),
    NET_P2P_CHANNEL_GBS(Unit.GBS, "The most that one channel to one peer carries."),
    NET_P2P_OVERLAP(Unit.OVERLAP, "Overlap of sends.");

    private static final String NET = "net_";

    /** What a parameter measures, and the values that make physical sense for it. */
    public enum Unit {
        US(0, 1e7),
        GBS(1e-4, 1e7),
        SHARE(1e-4, 1),
        RATIO(1e-2, 100),
        COUNT(0, 1e6),
        /**
         * The p in {@code time^p = latency^p + transfer^p}. At 1 the two add up. Above, the transfer hides the latency.
         * Below, a pipeline has to fill: 0.5 is the textbook one, with the best chunk size.
         */
        OVERLAP(0.25, 8);

        private final double min;
        private final double max;

        Unit(double min, double max) {
            this.min = min;
            this.max = max;
        }

        public double clamp(double value) {
            return Math.clamp(value, min, max);
        }

        double read(Value value) {
            return value.number(min, max);
        }
    }

    private final Unit unit;
    private final String meaning;
    private final boolean perFabric = name().startsWith("NET_");

    Parameter(Unit unit, String meaning) {
        this.unit = unit;
        this.meaning = meaning;
    }

    public Unit unit() {
        return unit;
    }

    public String meaning() {
        return meaning;
    }

    public boolean perFabric() {
        return perFabric;
    }

    /** Its key in a profile. */
    public String path(Fabric fabric) {
        String key = Spelling.of(this);
        return perFabric() ? "fabrics." + Spelling.of(fabric) + "." + key.substring(NET.length()) : "tuning." + key;
    }

    double read(Value value) {
        return unit.read(value);
    }
}
