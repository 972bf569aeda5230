package org.mocknccl.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.mocknccl.cli.launch.Posix.Signal;

/**
 * Runs the ranks of one job, passes signals on to them, and leaves no process behind. Exits and signals are queued to
 * the thread that calls {@link #run}, which owns all state.
 */
public final class Supervisor {
    private static final Duration TERM_TO_KILL = Duration.ofSeconds(2);
    private static final int KILLED = 128 + 9;

    /** Kills the processes and groups on the last line that it read, once its input closes: even SIGKILL does that. */
    private static final String WATCHDOG = "trap '' HUP INT TERM USR1; while read -r line; do pids=$line; done;"
            + " for pid in $pids; do kill -KILL -$pid || kill -KILL $pid; done";

    private final Duration grace;
    private final PrintWriter err;
    private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
    private final Map<Integer, Process> running = new TreeMap<>();

    /** In a session of its own a rank gets Ctrl-C once, from us, and one signal reaches its children too. */
    private final Optional<String> setsid = SearchPath.find("setsid", System.getenv());

    private OptionalLong deadlineNs = OptionalLong.empty();
    private int status;

    public Supervisor(Duration grace, PrintWriter err) {
        this.grace = grace;
        this.err = err;
    }

    /** Has another thread link what {@link #run} needs, which takes as long as checking a job's settings. */
    public static void prepare() {
        Thread.ofPlatform().name("prepare").daemon().start(Posix::link);
    }

    /** Starts one rank for each environment, and returns the status of the first to fail, or 0. */
    public int run(List<String> command, SortedMap<Integer, Map<String, String>> environments)
            throws IOException, InterruptedException {
        Process watchdog = inOwnSession(List.of("/bin/sh", "-c", WATCHDOG))
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
        try {
            Posix.adoptOrphans();
            for (Signal signal : Signal.values()) {
                Posix.handle(signal, () -> events.add(() -> passOn(signal)));
            }
            for (var each : environments.entrySet()) {
                start(each.getKey(), command, each.getValue());
                tell(watchdog);
            }
            while (!running.isEmpty() && handleNextEvent()) {
                tell(watchdog);
            }
            if (!running.isEmpty()) {
                err.println("mocknccl: ending the ranks that still run: " + running.keySet());
                status = status == 0 ? KILLED : status;
            }
        } finally {
            endAllBut(watchdog.toHandle());
            watchdog.destroyForcibly().waitFor();
        }
        return status;
    }

    private void start(int rank, List<String> command, Map<String, String> environment) throws IOException {
        ProcessBuilder builder = inOwnSession(command).inheritIO();
        if (!running.isEmpty()) {
            builder.redirectInput(new File("/dev/null"));
        }
        // Entries that are left alone keep their bytes, even those that are not valid text.
        Map<String, String> inherited = System.getenv();
        inherited.keySet().stream()
                .filter(name -> !environment.containsKey(name))
                .forEach(builder.environment()::remove);
        environment.forEach((name, value) -> {
            if (!value.equals(inherited.get(name))) {
                builder.environment().put(name, value);
            }
        });
        Process process = builder.start();
        running.put(rank, process);
        var _ = process.onExit().thenRun(() -> events.add(() -> exited(rank, process.exitValue())));
    }

    private ProcessBuilder inOwnSession(List<String> command) {
        List<String> words = new ArrayList<>(command);
        setsid.ifPresent(words::addFirst);
        return new ProcessBuilder(words);
    }

    private void tell(Process watchdog) {
        String pids = running.values().stream()
                .map(process -> Long.toString(process.pid()))
                .collect(Collectors.joining(" "));
        try {
            OutputStream pipe = watchdog.getOutputStream();
            pipe.write((pids + "\n").getBytes(US_ASCII));
            pipe.flush();
        } catch (IOException _) {
            // Someone killed the watchdog, which is no reason to end the job.
        }
    }

    /** False once the grace period is over. */
    private boolean handleNextEvent() throws InterruptedException {
        Runnable event = deadlineNs.isEmpty()
                ? events.take()
                : events.poll(deadlineNs.getAsLong() - System.nanoTime(), NANOSECONDS);
        if (event != null) {
            event.run();
        }
        return event != null;
    }

    private void exited(int rank, int exitStatus) {
        running.remove(rank);
        if (exitStatus != 0 && status == 0) {
            status = exitStatus;
            err.println("mocknccl: rank " + rank + " exited with status " + exitStatus);
            startGrace();
        }
    }

    private void passOn(Signal signal) {
        running.values().forEach(process -> Posix.send(signal, process.pid()));
        if (signal != Signal.USR1) {
            startGrace();
        }
    }

    private void startGrace() {
        if (deadlineNs.isEmpty()) {
            deadlineNs = OptionalLong.of(System.nanoTime() + grace.toNanos());
        }
    }

    private static void endAllBut(ProcessHandle spared) throws InterruptedException {
        living(spared).forEach(ProcessHandle::destroy);
        long killAtNs = System.nanoTime() + TERM_TO_KILL.toNanos();
        long giveUpAtNs = killAtNs + TERM_TO_KILL.toNanos();
        for (List<ProcessHandle> left = living(spared);
                !left.isEmpty() && System.nanoTime() - giveUpAtNs < 0;
                left = living(spared)) {
            if (System.nanoTime() - killAtNs > 0) {
                left.forEach(ProcessHandle::destroyForcibly);
            }
            Thread.sleep(20);
        }
    }

    /** An adopted process that has died stays listed until we exit, but no longer has a command. */
    private static List<ProcessHandle> living(ProcessHandle spared) {
        return ProcessHandle.current()
                .descendants()
                .filter(process ->
                        !process.equals(spared) && process.info().command().isPresent())
                .toList();
    }
}
