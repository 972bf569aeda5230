package org.mocknccl.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Properties;
import org.mocknccl.cli.report.ReportCommand;
import org.mocknccl.cli.status.StatusCommand;
import org.mocknccl.model.config.ConfigException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line as picocli reads and explains it. */
@Command(
        name = "mocknccl",
        description = "Runs NCCL and CUDA programs without a GPU, with the timings of a real cluster.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Commands.Version.class)
final class Commands {
    private static final int HELP_COLUMNS = 110;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Commands() {}

    static int execute(String[] arguments, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        return commandLine(environment).setOut(out).setErr(err).execute(arguments);
    }

    static CommandLine commandLine(Map<String, String> environment) {
        // No option has these types, and loading them delays every command.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        CommandLine run = SettingOptions.addTo(new CommandLine(new RunCommand(environment)));
        CommandLine main = new CommandLine(new Commands())
                .addSubcommand(run)
                .addSubcommand(SettingOptions.addTo(new CommandLine(new EnvCommand(environment))))
                .addSubcommand(new StatusCommand(environment))
                .addSubcommand(new PredictCommand(environment))
                .addSubcommand(new CompareCommand(environment))
                .addSubcommand(new CalibrateCommand(environment))
                .addSubcommand(new ReportCommand())
                .addSubcommand(new ProfilesCommand())
                .addSubcommand(new ScenariosCommand())
                .addSubcommand(new VariablesCommand())
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(HELP_COLUMNS)
                .setUsageHelpLongOptionsMaxWidth(30)
                .setParameterExceptionHandler((error, _) -> misused(error))
                .setExecutionExceptionHandler((error, command, _) -> failed(error, command));
        run.setStopAtPositional(true);
        return main;
    }

    private static int misused(ParameterException error) {
        CommandLine command = error.getCommandLine();
        command.getErr().println("mocknccl: " + error.getMessage());
        UnmatchedArgumentException.printSuggestions(error, command.getErr());
        if (command.getParent() == null) {
            command.usage(command.getErr());
        } else {
            command.getErr().println("See 'mocknccl " + command.getCommandName() + " --help'.");
        }
        return ExitCode.USAGE;
    }

    private static int failed(Exception error, CommandLine command) throws Exception {
        if (!(error instanceof ConfigException || error instanceof IOException)) {
            throw error;
        }
        return Main.refuse(error, command.getErr());
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            Properties build = new Properties();
            try (InputStream in = Commands.class.getResourceAsStream("version.properties")) {
                build.load(in);
            }
            return new String[] {"mocknccl " + build.getProperty("version")};
        }
    }
}
