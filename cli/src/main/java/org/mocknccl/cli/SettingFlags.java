package org.mocknccl.cli;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.mocknccl.check.Kind;
import org.mocknccl.fault.Scenario;
import org.mocknccl.model.config.BuiltIns;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Settings;

/**
 * An environment in which flags have overridden the settings, and the result of checking it.
 *
 * @param environment every path among its settings is absolute
 */
record SettingFlags(Map<String, String> environment, Settings settings) {

    /** The variables that are set to a path which we read or write. */
    static List<String> namingFiles(Map<String, String> environment) {
        Stream<String> ours = Stream.of(Setting.values())
                .filter(setting -> setting.isPath(environment.getOrDefault(setting.variable(), "")))
                .map(Setting::variable);
        return Stream.concat(ours, Stream.of(Setting.NVML_MOCK_CONFIG))
                .filter(variable -> !environment.getOrDefault(variable, "").isBlank())
                .toList();
    }

    static SettingFlags apply(Map<Setting, String> flags, Map<String, String> inherited) {
        Map<String, String> environment = new HashMap<>(inherited);
        Map<String, String> flagOfVariable = new HashMap<>();
        for (Setting setting : Setting.values()) {
            String text = flags.get(setting);
            if (text != null) {
                Setting target = setting == Setting.PROFILE && BuiltIns.looksLikeFile(text) ? Setting.CONFIG : setting;
                environment.put(target.variable(), text);
                flagOfVariable.put(target.variable(), setting.flag());
            }
        }
        for (String variable : namingFiles(environment)) {
            environment.compute(
                    variable,
                    (_, text) -> Path.of(text.strip()).toAbsolutePath().toString());
        }
        try {
            Settings settings = Settings.load(environment);
            var _ = Kind.ignoredBy(settings);
            return new SettingFlags(environment, Scenario.of(settings).apply(settings));
        } catch (ConfigException e) {
            String[] originAndCause = String.valueOf(e.getMessage()).split(":", 2);
            String flag = flagOfVariable.get(originAndCause[0]);
            throw flag == null ? e : new ConfigException(flag + ":" + originAndCause[1], e);
        }
    }
}
