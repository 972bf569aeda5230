package org.mocknccl.cli;

import java.util.EnumMap;
import java.util.Map;
import org.mocknccl.model.config.Setting;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The settings as options of picocli. */
final class SettingOptions {
    private SettingOptions() {}

    /** Gives a command one flag for each setting. */
    static CommandLine addTo(CommandLine command) {
        for (Setting setting : Setting.values()) {
            String byDefault = setting.defaultText().isEmpty() ? "" : " Default: " + setting.defaultText() + ".";
            command.getCommandSpec()
                    .addOption(OptionSpec.builder(setting.flag())
                            .type(String.class)
                            .paramLabel(setting.label())
                            .description(setting.meaning() + byDefault)
                            .build());
        }
        return command;
    }

    /** The last value of each of the command's flags that is named after a setting. */
    static Map<Setting, String> given(CommandSpec command) {
        Map<Setting, String> flags = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            OptionSpec option = command.commandLine().getParseResult().matchedOption(setting.flag());
            if (option != null) {
                flags.put(setting, option.originalStringValues().getLast());
            }
        }
        return flags;
    }
}
