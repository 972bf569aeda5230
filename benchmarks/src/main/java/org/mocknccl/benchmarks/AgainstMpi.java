package org.mocknccl.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The real time of a float AllReduce with the model's time set to nothing, against Open MPI's. */
final class AgainstMpi implements Benchmark {
    private static final String NO_MODEL = "--clock wall --latency-us 0 --intra-gbps 1e9 ";

    private record Case(int processes, long bytes, int calls, boolean tcp, double limit) {}

    @Override
    public String name() {
        return "mpi";
    }

    @Override
    public List<Row> run(Path workDirectory) throws IOException, InterruptedException {
        Path source = workDirectory.resolve("mpi_all_reduce.c");
        try (InputStream in = requireNonNull(AgainstMpi.class.getResourceAsStream("/" + source.getFileName()))) {
            Files.write(source, in.readAllBytes());
        }
        Path program = workDirectory.resolve("mpi_all_reduce");
        var _ = Job.of(
                workDirectory,
                List.of("mpicc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", program.toString(), source.toString()));
        var rows = new ArrayList<Row>();
        for (boolean tcp : new boolean[] {false, true}) {
            for (int processes : new int[] {2, 4}) {
                double limit = tcp ? 1 : 0.83;
                rows.add(compare(workDirectory, program, new Case(processes, 1 << 20, 200, tcp, limit)));
                rows.add(compare(workDirectory, program, new Case(processes, 64 << 20, 3, tcp, limit)));
            }
        }
        rows.add(compare(workDirectory, program, new Case(2, 8, 20_000, false, 10)));
        return rows;
    }

    /** Both sides warm up with as many calls as they time. Our first row only fills the buffers. */
    private static Row compare(Path workDirectory, Path program, Case each) throws IOException, InterruptedException {
        String ours = "-n %d %s--transport %s -- mock-coll-perf -b %d -e %d -i 4 -w %d -n %6$d"
                .formatted(
                        each.processes(),
                        NO_MODEL,
                        each.tcp() ? "tcp" : "auto",
                        each.bytes() - 4,
                        each.bytes(),
                        each.calls());
        String theirs =
                "mpirun --allow-run-as-root --oversubscribe -np %d --mca pml ob1 --mca btl self,%s --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo %s %d %d"
                        .formatted(each.processes(), each.tcp() ? "tcp" : "vader", program, each.bytes(), each.calls());
        double oursUs = Job.run(workDirectory, ours).timings().getLast().timeUs();
        double theirsUs = Double.parseDouble(
                Job.of(workDirectory, List.of(theirs.split(" "))).stdout().strip());
        String size = each.bytes() < 1 << 20 ? each.bytes() + " B" : (each.bytes() >> 20) + " MiB";
        return new Row(
                size + ", " + each.processes() + " processes, " + (each.tcp() ? "TCP" : "shared memory"),
                "us",
                oursUs,
                theirsUs,
                each.limit());
    }
}
