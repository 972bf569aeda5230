package org.mocknccl.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = RunOptions.NAME,
        description = "Run a program on the mock: once, or as several ranks.",
        customSynopsis = "mocknccl run [-n N] [OPTIONS] -- COMMAND [ARGUMENT...]",
        footer =
                "%nEach flag after --grace-s sets the variable of the same name: --max-sleep-ms is MOCK_NCCL_MAX_SLEEP_MS.",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    private final Map<String, String> inherited;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Option(
            names = {RunOptions.RANKS, "--ranks"},
            paramLabel = "N",
            description = "Start N ranks, spread evenly over --nodes pretended nodes; by default as few as hold them.")
    @Nullable
    String ranks;

    @Option(
            names = "--dry-run",
            description = "Time a job without doing its large work, and start only its --real-ranks. Default: rank 0.")
    boolean dryRun;

    @Option(names = "--summary", paramLabel = "FILE", description = "Also write the summary of a dry run as JSON.")
    @Nullable
    Path summaryFile;

    @Option(
            names = "--grace-s",
            paramLabel = "SECONDS",
            description = "How long ranks may go on after one has failed, or after a signal. Default: "
                    + RunOptions.DEFAULT_GRACE_S + ".")
    String graceS = RunOptions.DEFAULT_GRACE_S;

    @Parameters(arity = "1..*", paramLabel = "COMMAND", description = "The program and its arguments.")
    List<String> command = new ArrayList<>();

    RunCommand(Map<String, String> inherited) {
        this.inherited = inherited;
    }

    RunOptions options() {
        return new RunOptions(ranks, dryRun, summaryFile, graceS, SettingOptions.given(spec), command);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        return new Run(
                        options(),
                        spec.commandLine().getOut(),
                        spec.commandLine().getErr())
                .in(inherited);
    }
}
