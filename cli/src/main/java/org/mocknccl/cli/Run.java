package org.mocknccl.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.mocknccl.cli.launch.FindingsFile;
import org.mocknccl.cli.launch.Installation;
import org.mocknccl.cli.launch.RankEnvironments;
import org.mocknccl.cli.launch.SearchPath;
import org.mocknccl.cli.launch.ShellExports;
import org.mocknccl.cli.launch.Supervisor;
import org.mocknccl.cli.report.JobSummary;
import org.mocknccl.model.config.CheckMode;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.config.Value;

/** What {@code mocknccl run} does once its arguments have been read. */
final class Run {
    private static final int HAS_FINDINGS = 1;
    private static final int NOT_FOUND = 127;

    private final RunOptions options;
    private final List<String> command;
    private final PrintWriter out;
    private final PrintWriter err;

    Run(RunOptions options, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.command = new ArrayList<>(options.command());
        this.out = out;
        this.err = err;
    }

    /** Gives the exit status. */
    int in(Map<String, String> inherited) throws IOException, InterruptedException {
        String ranks = options.ranks();
        boolean dryRun = options.dryRun();
        Path summaryFile = options.summaryFile();
        if (!Installation.launcherExecutes()) {
            Supervisor.prepare();
        }
        SettingFlags flags =
                SettingFlags.apply(options.flags(), dryRun ? DryRun.withDefaults(inherited, ranks != null) : inherited);
        if (dryRun) {
            DryRun.check(flags.settings(), ranks != null, command);
        } else if (!flags.settings().realRanks().isEmpty()) {
            throw new ConfigException("--real-ranks needs --dry-run, since phantom ranks compute nothing");
        }
        if (summaryFile != null && !dryRun) {
            throw new ConfigException("--summary needs --dry-run; for other runs use --trace and mocknccl report");
        }
        Map<String, String> environment = Installation.current()
                .activate(flags.environment(), flags.settings().nvmlOn());
        Duration grace = Duration.ofMillis((long) (1000 * new Value(options.graceS(), "--grace-s").number(0, 1e9)));
        int jobRanks = ranks == null
                ? 1
                : new Value(ranks, "-n").count(1, dryRun ? Settings.MOST_RANKS : RankEnvironments.MOST_PROCESSES);
        SortedMap<Integer, Map<String, String>> processes = ranks == null
                ? new TreeMap<>(Map.of(0, environment))
                : RankEnvironments.of(jobRanks, flags.settings(), environment);
        String program = SearchPath.find(command.getFirst(), environment).orElse(null);
        if (program == null) {
            err.println("mocknccl: " + command.getFirst() + ": command not found, or not executable");
            return NOT_FOUND;
        }
        boolean findingsFail = flags.settings().check() == CheckMode.ERROR;
        String findingsName = flags.settings().findingsFile();
        if (!findingsName.isEmpty()) {
            FindingsFile.at(findingsName).close();
        }
        if (ranks == null && Installation.launcherExecutes()) {
            // Given no script, the launcher starts this command again, to stay until the program has ended.
            if (!findingsFail && !dryRun) {
                out.println(ShellExports.of(environment) + "shift $(($# - " + command.size() + "))");
            }
            return 0;
        }
        command.set(0, program);
        var supervisor = new Supervisor(grace, err);
        Job job = () ->
                findingsFail ? runChecked(supervisor, processes, findingsName) : supervisor.run(command, processes);
        if (!dryRun) {
            return job.run();
        }
        try (var summary = new JobSummary(flags.settings().traceDirectory(), summaryFile)) {
            processes
                    .values()
                    .forEach(each -> each.put(
                            Setting.TRACE.variable(), summary.directory().toString()));
            err.println(DryRun.opening(jobRanks, processes.size()));
            int status = job.run();
            summary.print(err);
            err.println(DryRun.closing());
            return status;
        }
    }

    private interface Job {
        /** Gives the exit status. */
        int run() throws IOException, InterruptedException;
    }

    /** A finding is a failure even if the program ignored the code that it got. */
    private int runChecked(
            Supervisor supervisor, SortedMap<Integer, Map<String, String>> processes, String findingsName)
            throws IOException, InterruptedException {
        try (FindingsFile file = findingsName.isEmpty() ? FindingsFile.temporary() : FindingsFile.at(findingsName)) {
            processes
                    .values()
                    .forEach(each ->
                            each.put(Setting.FINDINGS.variable(), file.path().toString()));
            int status = supervisor.run(command, processes);
            long findings = file.added();
            if (findings == 0) {
                return status;
            }
            err.println("mocknccl: the run failed, with " + findings + (findings == 1 ? " finding" : " findings"));
            return status == 0 ? HAS_FINDINGS : status;
        }
    }
}
