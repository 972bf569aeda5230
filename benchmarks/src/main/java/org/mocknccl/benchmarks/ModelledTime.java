package org.mocknccl.benchmarks;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** How closely the times that a program sees follow the linear model. Each row is the size that is furthest off. */
final class ModelledTime implements Benchmark {
    private static final String TWO_NODES = "-n 2 --nodes 2 --model linear";
    private static final double SLEEP_CAP_US = 50_000;

    @Override
    public String name() {
        return "clock";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        Workbench.Run compensated = bench.mocknccl(TWO_NODES, "mock-coll-perf", "-b", "1K", "-e", "1G", "-f", 2);
        Workbench.Run wall = bench.mocknccl(
                TWO_NODES + " --clock wall --data off", "mock-coll-perf", "-b", 1408, "-e", "2G", "-f", 2);
        return List.of(
                worst("Compensated clock, 1 KiB to 1 GiB", compensated, 0, 1.02),
                worst("Wall clock with data off, 1 ms to the sleep cap", wall, 1000, 1.05));
    }

    /** Of the driver's table, out of place. */
    private static Row worst(String measure, Workbench.Run driver, double fromUs, double limit) {
        return driver.stdout()
                .lines()
                .filter(line -> line.matches("\\s*\\d+ .*"))
                .map(line -> line.strip().split("\\s+", -1))
                .map(words -> new Row(
                        measure,
                        "us",
                        Double.parseDouble(words[5]),
                        6 + Long.parseLong(words[0]) / (0.9 * 50e3),
                        limit))
                .filter(row -> row.baseline() >= fromUs && row.baseline() <= SLEEP_CAP_US)
                .max(Comparator.comparingDouble(row -> Math.abs(row.ratio() - 1)))
                .orElseThrow();
    }
}
