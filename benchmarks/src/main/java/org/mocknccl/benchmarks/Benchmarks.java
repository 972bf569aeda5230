package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Runs the benchmarks and prints a table. The arguments are a work directory and, optionally, names to select. */
public final class Benchmarks {
    private static final List<Benchmark> ALL = List.of(
            new AgainstRelease(),
            new AgainstMpi(),
            new Sums(),
            new StateCalls(),
            new StartUp(),
            new Footprint(),
            new Scale(),
            new ModelledTime(),
            new HashKernel(),
            new PyTorch(),
            new Checking());

    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException {
        List<String> selected = List.of(arguments).subList(1, arguments.length);
        List<String> names = ALL.stream().map(Benchmark::name).toList();
        if (!names.containsAll(selected)) {
            System.err.println("The benchmarks are " + names + ", not " + selected);
            System.exit(2);
        }
        System.out.println("| Measure | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|");
        boolean allRan = true;
        for (Benchmark benchmark : ALL) {
            if (selected.isEmpty() || selected.contains(benchmark.name())) {
                allRan &= run(benchmark, Files.createDirectories(Path.of(arguments[0], benchmark.name())));
            }
        }
        System.exit(allRan ? 0 : 1);
    }

    private static boolean run(Benchmark benchmark, Path workDirectory) {
        try {
            benchmark.run(new Workbench(workDirectory)).forEach(Benchmarks::print);
            return true;
        } catch (Throwable e) {
            System.err.println(benchmark.name() + " did not run: " + e);
            return false;
        }
    }

    private static void print(Row row) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %.2f %s | %.2f %s | %.2f | %s |%n",
                row.measure(),
                row.ours(),
                row.unit(),
                row.baseline(),
                row.unit(),
                row.ratio(),
                row.verdict());
    }
}
