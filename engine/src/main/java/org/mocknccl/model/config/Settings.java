package org.mocknccl.model.config;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.mocknccl.model.topology.Fabric;
import org.mocknccl.model.topology.Hardware;

/** Every setting, checked. The profile overrides the defaults, and the environment overrides the profile. Immutable. */
public final class Settings {
    /** The most nodes, and the most GPUs in a node, whose product still fits an int. */
    static final int MOST_NODES = 131_072;

    static final int MOST_GPUS_PER_NODE = 8192;

    /** Of a job or a communicator, whose root travels in 16 bits. */
    public static final int MOST_RANKS = 65_536;

    private static final double NS_PER_MS = 1e6;
    private static final double NS_PER_S = 1e9;
    private static final List<Setting> LINEAR_TERMS =
            List.of(Setting.LATENCY_US, Setting.EFFICIENCY, Setting.INTRA_GBPS, Setting.INTER_GBPS);

    private final Map<Setting, Value> environment;
    private final Profile profile;
    private final List<String> warnings = new ArrayList<>();
    private final Hardware hardware;
    private final LinearParameters linear;
    private final Map<Fabric, Tuning> tunings = new EnumMap<>(Fabric.class);
    private final Map<ComputeParameter, Double> compute = new EnumMap<>(ComputeParameter.class);
    private final boolean linearModel;
    private final int ncclVersion;
    private final boolean ncclEnabled;
    private final long maxSleepNs;
    private final ClockKind clock;
    private final HostClocks hostClocks;
    private final boolean dataOn;
    private final long dataLimitBytes;
    private final boolean nvmlOn;
    private final Optional<HostPort> rendezvous;
    private final int statusPort;
    private final long timeoutNs;
    private final int nodes;
    private final int gpusPerNode;
    private final List<Integer> realRanks;
    private final CheckMode check;
    private final boolean hangOnError;
    private final boolean tcpOnly;

    private Settings(Map<Setting, Value> environment, Profile profile) {
        this.environment = environment;
        this.profile = profile;
        hardware = ProfileHardware.of(profile);
        linear = new LinearParameters(
                value(Setting.LATENCY_US).number(0, 1e9),
                value(Setting.EFFICIENCY).number(1e-6, 1),
                gbs(
                        Setting.INTRA_GBPS,
                        hardware.usedBy(hardware.node().gpus()).hasNvlink()
                                ? hardware.node().nvlinkGbs()
                                : hardware.node().pcieGbs()),
                gbs(
                        Setting.INTER_GBPS,
                        hardware.network().nicGbs() * hardware.network().linearNics()));
        for (Fabric fabric : Fabric.values()) {
            Tuning other =
                    tunings.isEmpty() ? null : tunings.values().iterator().next();
            tunings.put(
                    fabric,
                    Tuning.of(parameter -> other == null || parameter.perFabric()
                            ? parameter.read(profile.get(parameter.path(fabric)))
                            : other.get(parameter)));
        }
        for (ComputeParameter parameter : ComputeParameter.values()) {
            compute.put(parameter, parameter.unit().read(profile.get(parameter.path())));
        }
        linearModel = choosesLinear();
        ncclVersion = versionCode(value(Setting.VERSION));
        Value enabled = profile.find(ProfileKey.NCCL_ENABLED.path());
        ncclEnabled = enabled == null || enabled.flag();
        clock = ClockKind.valueOf(word(Setting.CLOCK).toUpperCase(Locale.ROOT));
        Value dataLimit = given(Setting.DATA_LIMIT);
        dataLimitBytes = dataLimit == null ? Long.MAX_VALUE : dataLimit.bytes();
        double maxSleepMs = value(Setting.MAX_SLEEP_MS).number(-1e12, 1e12);
        // Waiting would be most of the time that skipped work takes, and only the wall clock shows it.
        boolean paced = dataLimit == null || clock == ClockKind.WALL || given(Setting.MAX_SLEEP_MS) != null;
        maxSleepNs = !paced ? 0 : maxSleepMs <= 0 ? Long.MAX_VALUE : (long) (maxSleepMs * NS_PER_MS);
        hostClocks = HostClocks.valueOf(word(Setting.HOST_CLOCK).toUpperCase(Locale.ROOT));
        var _ = word(Setting.TORCH_OPS); // Only the PyTorch adapter acts on it.
        dataOn = value(Setting.DATA).flag();
        nvmlOn = value(Setting.NVML).flag();
        Value address = given(Setting.RDZV);
        rendezvous = address == null ? Optional.empty() : Optional.of(HostPort.parse(address.origin(), address.text()));
        Value port = given(Setting.STATUS_PORT);
        statusPort = port == null ? 0 : port.count(1, 65_535);
        timeoutNs = (long) (value(Setting.TIMEOUT_S).number(0.001, 1e9) * NS_PER_S);
        nodes = value(Setting.NODES).count(1, MOST_NODES);
        Value gpus = given(Setting.GPUS_PER_NODE);
        gpusPerNode = gpus == null ? hardware.node().gpus() : gpus.count(1, MOST_GPUS_PER_NODE);
        Value real = given(Setting.REAL_RANKS);
        realRanks = real == null ? List.of() : RankList.read(real, MOST_RANKS - 1);
        check = value(Setting.CHECK).oneOf(CheckMode.values());
        hangOnError = word(Setting.ON_ERROR).equals("hang");
        tcpOnly = word(Setting.TRANSPORT).equals("tcp");
        warnOfUnusedProfile();
    }

    /** Throws a {@link ConfigException} for anything that cannot be used. */
    public static Settings load(Map<String, String> environment) {
        Map<Setting, Value> values = SettingValues.in(environment);
        Value named = values.get(Setting.PROFILE);
        Profile builtIn = BuiltIns.profile(named == null ? defaultOf(Setting.PROFILE) : named);
        Value file = values.get(Setting.CONFIG);
        return new Settings(values, file == null ? builtIn : ProfileFile.read(file, builtIn));
    }

    /** The same settings on other hardware, such as {@code profile().with(key, value)}. */
    public Settings withProfile(Profile other) {
        return new Settings(environment, other);
    }

    public Profile profile() {
        return profile;
    }

    public Hardware hardware() {
        return hardware;
    }

    public boolean linearModel() {
        return linearModel;
    }

    public LinearParameters linear() {
        return linear;
    }

    /** The tuned model's parameters, for traffic that crosses this fabric. */
    public Tuning tuning(Fabric fabric) {
        return Objects.requireNonNull(tunings.get(fabric));
    }

    public double compute(ComputeParameter parameter) {
        return Objects.requireNonNull(compute.get(parameter));
    }

    public int ncclVersion() {
        return ncclVersion;
    }

    public boolean ncclEnabled() {
        return ncclEnabled;
    }

    /** {@link Long#MAX_VALUE} when the cap is lifted. */
    public long maxSleepNs() {
        return maxSleepNs;
    }

    public ClockKind clock() {
        return clock;
    }

    public HostClocks hostClocks() {
        return hostClocks;
    }

    public boolean dataOn() {
        return dataOn;
    }

    /** {@link Long#MAX_VALUE} if there is no limit. */
    public long dataLimitBytes() {
        return dataLimitBytes;
    }

    /** As the user wrote it; empty if unset. */
    public String dataLimit() {
        return value(Setting.DATA_LIMIT).text();
    }

    public boolean nvmlOn() {
        return nvmlOn;
    }

    public Optional<HostPort> rendezvous() {
        return rendezvous;
    }

    /** Empty if unset. */
    public String token() {
        return value(Setting.TOKEN).text();
    }

    /** 0 if unset. */
    public int statusPort() {
        return statusPort;
    }

    /** Empty if unset. */
    public String traceDirectory() {
        return value(Setting.TRACE).text();
    }

    /** Its text is empty if unset. */
    public Value faults() {
        return value(Setting.FAULTS);
    }

    /** Whether the user has named a profile, as opposed to leaving the default. */
    public boolean choosesHardware() {
        return environment.containsKey(Setting.PROFILE) || environment.containsKey(Setting.CONFIG);
    }

    public long timeoutNs() {
        return timeoutNs;
    }

    public int nodes() {
        return nodes;
    }

    public int gpusPerNode() {
        return gpusPerNode;
    }

    /** In ascending order. Empty if unset, which makes every rank real. */
    public List<Integer> realRanks() {
        return realRanks;
    }

    public CheckMode check() {
        return check;
    }

    /** Its text is empty if unset. */
    public Value checkIgnore() {
        return value(Setting.CHECK_IGNORE);
    }

    /** Empty if unset. */
    public String findingsFile() {
        return value(Setting.FINDINGS).text();
    }

    public boolean hangOnError() {
        return hangOnError;
    }

    public boolean tcpOnly() {
        return tcpOnly;
    }

    /** Settings that are valid but have no effect, each as a sentence for the user. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** A linear term implies the linear model, unless the model is named at the same level or a higher one. */
    private boolean choosesLinear() {
        boolean namedLinear = word(Setting.MODEL).equals("linear");
        boolean namedInEnvironment = environment.containsKey(Setting.MODEL);
        for (Setting term : LINEAR_TERMS) {
            Value value = given(term);
            if (value == null || namedLinear) {
                continue;
            }
            if (given(Setting.MODEL) == null || (environment.containsKey(term) && !namedInEnvironment)) {
                return true;
            }
            warnings.add(value.origin() + " has no effect on the tuned model");
        }
        return namedLinear;
    }

    private void warnOfUnusedProfile() {
        Value named = environment.get(Setting.PROFILE);
        if (named != null
                && !named.text().equalsIgnoreCase(profile.base())
                && !named.text().equalsIgnoreCase(BuiltIns.measuredRelative(profile.base()))) {
            warnings.add(named.origin() + "=" + named.text() + " has no effect, as " + Setting.CONFIG.variable()
                    + " describes " + profile.base() + " hardware");
        }
    }

    private static int versionCode(Value value) {
        String[] parts = value.text().split("\\.", -1);
        if (parts.length != 3) {
            return value.count(2000, 999_999);
        }
        int major = value.withText(parts[0]).count(2, 99);
        int minor = value.withText(parts[1]).count(0, 99);
        // Up to 2.8, NCCL gave the major version one digit less.
        return major * (major == 2 && minor <= 8 ? 1000 : 10_000)
                + minor * 100
                + value.withText(parts[2]).count(0, 99);
    }

    private double gbs(Setting gbps, double otherwise) {
        Value value = given(gbps);
        return value == null ? otherwise : value.number(1e-6, 1e9) / 8;
    }

    private String word(Setting setting) {
        return value(setting).oneOf(List.of(setting.label().split("\\|", -1)));
    }

    private Value value(Setting setting) {
        Value value = given(setting);
        return value == null ? defaultOf(setting) : value;
    }

    private @Nullable Value given(Setting setting) {
        Value value = environment.get(setting);
        return value == null ? profile.find(setting.profileKey()) : value;
    }

    private static Value defaultOf(Setting setting) {
        return new Value(setting.defaultText(), setting.variable());
    }
}
