package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Stock nccl-tests with its checks on, from the command to its exit, against an earlier release of mocknccl. */
final class AgainstRelease implements Benchmark {
    private record Case(String command, int rounds, double limit) {}

    private static final List<Case> CASES = List.of(
            new Case("all_reduce_perf -b 8 -e 128M -f 2 -g 8", 1, 0.25),
            new Case("all_reduce_perf -b 256M -e 256M -g 8", 1, 0.25),
            new Case("all_reduce_perf -b 8 -e 16M -f 2 -g 2 -d int32 -o max", 3, 0.4),
            new Case("all_gather_perf -b 8 -e 16M -f 2 -g 4 -d half", 3, 0.4),
            new Case("reduce_scatter_perf -b 8 -e 16M -f 2 -g 4 -d bfloat16", 3, 0.4),
            new Case("broadcast_perf -b 8 -e 16M -f 2 -g 8 -d int8", 3, 0.4),
            new Case("sendrecv_perf -b 8 -e 16M -f 2 -g 8", 3, 0.4));

    @Override
    public String name() {
        return "cold";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        String programs = System.getenv("NCCL_TESTS_DIR");
        if (programs == null) {
            throw new IOException("NCCL_TESTS_DIR must name the directory that holds all_reduce_perf");
        }
        Path release = Path.of(System.getProperty("release"));
        var rows = new ArrayList<Row>();
        for (Case each : CASES) {
            List<String> words = List.of(each.command.split(" "));
            List<Object> command = List.of(Path.of(programs, words.getFirst()), words.subList(1, words.size()));
            rows.add(Row.alternating(
                    "`" + each.command + "`",
                    "s",
                    each.rounds,
                    () -> seconds(bench, Workbench.DIST, command),
                    () -> seconds(bench, release, command),
                    each.limit));
        }
        return rows;
    }

    /** nccl-tests fails if it finds a wrong value. */
    private static double seconds(Workbench bench, Path dist, List<Object> command)
            throws IOException, InterruptedException {
        return bench.run(dist.resolve("bin/mocknccl"), "run", "--", command).timeMs() / 1e3;
    }
}
