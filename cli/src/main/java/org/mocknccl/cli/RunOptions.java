package org.mocknccl.cli;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.model.config.Setting;

/** The arguments of {@code mocknccl run}, with their values not yet checked. {@link RunCommand} says what they mean. */
record RunOptions(
        @Nullable String ranks,
        boolean dryRun,
        @Nullable Path summaryFile,
        String graceS,
        Map<Setting, String> flags,
        List<String> command) {
    static final String NAME = "run";
    static final String RANKS = "-n";
    static final String DEFAULT_GRACE_S = "5";

    /**
     * Reads {@code run [-n N] [--SETTING VALUE]... -- COMMAND...}, so that the usual job need not wait a tenth of a
     * second for picocli, whose class files are too old for the AOT cache. Null leaves any other line to picocli.
     */
    static @Nullable RunOptions ofPlain(List<String> arguments) {
        int end = arguments.indexOf("--");
        if (end % 2 != 1 || end == arguments.size() - 1 || !arguments.getFirst().equals(NAME)) {
            return null;
        }
        String ranks = null;
        Map<Setting, String> flags = new EnumMap<>(Setting.class);
        for (int index = 1; index < end; index += 2) {
            String flag = arguments.get(index);
            String value = arguments.get(index + 1);
            Setting setting = settingOf(flag);
            if (value.startsWith("-") || (setting == null && !flag.equals(RANKS))) {
                return null;
            } else if (setting == null) {
                ranks = value;
            } else {
                flags.put(setting, value);
            }
        }
        return new RunOptions(ranks, false, null, DEFAULT_GRACE_S, flags, arguments.subList(end + 1, arguments.size()));
    }

    private static @Nullable Setting settingOf(String flag) {
        for (Setting setting : Setting.values()) {
            if (setting.flag().equals(flag)) {
                return setting;
            }
        }
        return null;
    }
}
