package org.mocknccl.cli;

import java.util.Map;
import org.mocknccl.cli.launch.Installation;
import org.mocknccl.cli.launch.ShellExports;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "env",
        description = "Print the environment of 'run' as shell exports, for: eval \"$(mocknccl env)\"",
        abbreviateSynopsis = true,
        sortOptions = false)
final class EnvCommand implements Runnable {
    private final Map<String, String> inherited;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    EnvCommand(Map<String, String> inherited) {
        this.inherited = inherited;
    }

    @Override
    public void run() {
        SettingFlags flags = SettingFlags.apply(SettingOptions.given(spec), inherited);
        Map<String, String> environment = Installation.current()
                .activate(flags.environment(), flags.settings().nvmlOn());
        spec.commandLine().getOut().print(ShellExports.of(environment));
        spec.commandLine().getOut().flush();
    }
}
