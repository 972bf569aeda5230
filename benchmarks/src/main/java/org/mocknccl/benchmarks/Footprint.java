package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The peak resident memory of a rank, against its budget. */
final class Footprint implements Benchmark {
    private static final int BUFFER_BYTES = 64 << 20;

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        Path rank = bench.buildNcclRank();
        double largeMb = bench.mocknccl("-n 4", rank, BUFFER_BYTES, 20, 0, 0).peakMb() - 2 * BUFFER_BYTES / 1e6;
        double manyMb = bench.mocknccl("-n 2", rank, 8, 500_000, 0, 0).peakMb();
        double sweepMb = bench.mocknccl("-n 16 --data off", "mock-coll-perf", "-b", 8, "-e", "8G", "-f", 2)
                .peakMb();
        return List.of(
                new Row("4 ranks, 20 calls of 64 MiB, less the buffers", "MB", largeMb, 100, 1),
                new Row("2 ranks, 500,000 calls of 8 B", "MB", manyMb, 100, 1),
                new Row("16 ranks, data off, 8 B to 8 GiB", "MB", sweepMb, 100, 1));
    }
}
