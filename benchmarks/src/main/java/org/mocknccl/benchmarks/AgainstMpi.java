package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The real time of a float AllReduce with the model's time set to nothing, against Open MPI's. */
final class AgainstMpi implements Benchmark {
    private static final String NO_MODEL = "--clock wall --latency-us 0 --intra-gbps 1e9";
    private static final String MPIRUN =
            "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";
    private static final int ROUNDS = 3;

    private record Size(String name, long bytes, int smallCalls, int warmupCalls, int batches, int callsInBatch) {}

    private record Case(Size size, int processes, boolean tcp, double limit) {}

    @Override
    public String name() {
        return "mpi";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        var cases = new ArrayList<Case>();
        for (boolean tcp : new boolean[] {false, true}) {
            for (Size size : List.of(
                    new Size("1 MiB", 1 << 20, 30_000, 1000, 7, 100), new Size("64 MiB", 64 << 20, 3000, 5, 5, 2))) {
                for (int processes : new int[] {2, 4}) {
                    cases.add(new Case(size, processes, tcp, tcp || size.bytes() == 1 << 20 ? 1 : 0.83));
                }
            }
        }
        cases.add(new Case(new Size("8 B", 8, 0, 500_000, 7, 50_000), 2, false, 8));
        cases.add(new Case(new Size("The first 200 calls of 1 MiB", 1 << 20, 0, 1, 1, 200), 2, false, 4));

        Path ours = bench.buildNcclRank();
        Path theirs = bench.build("mpi_all_reduce", "all_reduce.c", "mpicc", "-O2", "-DMPI");
        var rows = new ArrayList<Row>();
        for (Case each : cases) {
            rows.add(compare(bench, ours, theirs, each));
        }
        return rows;
    }

    private static Row compare(Workbench bench, Path ours, Path theirs, Case each)
            throws IOException, InterruptedException {
        Size size = each.size();
        List<Object> work = List.of(size.bytes(), size.warmupCalls(), size.batches(), size.callsInBatch());
        String options = NO_MODEL + " --transport " + (each.tcp() ? "tcp" : "auto");
        // One launcher for both sides, so that their ranks are bound to cores and scheduled alike.
        List<Object> mpirun = List.of(
                List.of(MPIRUN.split(" ")),
                "-np",
                each.processes(),
                "--mca",
                "btl",
                each.tcp() ? "self,tcp" : "self,vader",
                "env",
                "SMALL_CALLS=" + size.smallCalls());
        return Row.alternating(
                size.name() + ", " + each.processes() + " processes, " + (each.tcp() ? "TCP" : "shared memory"),
                "us",
                ROUNDS,
                () -> Row.median(bench.mocknccl(options, mpirun, Workbench.newRendezvous(), ours, work)
                        .numbers()),
                () -> Row.median(bench.run(mpirun, theirs, work).numbers()),
                each.limit());
    }
}
