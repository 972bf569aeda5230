package org.mocknccl.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cli.log.Benchmark;
import org.mocknccl.cli.output.OutputFile;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.NcclVariables;
import org.mocknccl.model.config.ProfileKey;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.config.Value;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags by which predict, compare and calibrate describe a job and its hardware. */
final class ClusterOptions {
    private static final int MOST_RANKS = 1 << 20;

    final Map<String, String> environment;
    private final Set<String> warned = new HashSet<>();

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    // SettingFlags reads these five by name.

    @Option(
            names = "--profile",
            paramLabel = "NAME|FILE",
            description = "A built-in profile, or a file. Default: the GPU that a log names, else h100.")
    @Nullable
    String profile;

    @Option(names = "--config", paramLabel = "FILE", description = "A profile in YAML: ours, or nvml-mock's unchanged.")
    @Nullable
    String config;

    @Option(names = "--model", paramLabel = "tuned|linear", description = "The cost model. Default: tuned.")
    @Nullable
    String model;

    @Option(names = "--nodes", paramLabel = "N", description = "Nodes in the job. Default: those of a log, else 1.")
    @Nullable
    String nodes;

    @Option(
            names = "--gpus-per-node",
            paramLabel = "G",
            description = "Ranks on each node. Default: those of a log, else all its GPUs.")
    @Nullable
    String gpusPerNode;

    @Option(names = "--nics", paramLabel = "K", description = "NICs in a node.")
    @Nullable
    String nics;

    @Option(names = "--nic-gbps", paramLabel = "GBPS", description = "Line rate of one NIC, in Gbit/s.")
    @Nullable
    String nicGbps;

    @Option(names = "--fabric", paramLabel = "NAME", description = "infiniband, roce, efa, slingshot, tcpx or tcp.")
    @Nullable
    String fabric;

    @Option(names = "--nvlink-domain-nodes", paramLabel = "K", description = "Nodes that NVLink joins.")
    @Nullable
    String domainNodes;

    @Option(
            names = "--collective",
            paramLabel = "NAME",
            description =
                    "all_reduce, all_gather, reduce_scatter, broadcast, reduce, alltoall, gather, scatter or sendrecv. Default: that of a log, else all_reduce.")
    @Nullable
    String collective;

    ClusterOptions(Map<String, String> environment) {
        this.environment = environment;
    }

    /**
     * One benchmark on one cluster.
     *
     * @param loggedVariables the assignments to NCCL's variables that come from a log and change a time
     */
    record Job(Benchmark benchmark, Cluster cluster, List<String> loggedVariables) {
        String describe() {
            return benchmark + " on " + cluster.describe()
                    + (loggedVariables.isEmpty() ? "" : ", with the log's " + String.join(" ", loggedVariables));
        }

        double busFactor() {
            return benchmark.collective().busFactor(cluster.ranks());
        }
    }

    Job job() {
        Settings settings = settings(environment);
        return new Job(
                benchmark().orElse(Benchmark.ALL_REDUCE),
                cluster(settings, settings.nodes(), settings.gpusPerNode()),
                List.of());
    }

    /** Refuses an output that is one of the logs, or a file that a flag or a variable names as a setting. */
    void requireNotAnInput(@Nullable Path output, List<String> logs) throws IOException {
        List<Path> inputs = new ArrayList<>();
        logs.forEach(log -> inputs.add(Path.of(log.equals("-") ? "/dev/stdin" : log)));
        Map<String, String> variables =
                SettingFlags.apply(SettingOptions.given(spec), environment).environment();
        SettingFlags.namingFiles(variables).forEach(variable -> inputs.add(Path.of(variables.get(variable))));
        OutputFile.requireNotAmong(inputs, output);
    }

    /** Once, however many runs give cause. */
    void warn(String warning) {
        if (warned.add(warning)) {
            spec.commandLine().getErr().println("mocknccl: warning: " + warning);
        }
    }

    Optional<Benchmark> benchmark() {
        return Optional.ofNullable(collective).map(name -> Benchmark.parse(new Value(name, "--collective")));
    }

    Settings settings(Map<String, String> variables) {
        Settings settings =
                SettingFlags.apply(SettingOptions.given(spec), variables).settings();
        settings.warnings().forEach(this::warn);
        NcclVariables.remarks(environment).forEach(this::warn);
        return settings;
    }

    boolean choosesHardware() {
        String chosen = environment.getOrDefault(Setting.PROFILE.variable(), "")
                + environment.getOrDefault(Setting.CONFIG.variable(), "")
                + environment.getOrDefault(Setting.NVML_MOCK_CONFIG, "");
        return profile != null || config != null || !chosen.isBlank();
    }

    Cluster cluster(Settings settings, int nodeCount, int ranksPerNode) {
        if ((long) nodeCount * ranksPerNode > MOST_RANKS) {
            throw new ConfigException(
                    nodeCount + " nodes of " + ranksPerNode + " GPUs are more than " + MOST_RANKS + " ranks");
        }
        Map<ProfileKey, Value> overrides = new EnumMap<>(ProfileKey.class);
        put(overrides, ProfileKey.NETWORK_NICS, nics, "--nics");
        put(overrides, ProfileKey.NETWORK_NIC_GBPS, nicGbps, "--nic-gbps");
        put(overrides, ProfileKey.NETWORK_FABRIC, fabric, "--fabric");
        put(overrides, ProfileKey.NVLINK_DOMAIN_NODES, domainNodes, "--nvlink-domain-nodes");
        return new Cluster(settings, nodeCount, ranksPerNode, environment).with(overrides);
    }

    private static void put(Map<ProfileKey, Value> overrides, ProfileKey key, @Nullable String text, String flag) {
        if (text != null && !text.isBlank()) {
            overrides.put(key, new Value(text.strip(), flag));
        }
    }
}
