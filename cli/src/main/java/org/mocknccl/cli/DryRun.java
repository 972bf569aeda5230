package org.mocknccl.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.mocknccl.model.config.ClockKind;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Settings;

/** What {@code --dry-run} stands for, and what it cannot be combined with. */
final class DryRun {
    private static final Map<Setting, String> DEFAULTS = Map.of(Setting.CLOCK, "virtual", Setting.DATA_LIMIT, "1M");

    private static final Set<String> LAUNCHERS = Set.of("torchrun", "mpirun", "mpiexec", "srun", "deepspeed");

    private DryRun() {}

    /** The user's variables and flags override these. */
    static Map<String, String> withDefaults(Map<String, String> inherited, boolean startsRanks) {
        Map<String, String> environment = new HashMap<>(inherited);
        DEFAULTS.forEach((setting, text) -> setUnlessSet(environment, setting, text));
        if (startsRanks) {
            setUnlessSet(environment, Setting.REAL_RANKS, "0");
        }
        return environment;
    }

    static void check(Settings settings, boolean startsRanks, List<String> command) {
        if (settings.clock() != ClockKind.VIRTUAL) {
            throw new ConfigException("--dry-run needs the virtual clock, since its host code is no guide to a "
                    + "cluster's; give --clock virtual, or leave the clock unset");
        }
        if (!settings.dataOn()) {
            throw new ConfigException(
                    "--dry-run needs small data to be real; give --data-limit in place of --data off");
        }
        if (!startsRanks && !settings.realRanks().isEmpty()) {
            throw new ConfigException("--real-ranks needs -n, the number of ranks in the whole job");
        }
        String program = command.getFirst().substring(command.getFirst().lastIndexOf('/') + 1);
        if (startsRanks && LAUNCHERS.contains(program)) {
            throw new ConfigException("--dry-run -n starts the ranks itself, so " + program
                    + " would start them twice; " + "give the command of one rank, such as python train.py");
        }
    }

    static String opening(int ranks, int realRanks) {
        String phantoms = ranks == realRanks
                ? ""
                : " " + realRanks + " of " + ranks + " ranks " + (realRanks == 1 ? "is" : "are")
                        + " started, and the rest are phantoms.";
        return "mocknccl: this is a dry run." + phantoms + " Large work is timed but not computed.";
    }

    static String closing() {
        return "mocknccl: that was a dry run, which checks no large result";
    }

    private static void setUnlessSet(Map<String, String> environment, Setting setting, String text) {
        environment.merge(setting.variable(), text, (own, _) -> own.isBlank() ? text : own);
    }
}
