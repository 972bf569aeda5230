package org.mocknccl.cli.status;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.config.HostPort;
import org.mocknccl.model.config.Setting;
import org.mocknccl.model.config.Value;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description = "Show what the ranks of a running job are doing, who is behind, and the faults in force.",
        footer = "%nWith neither --pid nor an address, it shows all of your jobs that have a rank on this machine.",
        sortOptions = false)
public final class StatusCommand implements Callable<Integer> {
    private static final int NO_JOB = 1;

    enum Format {
        TEXT,
        JSON
    }

    private final Map<String, String> environment;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "HOST:PORT",
            description = "A rank's host and its MOCK_NCCL_STATUS_PORT. MOCK_NCCL_TOKEN must hold the job's secret.")
    @Nullable
    String address;

    @Option(names = "--pid", paramLabel = "PID", description = "A rank's process, or a launcher that started it.")
    @Nullable
    String pid;

    @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
    Format format = Format.TEXT;

    @Option(
            names = "--timeout-s",
            paramLabel = "SECONDS",
            description = "How long a process has to answer. Default: 1.")
    String timeoutS = "1";

    public StatusCommand(Map<String, String> environment) {
        this.environment = environment;
    }

    @Override
    public Integer call() throws IOException {
        var survey =
                new Survey(Duration.ofMillis((long) (1000 * new Value(timeoutS, "--timeout-s").number(0.001, 3600))));
        if (address == null) {
            survey.askThisMachine(pid == null ? _ -> true : familyOf(pid));
        } else if (pid == null) {
            survey.askAt(HostPort.parse("status", address), token());
        } else {
            throw new ConfigException("give either --pid or an address");
        }
        survey.followSignposts();
        JobView job = JobView.of(survey.answers(), survey.silences(), survey.mutePids());
        if (job.isEmpty()) {
            String where = address != null
                    ? "at " + address
                    : pid != null ? "among " + pid + " and its descendants" : "of yours on this machine";
            spec.commandLine().getErr().println("mocknccl: no process " + where + " has a communicator");
            return NO_JOB;
        }
        PrintWriter out = spec.commandLine().getOut();
        out.print(format == Format.JSON ? StatusJson.of(job) : StatusText.of(job));
        out.flush();
        return 0;
    }

    private String token() {
        String token = environment.getOrDefault(Setting.TOKEN.variable(), "").strip();
        if (token.isEmpty()) {
            throw new ConfigException("to ask at an address, set " + Setting.TOKEN.variable() + " to the job's secret");
        }
        return token;
    }

    private static LongPredicate familyOf(String pid) {
        ProcessHandle head = ProcessHandle.of(new Value(pid, "--pid").count(1, Integer.MAX_VALUE))
                .orElseThrow(() -> new ConfigException("--pid: there is no process " + pid));
        var family = new HashSet<>(head.descendants().map(ProcessHandle::pid).toList());
        family.add(head.pid());
        return family::contains;
    }
}
