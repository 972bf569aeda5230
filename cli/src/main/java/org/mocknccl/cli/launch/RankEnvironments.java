package org.mocknccl.cli.launch;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.topology.JobLayout;
import org.mocknccl.os.Entropy;

/** The environment of each rank of a job on this machine. */
public final class RankEnvironments {
    public static final int MOST_PROCESSES = 4096;

    private static final String LOOPBACK = "127.0.0.1";
    private static final int TOKEN_BYTES = 16;

    // Below the kernel's ephemeral range, where any outgoing connection might take a port before rank 0 binds it.
    private static final int FIRST_PORT = 20_000;
    private static final int LAST_PORT = 29_000;

    private RankEnvironments() {}

    /** By rank. Phantoms have none. */
    public static SortedMap<Integer, Map<String, String>> of(
            int ranks, Settings settings, Map<String, String> environment) throws IOException {
        int nodes = isSet(environment, Setting.NODES.variable())
                ? settings.nodes()
                : Math.ceilDiv(ranks, settings.gpusPerNode());
        checkFit(ranks, nodes, settings.gpusPerNode());
        var job = new JobLayout(ranks, nodes);
        Map<String, String> common = common(job, environment);
        SortedMap<Integer, Map<String, String>> environments = new TreeMap<>();
        for (int rank : started(ranks, settings.realRanks())) {
            int node = job.nodeOf(rank);
            Map<String, String> own = new HashMap<>(common);
            own.put("RANK", Integer.toString(rank));
            own.put("LOCAL_RANK", Integer.toString(job.localRank(rank)));
            own.put("LOCAL_WORLD_SIZE", Integer.toString(job.ranksOn(node)));
            own.put("GROUP_RANK", Integer.toString(node));
            own.put("NCCL_HOSTID", JobLayout.nameOf(node));
            environments.put(rank, own);
        }
        return environments;
    }

    private static List<Integer> started(int ranks, List<Integer> real) {
        if (real.isEmpty()) {
            return IntStream.range(0, ranks).boxed().toList();
        }
        if (real.getLast() >= ranks) {
            throw new ConfigException("--real-ranks names rank " + real.getLast() + ", but the last of -n " + ranks
                    + " is " + (ranks - 1));
        }
        if (real.size() > MOST_PROCESSES) {
            throw new ConfigException(
                    "--real-ranks names " + real.size() + " ranks, and at most " + MOST_PROCESSES + " can be started");
        }
        return real;
    }

    private static void checkFit(int ranks, int nodes, int gpusPerNode) {
        if (nodes > ranks) {
            throw new ConfigException("-n " + ranks + " leaves some of the " + nodes + " nodes without a rank");
        }
        int ranksPerNode = Math.ceilDiv(ranks, nodes);
        if (ranksPerNode > gpusPerNode) {
            throw new ConfigException("-n " + ranks + " puts " + ranksPerNode + " ranks on a node with " + gpusPerNode
                    + " GPUs; give --nodes " + Math.ceilDiv(ranks, gpusPerNode) + " or --gpus-per-node "
                    + ranksPerNode);
        }
    }

    private static Map<String, String> common(JobLayout job, Map<String, String> environment) throws IOException {
        Map<String, String> common = new HashMap<>(environment);
        // Each rank sees the one node that it is on.
        common.remove(Setting.NODES.variable());
        common.put("WORLD_SIZE", Integer.toString(job.ranks()));
        common.put("GROUP_WORLD_SIZE", Integer.toString(job.nodes()));
        common.put("MASTER_ADDR", LOOPBACK);
        // MOCK_NCCL_RDZV stays unset: it makes all unique ids equal, and disjoint communicators would then collide.
        try (ServerSocket master = freePort()) {
            common.put("MASTER_PORT", Integer.toString(master.getLocalPort()));
        }
        setUnlessSet(common, "NCCL_SOCKET_IFNAME", "lo");
        setUnlessSet(common, Setting.TOKEN.variable(), HexFormat.of().formatHex(Entropy.bytes(TOKEN_BYTES)));
        return common;
    }

    private static ServerSocket freePort() throws IOException {
        for (int attempt = 1; ; attempt++) {
            int port = FIRST_PORT + Math.floorMod(Entropy.nextLong(), LAST_PORT - FIRST_PORT);
            try {
                return new ServerSocket(port, 1, InetAddress.ofLiteral(LOOPBACK));
            } catch (BindException e) {
                if (attempt == 100) {
                    throw new IOException("no free port on " + LOOPBACK + ": " + e.getMessage(), e);
                }
            }
        }
    }

    private static void setUnlessSet(Map<String, String> environment, String name, String value) {
        if (!isSet(environment, name)) {
            environment.put(name, value);
        }
    }

    private static boolean isSet(Map<String, String> environment, String name) {
        return !environment.getOrDefault(name, "").isBlank();
    }
}
