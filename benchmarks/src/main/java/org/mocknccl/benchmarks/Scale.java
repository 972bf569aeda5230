package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Many ranks on few cores. */
final class Scale implements Benchmark {
    /** A thousandth of a core. */
    private static final double IDLE_BUDGET_US = 1000;

    @Override
    public String name() {
        return "scale";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        Workbench.Run few = inOneProcess(bench, 128);
        Workbench.Run many = inOneProcess(bench, 1024);
        Path rank = bench.buildNcclRank();
        double fewMs = bench.mocknccl("-n 8", rank, 1 << 20, 20, 0, 0).timeMs();
        double manyMs = bench.mocknccl("-n 64", rank, 1 << 20, 20, 0, 0).timeMs();
        double idleUs = bench.mocknccl("-n 64", rank, 1 << 20, 1, 0, 0, 6)
                .numbers()
                .max()
                .orElseThrow();
        return List.of(
                new Row("1,024 ranks in one process against 128: time", "ms", many.timeMs(), few.timeMs(), 10),
                new Row("1,024 ranks in one process against 128: memory", "MB", many.peakMb(), few.peakMb(), 10),
                new Row("64 processes against 8: 20 checked calls of 1 MiB", "ms", manyMs, fewMs, Row.NO_TARGET),
                new Row("CPU time in a second, busiest of 64 idle ranks", "us", idleUs, IDLE_BUDGET_US, 1));
    }

    private static Workbench.Run inOneProcess(Workbench bench, int ranks) throws IOException, InterruptedException {
        return bench.run(
                "MOCK_NCCL_DATA=off",
                "MOCK_NCCL_NODES=" + ranks / 8,
                Workbench.DIST.resolve("bin/mock-coll-perf"),
                "-g",
                ranks,
                "-b",
                "1M",
                "-e",
                "1M",
                "-c",
                0);
    }
}
