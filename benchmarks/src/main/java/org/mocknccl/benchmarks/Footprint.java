package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The peak resident memory of a rank whose buffers are never touched, against its budget. */
final class Footprint implements Benchmark {
    private static final double BUDGET_MB = 200;

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public List<Row> run(Path workDirectory) throws IOException, InterruptedException {
        Job job = Job.runWatchingMemory(workDirectory, "-n 16 --data off -- mock-coll-perf all_reduce -b 8 -e 8G -f 2");
        return List.of(new Row("Largest of 16 ranks, data off, to 8 GiB", "MB", job.largestProcessMb(), BUDGET_MB, 1));
    }
}
