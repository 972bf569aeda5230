package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A whole job, run with what {@code make} built. */
record Job(String stdout, double largestProcessMb) {
    private static final Path MOCKNCCL = Path.of("build/dist/bin/mocknccl").toAbsolutePath();

    /** A row of the driver's table, out of place. */
    record Timing(long bytes, double timeUs) {}

    /** Takes the words after {@code mocknccl run}, separated by spaces. */
    static Job run(Path workDirectory, String words) throws IOException, InterruptedException {
        return of(workDirectory, mocknccl(words), false);
    }

    /** Watching takes CPU from the ranks, so it is only done where memory is the measure. */
    static Job runWatchingMemory(Path workDirectory, String words) throws IOException, InterruptedException {
        return of(workDirectory, mocknccl(words), true);
    }

    static Job of(Path workDirectory, List<String> command) throws IOException, InterruptedException {
        return of(workDirectory, command, false);
    }

    private static Job of(Path workDirectory, List<String> command, boolean watching)
            throws IOException, InterruptedException {
        Path output = workDirectory.resolve("stdout");
        Process process = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        long largestKib = 0;
        while (watching && !process.waitFor(250, TimeUnit.MILLISECONDS)) {
            largestKib = Math.max(
                    largestKib,
                    process.descendants().mapToLong(Job::peakKib).max().orElse(0));
        }
        if (process.waitFor() != 0) {
            throw new IOException(command + " ended with status " + process.exitValue());
        }
        return new Job(Files.readString(output), largestKib * 1024 / 1e6);
    }

    private static List<String> mocknccl(String words) {
        return Stream.concat(Stream.of(MOCKNCCL.toString(), "run"), Stream.of(words.split(" ")))
                .toList();
    }

    List<Timing> timings() {
        return stdout.lines()
                .filter(line -> line.matches("\\s*\\d+ .*"))
                .map(line -> line.strip().split("\\s+", -1))
                .map(words -> new Timing(Long.parseLong(words[0]), Double.parseDouble(words[5])))
                .toList();
    }

    private static long peakKib(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }
}
